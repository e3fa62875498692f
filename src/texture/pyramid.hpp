#pragma once

#include <array>
#include <span>
#include <vector>

#include "julesz/image.hpp"
#include "kernels/canvas/canvas.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/workers.hpp"

namespace julesz {

class ColourSpace;

using Deviations = std::array<float, kMaxChannels>;

/// An encoded exemplar at each size, in one block of host memory.
class Pyramid {
 public:
  Pyramid(const Workers& workers, const ImageView& exemplar, const ColourSpace& colours, int levels);

  /// What a pyramid holds.
  static std::int64_t count_values(Size exemplar, int channels, int levels);

  [[nodiscard]] const Canvas& level(int index) const { return levels_[index]; }
  [[nodiscard]] std::span<std::int16_t> values() const { return {levels_[0].values, values_.size()}; }

  /// A level of a copy of `values()`, such as the device's.
  [[nodiscard]] Canvas level_in(std::int16_t* copy, int index) const;

 private:
  HostArray<std::int16_t> values_;
  std::vector<Canvas> levels_;
};

/// Each lane's root mean square, for a canvas in host memory. A large one is sampled.
Deviations measure_deviations(const Canvas& canvas);

}  // namespace julesz
