#pragma once

#include <cmath>

#include "kernels/rows/operations.hpp"

namespace julesz {

/// The strip that holds a patch.
JULESZ_RULE int find_strip(const CutPatches& cut, std::int64_t patch) {
  int low = 0;
  for (int high = cut.strip_count; high - low > 1;) {
    const int middle = (low + high) / 2;
    if (cut.strips[middle].first_patch <= patch) {
      low = middle;
    } else {
      high = middle;
    }
  }
  return low;
}

/// Where a patch's first value lies among the pixels.
JULESZ_RULE std::int64_t corner_of(const CutPatches& cut, const Strip& strip, std::int64_t patch) {
  const auto place = static_cast<unsigned>(patch - strip.first_patch);
  const std::int64_t row = place / static_cast<unsigned>(strip.columns);
  const std::int64_t column = place % static_cast<unsigned>(strip.columns);
  return strip.offset + (row * strip.line_values + column * cut.shape.channels) * cut.stride;
}

JULESZ_RULE std::uint8_t value_of(std::uint8_t pixel) { return pixel; }
JULESZ_RULE float value_of(std::uint16_t pixel) { return static_cast<float>(pixel) / 257; }

/// What a row is multiplied by, given the sum of its squared deviations.
JULESZ_RULE double contrast_gain(const NormaliseRows& normalise, double squares) {
  return 1 / std::sqrt(squares / normalise.from.dimensions + normalise.contrast_floor);
}

JULESZ_RULE float normalised(double value, double mean, double gain) {
  return static_cast<float>((value - mean) * gain);
}

}  // namespace julesz
