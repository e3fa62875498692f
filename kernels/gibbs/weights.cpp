#include <array>
#include <cmath>

#include "kernels/gibbs/rule.hpp"

namespace julesz {
namespace {

double logistic(double log_odds) { return 1 / (1 + std::exp(-log_odds)); }

std::uint32_t threshold(double probability) {
  return static_cast<std::uint32_t>(clamped(std::round(probability * 0x1p32), 0.0, 0x1p32 - 1));
}

NeighbourShares share_among_neighbours(double log_bond, int states) {
  NeighbourShares shares{};
  // Four labels give every way in which four neighbours can agree.
  for (std::uint32_t labels = 0; labels < 256; ++labels) {
    const std::array<std::uint32_t, 4> neighbours = {labels & 3U, labels >> 2U & 3U, labels >> 4U & 3U, labels >> 6U};
    std::array<double, 5> totals{};
    for (int i = 0; i < 4; ++i) {
      int earlier = 0;
      for (int j = 0; j < i; ++j) earlier += neighbours[j] == neighbours[i] ? 1 : 0;
      totals[i + 1] = totals[i] + std::exp(log_bond * earlier) * std::expm1(log_bond);
    }
    const std::uint32_t pattern =
        agreement_patterns(Neighbours<std::uint32_t>{neighbours[0], neighbours[1], neighbours[2], neighbours[3]}) &
        0xffU;
    for (int i = 0; i < 4; ++i) {
      shares.totals[i][pattern] = threshold(totals[i + 1] / (totals[4] + states));
    }
  }
  return shares;
}

}  // namespace

GibbsWeights GibbsWeights::from_logarithms(double log_bond, double log_field, int states) {
  GibbsWeights weights{.bond = std::exp(log_bond), .field = std::exp(log_field)};
  weights.dissent.set(0, logistic(-2 * log_bond));
  weights.dissent.set(1, logistic(-4 * log_bond));
  for (int ones = 0; ones <= 4; ++ones) weights.label_one.set(ones, logistic(log_bond * (2 * ones - 4) - log_field));
  for (int lead = -4; lead <= 4; ++lead) {
    weights.label_one_by_lead[lead + 4] = threshold(logistic(log_bond * lead - log_field));
  }
  if (states > 2 && log_bond > 0) weights.shares = share_among_neighbours(log_bond, states);
  return weights;
}

}  // namespace julesz
