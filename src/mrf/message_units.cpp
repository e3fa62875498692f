#include "mrf/message_units.hpp"

#include <algorithm>
#include <cmath>

namespace julesz {
namespace {

void find_shape(int labels, MessageUnits& units) {
  const std::vector<double>& table = units.table;
  const double cap = table[labels - 1];
  if (table[0] != 0 || std::isinf(cap)) return;
  for (int a = 0; a < labels; ++a) {
    for (int b = 0; b < labels; ++b) {
      if (table[a * labels + b] != table[std::abs(a - b)] || table[b] > cap) return;
    }
  }
  for (int distance = 1; distance < labels; ++distance) {
    if (table[distance] != cap) units.radius = distance;
  }
  // Floats that were rounded from an even rise still count as one.
  const double tolerance = units.narrow ? 0 : 2e-7 * cap;
  bool is_linear = true;
  for (int distance = 1; distance < labels; ++distance) {
    is_linear &= std::abs(table[distance] - std::min(distance * table[1], cap)) <= tolerance;
  }
  units.shape = is_linear ? PairShape::kLinear : PairShape::kBand;
}

}  // namespace

template <class Cost>
MessageUnits choose_units(const Grid<Cost>& grid, MessageRule rule, double temperature) {
  const CostRange<Cost>& unary = grid.unary_range();
  const CostRange<Cost>& pairs = grid.pairwise_range();
  const CostRange<Cost>& weights = grid.weight_range();
  const auto width = [](const CostRange<Cost>& range) { return std::max(1.0 * range.highest - range.lowest, 0.0); };
  const double most_weight = weights.magnitude();
  const double most_edge = width(pairs) * most_weight;
  const double hopeless = 4 * most_edge + 1;
  MessageUnits units{.hopeless = static_cast<float>(hopeless),
                     .unary_limit = HUGE_VALF,
                     .most_edge = static_cast<float>(most_edge),
                     .least_pair = pairs.lowest == kForbidden<Cost> ? 0.0 : pairs.lowest,
                     .whole_energies = !unary.has_fractions && !pairs.has_fractions && !weights.has_fractions};

  if (rule == MessageRule::kSumProduct) {
    units.scale = static_cast<float>(1 / temperature);
  } else if (units.whole_energies && !pairs.forbids && std::max(most_weight, width(pairs)) <= most_edge + 1) {
    // No sum exceeds a unary cost and four edges. TRW-S halves beliefs, and would stall without some fractions.
    const double limit = unary.forbids ? hopeless : std::min(width(unary), hopeless);
    const double scale = std::floor((INT16_MAX - 8) / (std::max(limit, most_edge) + hopeless + 2));
    units.narrow = scale >= (rule == MessageRule::kReweighted ? 4 : 1);
    if (units.narrow) {
      units.scale = static_cast<float>(scale);
      units.unary_limit = static_cast<float>(limit);
    }
  }

  for (const Cost cost : grid.pairwise())
    units.table.push_back((as_real<double>(cost) - units.least_pair) * units.scale);
  if (weights.lowest >= 0) find_shape(grid.costs().labels, units);
  return units;
}

template MessageUnits choose_units(const Grid<std::int32_t>&, MessageRule, double);
template MessageUnits choose_units(const Grid<float>&, MessageRule, double);

}  // namespace julesz
