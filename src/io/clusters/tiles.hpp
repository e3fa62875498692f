#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <span>

#include "julesz/points.hpp"

namespace julesz {

/// The values that are drawn as black and white, or as the bottom and top of a bar chart.
struct DrawnRange {
  float low = 0;
  float high = 255;

  /// All but the most extreme of `values`.
  static DrawnRange of(std::span<const float> values);

  /// A function from a value to 0 to `steps`. Doubles, because the difference of two floats may overflow.
  [[nodiscard]] auto scale_to(int steps) const {
    return [steps, from = double{low}, scale = steps / (double{high} - low)](float value) {
      return static_cast<int>(std::clamp((value - from) * scale + 0.5, 0.0, 1.0 * steps));
    };
  }
};

/// Draws a point as a patch, with a brick's frames side by side; or as a bar chart, if it has no shape.
class TilePainter {
 public:
  TilePainter(std::optional<PatchShape> shape, int dimensions) : shape_(shape), dimensions_(dimensions) {}

  [[nodiscard]] int channels() const { return shape_ ? shape_->channels : 1; }
  [[nodiscard]] Size size(int zoom) const;

  /// `sheet` has 8 bits, and three channels if the patch has.
  void paint(std::span<const float> values, DrawnRange range, int zoom, const MutableImageView& sheet, int left,
             int top) const;

 private:
  [[nodiscard]] int frames_shown() const;
  [[nodiscard]] int bars() const;

  std::optional<PatchShape> shape_;
  int dimensions_;
};

}  // namespace julesz
