#pragma once

#include <array>
#include <span>
#include <vector>

#include "runtime/host_memory.hpp"
#include "texture/mask.hpp"

namespace julesz {

/// Pasting needs a little room for rounding.
inline constexpr int kLargestPasted = kMaxValue - 16;

using Deviations = std::array<float, kMaxChannels>;

/// A canvas in host memory, and which of its pixels count. The others are zero.
struct Layer {
  HostArray<std::int16_t> values;
  Canvas canvas;
  Mask present;

  /// The values start undefined.
  Layer(Size size, int channels, Mask counted = {});

  [[nodiscard]] Size size() const { return {canvas.width, canvas.height}; }
  [[nodiscard]] Plane lane(int index, const Box& box) const;
  void set_lane(int index, const Plane& plane) const;
  /// Each lane's root mean square. A large layer is sampled.
  [[nodiscard]] Deviations deviations() const;
};

/// A layer, and then each one halved. Odd sides lose their last pixel.
using Pyramid = std::vector<Layer>;

/// Halves `finest` until the pyramid has the level `deepest`.
Pyramid build_pyramid(const Workers& workers, Layer finest, int deepest);

}  // namespace julesz
