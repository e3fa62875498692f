#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "julesz/points.hpp"

namespace julesz {

/// The values that are drawn as black and white, or as the bottom and top of a bar chart.
struct ValueRange {
  float low = 0;
  float high = 255;

  /// All but the most extreme of `values`.
  static ValueRange of(std::span<const float> values);
};

/// Draws a point as a patch, with a brick's frames side by side; or as a bar chart, if it has no shape.
class TilePainter {
 public:
  TilePainter(std::optional<PatchShape> shape, int dimensions) : shape_(shape), dimensions_(dimensions) {}

  [[nodiscard]] int channels() const { return shape_ ? shape_->channels : 1; }
  [[nodiscard]] Size size(int zoom) const;

  /// `sheet` has 8 bits, and three channels if the patch has.
  void paint(std::span<const float> values, ValueRange range, int zoom, const MutableImageView& sheet, int left,
             int top) const;

 private:
  [[nodiscard]] int frames_shown() const;
  [[nodiscard]] int bars() const;

  std::optional<PatchShape> shape_;
  int dimensions_;
};

}  // namespace julesz
