#pragma once

#include <type_traits>

#include "kernels/codes/operations.hpp"
#include "kernels/primitives/rule.hpp"

namespace julesz {

inline constexpr int kLargestMagnitude = 32'767;

template <int kChannels, class Value>
JULESZ_RULE float luma_of(const Value* pixel) {
  auto luma = static_cast<float>(pixel[0]);
  if constexpr (kChannels == 3) {
    luma = 0.299F * luma + 0.587F * static_cast<float>(pixel[1]) + 0.114F * static_cast<float>(pixel[2]);
  }
  return luma;
}

/// What a patch's luma is measured from, since floats may have any offset. The median of three ignores an outlier.
template <int kChannels, class Value>
JULESZ_RULE float luma_origin([[maybe_unused]] const Value* patch, [[maybe_unused]] int pixels) {
  if constexpr (std::is_same_v<Value, float>) {
    const float first = luma_of<kChannels>(patch);
    const float last = luma_of<kChannels>(patch + (pixels - 1) * kChannels);
    const float between = luma_of<kChannels>(patch + pixels / 3 * kChannels);
    return first < last ? clamped(between, first, last) : clamped(between, last, first);
  } else {
    return 0;
  }
}

template <int kChannels, class Value>
JULESZ_RULE float coded_luma(const Value* pixel, float origin, float scale) {
  return clamped((luma_of<kChannels>(pixel) - origin) * scale, -255.0F, 255.0F);
}

JULESZ_RULE std::int16_t rounded_term(float value) {
  return static_cast<std::int16_t>(round_within(value, -kLargestMagnitude, kLargestMagnitude));
}

/// The least magnitude beyond a bin: 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, ..., 1024, and one that no term reaches.
JULESZ_RULE constexpr int bin_end(int bin) {
  if (bin < 3) return bin + 1;
  if (bin < 10) return (bin % 2 == 1 ? 4 : 6) << ((bin - 3) / 2);
  return bin + 1 < kMagnitudeBins ? 64 << (bin - 10) : kLargestMagnitude;
}

JULESZ_RULE constexpr int temporal_band(int frequency, int frames) {
  return frequency < 2 ? frequency : frequency <= frames / 3 ? 1 : 2;
}

/// A primitive's amplitude as the code stores it, from the product of a frame and a basis.
JULESZ_RULE int coded_amplitude(int product, int step) {
  constexpr int kLargest = (1 << (kAmplitudeBits - 1)) - 1;
  return step * round_within(static_cast<float>(product) / static_cast<float>(step << kBasisBits), -kLargest, kLargest);
}

JULESZ_RULE int rounded_shift(int value, int bits) { return (value + (1 << (bits - 1))) >> bits; }

}  // namespace julesz
