#pragma once

#include <cstdint>
#include <vector>

#include "julesz/image.hpp"

namespace julesz::testing {

using Samples = std::vector<int>;

inline Samples samples_of(const Image& image) {
  const ImageView view = image.view();
  const auto copy = [&](const auto* first) { return Samples(first, first + view.size.area() * view.format.channels); };
  return view.format.bits == 8 ? copy(static_cast<const std::uint8_t*>(view.pixels))
                               : copy(static_cast<const std::uint16_t*>(view.pixels));
}

inline std::vector<float> floats_of(const Image& image) {
  const auto* const first = static_cast<const float*>(image.view().pixels);
  return {first, first + image.size().area() * image.format().channels};
}

/// The samples repeat until the image is full.
inline Image image_of(Size size, PixelFormat format, const Samples& samples) {
  Image image(size, format);
  const auto fill = [&]<class Sample>(Sample* first) {
    for (std::int64_t at = 0; at < size.area() * format.channels; ++at) {
      first[at] = static_cast<Sample>(samples[at % samples.size()]);
    }
  };
  void* const pixels = image.view().pixels;
  format.bits == 8 ? fill(static_cast<std::uint8_t*>(pixels)) : fill(static_cast<std::uint16_t*>(pixels));
  return image;
}

}  // namespace julesz::testing
