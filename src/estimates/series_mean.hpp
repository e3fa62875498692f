// The mean of independent replicas of a correlated series, and its error.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "julesz/lattice_statistics.hpp"

namespace julesz {

/// Sums of runs of consecutive values. They keep the slow correlations, on which an error depends, in little room.
struct Blocks {
  Blocks(std::int64_t series_length, int series_replicas);

  std::int64_t length;  ///< Values in each replica.
  int replicas;
  std::int64_t span;         ///< Values in a block. A replica's last may have fewer.
  std::vector<double> sums;  ///< [block][replica]
  double squares = 0;        ///< Of all the values.
};

/// The autocorrelation time is in steps of the series.
Estimate estimate_mean(Blocks blocks);

/// Reads `value(step, replica)` once for each step from `begin` up to `end`.
template <class Value>
Estimate estimate_mean(std::int64_t begin, std::int64_t end, int replicas, const Value& value) {
  if (begin == end) return {};
  // Small fluctuations of a large value would be lost to rounding, and a constant would seem to have some.
  const double origin = value(end - 1, 0);
  Blocks blocks(end - begin, replicas);
  double* sums = blocks.sums.data();
  for (std::int64_t first = begin; first < end; first += blocks.span, sums += replicas) {
    double squares = 0;
    for (std::int64_t step = first; step < std::min(end, first + blocks.span); ++step) {
      for (int replica = 0; replica < replicas; ++replica) {
        const double deviation = value(step, replica) - origin;
        sums[replica] += deviation;
        squares += deviation * deviation;
      }
    }
    blocks.squares += squares;
  }
  Estimate estimate = estimate_mean(std::move(blocks));
  estimate.mean += origin;
  return estimate;
}

}  // namespace julesz
