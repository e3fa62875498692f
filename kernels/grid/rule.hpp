#pragma once

#include "kernels/grid/operations.hpp"

namespace julesz {

/// Surveys every `stride`th cost. It is written without branches, so that it vectorises.
template <class Cost>
JULESZ_RULE CostRange<Cost> survey(const Cost* costs, int count, int first, int stride) {
  const CostRange<Cost> none;
  const std::int32_t floor = order_key(none.highest);
  std::int32_t lowest = order_key(none.lowest);
  std::int32_t highest = floor;
  int forbids = 0;
  int has_nan = 0;
  int has_fractions = 0;
  for (int index = first; index < count; index += stride) {
    const Cost cost = costs[index];
    const std::int32_t key = order_key(cost);
    const int forbidden = -static_cast<int>(cost == kForbidden<Cost>);
    lowest = smaller(lowest, key);
    highest = larger(highest, (key & ~forbidden) | (floor & forbidden));
    forbids |= forbidden;
    if constexpr (!std::is_integral_v<Cost>) {
      constexpr float kWholeFrom = 1 << 23;
      const float size = smaller(__builtin_fabsf(cost), kWholeFrom);
      has_nan |= static_cast<int>(cost != cost);  // NOLINT(misc-redundant-expression)
      has_fractions |= static_cast<int>(size + kWholeFrom - kWholeFrom != size);
    }
  }
  return {from_order_key<Cost>(lowest), from_order_key<Cost>(highest), forbids != 0, has_nan != 0, has_fractions != 0};
}

template <class Cost>
JULESZ_RULE int cheapest_label(const GridCosts<Cost>& costs, int site) {
  const Cost* unary = costs.unary_at(site);
  int best = 0;
  Cost least = unary[0];
  for (int label = 1; label < costs.labels; ++label) {
    best = unary[label] < least ? label : best;
    least = smaller(unary[label], least);
  }
  return best;
}

/// A site's unary cost, and the costs of the edges that start from it.
template <class Cost>
JULESZ_RULE double site_energy(const GridCosts<Cost>& costs, const std::int32_t* labels, int x, int y) {
  const int site = y * costs.width + x;
  double energy = as_real<double>(costs.unary_at(site)[labels[site]]);
  const Cost* row = costs.pairwise + labels[site] * costs.labels;
  JULESZ_UNROLL
  for (int direction = 0; direction < kDirections; ++direction) {
    if (direction == kDownRight && !costs.has_diagonals()) break;
    const Cost weight = costs.weight(direction, x, y);
    if (weight == 0) continue;
    energy += weight * as_real<double>(row[labels[site + step_y(direction) * costs.width + step_x(direction)]]);
  }
  return energy;
}

}  // namespace julesz
