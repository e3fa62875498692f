#pragma once

#include "kernels/means/operations.hpp"

namespace julesz {

/// Takes the nearest integer out of `value`, which is within 2^51 of zero, and scales what is left to the next digit.
JULESZ_RULE std::int64_t take_digit(double& value, int digit_bits) {
  // Beside this number doubles are one apart, so the sum's low bits are the rounded value.
  constexpr double kAnchor = 0x1.8p52;
  const double sum = value + kAnchor;
  value = (value - (sum - kAnchor)) * static_cast<double>(std::int64_t{1} << digit_bits);
  return std::bit_cast<std::int64_t>(sum) - std::bit_cast<std::int64_t>(double{kAnchor});
}

JULESZ_RULE std::int64_t* sums_of(const ClusterSums& all, std::int64_t cluster, int dimensions) {
  return all.sums + cluster * all.format.digits * dimensions;
}

JULESZ_RULE void place_value(const PlaceCentres& place, int cluster, int dimension) {
  const std::int64_t count = place.from.counts[cluster];
  if (count == 0) return;
  const FixedPoint& format = place.from.format;
  const std::int64_t* sums = sums_of(place.from, cluster, place.dimensions) + dimension;
  double sum = 0;
  for (std::int64_t digit = format.digits - 1; digit >= 0; --digit) {
    sum = sum / static_cast<double>(std::int64_t{1} << format.digit_bits) +
          static_cast<double>(sums[digit * place.dimensions]);
  }
  place.centres[std::int64_t{cluster} * place.dimensions + dimension] =
      static_cast<float>(sum / (static_cast<double>(count) * format.scale));
}

}  // namespace julesz
