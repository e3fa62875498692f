#pragma once

#include "kernels/textons/operations.hpp"

namespace julesz {

/// The squared distance from a point to its winner.
template <int kDimensions>
JULESZ_RULE int winner_error(const FindNearest& search, int point) {
  struct alignas(16) Code {
    std::int8_t values[kDimensions];
  };
  const Code own = reinterpret_cast<const Code*>(search.points.values)[point];
  const Code winner = reinterpret_cast<const Code*>(search.centres.values)[search.winners[point]];
  int sum = 0;
  for (int i = 0; i < kDimensions; ++i) {
    const int difference = own.values[i] - winner.values[i];
    sum += difference * difference;
  }
  return sum;
}

JULESZ_RULE float mean_error(std::uint64_t total, int points) {
  return static_cast<float>(total) / static_cast<float>(points);
}

JULESZ_RULE void balance_texton(const BalanceTextons& balance, int texton, int wins, float error) {
  const float fair = static_cast<float>(balance.search.points.count) / static_cast<float>(balance.textons) + 1;
  const auto actual = static_cast<float>(wins + 1);
  // This is close to ln(fair / actual), stays within 2 of zero, and rounds alike on every device.
  const float shortfall = 2 * (fair - actual) / (fair + actual);
  const float bias = balance.biases[texton] + balance.rate * error * shortfall;
  balance.biases[texton] = bias;
  balance.keys[texton] = centre_key(bias, texton);
}

}  // namespace julesz
