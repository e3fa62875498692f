// Reading and writing the samples of an image of any format, on the host.
#pragma once

#include <algorithm>
#include <numeric>

#include "julesz/image.hpp"
#include "kernels/canvas/rule.hpp"
#include "runtime/workers.hpp"

namespace julesz {

constexpr int white_of(PixelFormat format) { return format.bits == 32 ? 1 : (1 << format.bits) - 1; }
constexpr int colours_of(PixelFormat format) { return format.channels < 3 ? 1 : 3; }

/// Copies `count` samples, from the sample `first` on and `step` apart, in the image's own units.
template <class Value>
void read_samples(const ImageView& image, std::int64_t first, std::int64_t step, std::int64_t count, Value* out) {
  with_constant<8, 16, 32>(image.format.bits, [&](auto bits) {
    const auto* in = static_cast<const Sample<bits>*>(image.pixels) + first;
    for (std::int64_t i = 0; i < count; ++i) out[i] = in[i * step];
  });
}

inline void read_row(const ImageView& image, std::int64_t y, float* out) {
  const std::int64_t count = std::int64_t{image.size.width} * image.format.channels;
  read_samples(image, y * count, 1, count, out);
}

/// Rounds and clamps for integer formats.
inline void write_pixels(const MutableImageView& image, Point first, std::int64_t count, const float* samples) {
  const int channels = image.format.channels;
  with_constant<8, 16, 32>(image.format.bits, [&](auto bits) {
    auto* out =
        static_cast<Sample<bits>*>(image.pixels) + (std::int64_t{first.y} * image.size.width + first.x) * channels;
    for (std::int64_t i = 0; i < count * channels; ++i) out[i] = sample_of<bits>(samples[i]);
  });
}

/// The step through an image's pixels that visits about `samples`. It falls in with neither the rows nor the
/// power-of-two periods that textures often have.
inline std::int64_t sampling_step(Size size, std::int64_t samples) {
  std::int64_t step = (size.area() / samples) | 1;
  while (std::gcd(step, size.width) > 1) step += 2;
  return step;
}

/// Calls `body(y)` for each row of something of that size, on all threads.
template <class Body>
void for_each_row(const Workers& workers, Size size, const Body& body) {
  constexpr int kPixelsPerTask = 1 << 14;
  workers.for_each_range(size.height, ceil_div(kPixelsPerTask, size.width), [&](int begin, int end) {
    for (int y = begin; y < end; ++y) body(y);
  });
}

}  // namespace julesz
