#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

#include "julesz/image.hpp"

namespace julesz::app {

constexpr bool has_alpha(PixelFormat format) { return format.channels % 2 == 0; }
constexpr int colours_in(PixelFormat format) { return format.channels < 3 ? 1 : 3; }

template <class Sample>
inline constexpr Sample kWhite = std::floating_point<Sample> ? 1 : std::numeric_limits<Sample>::max();

/// Calls `body` with a pointer to the image's samples, of their own type.
void with_samples(const ImageView& image, const auto& body) {
  if (image.format.bits == 8) body(static_cast<const std::uint8_t*>(image.pixels));
  if (image.format.bits == 16) body(static_cast<const std::uint16_t*>(image.pixels));
  if (image.format.bits == 32) body(static_cast<const float*>(image.pixels));
}

}  // namespace julesz::app
