#pragma once

#include <Eigen/Core>

#include "julesz/image.hpp"
#include "kernels/canvas/operations.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// The coordinates that synthesis works in: an exemplar's principal colour axes, with the weak ones amplified so
/// that they are matched too, and scaled to fill a canvas's fixed point.
class ColourSpace {
 public:
  ColourSpace(const Workers& workers, const ImageView& exemplar);

  /// Axes along which the exemplar varies, and at least one. Grey saved as RGB has one; opaque alpha adds none.
  [[nodiscard]] int channels() const { return channels_; }

  /// `canvas` is in host memory, and has the exemplar's size.
  void encode(const Workers& workers, const ImageView& exemplar, const Canvas& canvas) const;

  /// From a canvas back to pixels with `bits` in each channel.
  [[nodiscard]] ColourMap decoder(int bits) const;

 private:
  int channels_ = 1;
  int bits_;
  Eigen::Vector4d mean_;
  Eigen::Matrix4d forward_;
  Eigen::Matrix4d backward_;
};

}  // namespace julesz
