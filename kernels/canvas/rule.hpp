#pragma once

#include "kernels/canvas/operations.hpp"

namespace julesz {

template <int kLanes>
JULESZ_RULE void write_noise(const FillNoise& noise, std::int64_t pixel) {
  const RandomBlock random = noise.draws.at(pixel);
  for (int lane = 0; lane < kLanes; ++lane) {
    noise.canvas.values[pixel * kLanes + lane] = static_cast<std::int16_t>(
        round_within(bell(random.words[lane]) * noise.deviations[lane], -kMaxValue, kMaxValue));
  }
}

/// The coarse pixels that a fine one is made from, along one axis. It lies a quarter of the way from `near` to `far`.
struct CubicTaps {
  int behind;
  int near;
  int far;
  int beyond;
};

JULESZ_RULE CubicTaps cubic_taps(int fine, int coarse_length) {
  const int near = fine / 2;
  const int direction = fine % 2 == 0 ? -1 : 1;
  return {wrapped(near - direction, coarse_length), near, wrapped(near + direction, coarse_length),
          wrapped(near + 2 * direction, coarse_length)};
}

/// Keys's cubic with a = -0.75. It runs down the columns first, and then along the rows.
JULESZ_RULE std::int16_t cubic(int behind, int near, int far, int beyond) {
  const int sum = -27 * behind + 225 * near + 67 * far - 9 * beyond;
  return static_cast<std::int16_t>(clamped((sum + 128) >> 8, -kMaxValue, kMaxValue));
}

template <int kBits>
using Sample = std::conditional_t<kBits == 8, std::uint8_t, std::uint16_t>;

template <int kLanes, int kBits>
JULESZ_RULE Sample<kBits> map_colour(const ColourMap& colours, int channel, const std::int16_t* lanes) {
  float sum = colours.offset[channel];
  for (int lane = 0; lane < kLanes; ++lane) sum += colours.matrix[channel][lane] * static_cast<float>(lanes[lane]);
  return static_cast<Sample<kBits>>(round_within(sum, 0, (1 << kBits) - 1));
}

/// Calls `body` with the lanes, channels and bits as compile-time constants.
template <class Body>
void with_layouts(const WritePixels& write, const Body& body) {
  with_lanes(write.canvas, [&](auto lanes) {
    with_constant<1, 2, 3, 4>(write.format.channels, [&](auto channels) {
      with_constant<8, 16>(write.format.bits, [&](auto bits) { body(lanes, channels, bits); });
    });
  });
}

}  // namespace julesz
