// The histogram of winner-take-all labels, and the biases that flatten it.
#pragma once

#include <cstdint>

#include "kernels/nearest/short_codes.hpp"
#include "kernels/patchwork/operations.hpp"

namespace julesz {

/// Counts the winners of a search over a sample, and moves each texton's bias towards an equal share of them.
struct BalanceTextons {
  static constexpr const char* kName = "textons.balance";
  FindNearest search;  ///< Already run, on at most 2^15 points.
  int textons;         ///< Its centres, without the padding.
  bool measure_error;  ///< Whether to set `error` first, to the mean squared distance from a point to its winner.
  float* error;        ///< The unit in which biases move.
  float rate;
  float* biases;
  std::int32_t* keys;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Labels each patch with the place in the exemplar that its winner came from.
struct PlaceTextons {
  static constexpr const char* kName = "textons.place";
  const std::int32_t* winners;
  int count;
  const Label* places;
  Label* labels;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
