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

/// An odd side is a pixel short of twice the coarse one. Its last pixels, this many, are squeezed to close the circle.
inline constexpr int kSqueezedPixels = 16;

/// Keys's cubic with a = -0.75, along one axis. It runs down the columns first, and then along the rows.
struct Cubic {
  int first;       ///< The first of four coarse pixels. They may lie outside the canvas.
  int weights[4];  ///< Out of 256.

  /// `place` counts 32nds of a coarse pixel.
  JULESZ_RULE static constexpr Cubic at(int place) {
    const int t = place & 31;
    const int behind = -((3 * t * (32 - t) * (32 - t) + 256) >> 9);
    const int beyond = -((3 * t * t * (32 - t) + 256) >> 9);
    const int near = 256 - ((t * t * (288 - 5 * t) + 256) >> 9);
    return {(place >> 5) - 1, {behind, near, 256 - behind - near - beyond, beyond}};
  }

  JULESZ_RULE static constexpr Cubic for_pixel(int fine, int fine_length) {
    const int squeeze = fine_length % 2 == 0 ? 0 : larger(0, fine + kSqueezedPixels - fine_length);
    return at(16 * fine - 8 + squeeze);
  }

  [[nodiscard]] JULESZ_RULE std::int16_t blend(int a, int b, int c, int d) const {
    const int sum = weights[0] * a + weights[1] * b + weights[2] * c + weights[3] * d;
    return static_cast<std::int16_t>(clamped((sum + 128) >> 8, -kMaxValue, kMaxValue));
  }
};

template <int kLanes>
JULESZ_RULE void impose_pixel(const ImposeValues& impose, int x, int y) {
  const bool is_given = impose.is_given == nullptr || impose.is_given[std::int64_t{y} * impose.given.width + x] != 0;
  std::int16_t* values = impose.canvas.at<kLanes>(x, y);
  for (int lane = 0; lane < kLanes; ++lane) {
    const bool is_set = is_given && lane >= impose.first_lane && lane < impose.end_lane;
    values[lane] = is_set ? impose.given.at<kLanes>(x, y)[lane] : values[lane];
  }
}

template <int kBits>
using Sample = std::conditional_t<kBits == 8, std::uint8_t, std::conditional_t<kBits == 16, std::uint16_t, float>>;

template <int kBits>
JULESZ_RULE Sample<kBits> sample_of(float value) {
  if constexpr (kBits == 32) {
    return value;
  } else {
    return static_cast<Sample<kBits>>(round_within(value, 0, (1 << kBits) - 1));
  }
}

template <int kLanes, int kBits>
JULESZ_RULE Sample<kBits> map_colour(const ColourMap& colours, int channel, const std::int16_t* lanes) {
  float sum = colours.offset[channel];
  for (int lane = 0; lane < kLanes; ++lane) sum += colours.matrix[channel][lane] * static_cast<float>(lanes[lane]);
  return sample_of<kBits>(sum);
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
