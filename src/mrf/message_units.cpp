#include "mrf/message_units.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "julesz/errors.hpp"
#include "mrf/pair_shape.hpp"
#include "mrf/typical_costs.hpp"

namespace julesz {
namespace {

template <class Cost>
double width(const CostRange<Cost>& range) {
  return std::max(1.0 * range.highest - range.lowest, 0.0);
}

void find_shape(int labels, MessageUnits& units) {
  const std::vector<double>& table = units.table;
  const double cap = table[labels - 1];
  if (table[0] != 0 || std::isinf(cap) || cap < std::ranges::max(table) || !depends_on_distance(table, labels)) return;
  units.radius = find_reach(table, labels);
  // Floats that were rounded from an even rise still count as one.
  const double tolerance = units.narrow ? 0 : 2e-7 * cap;
  bool is_linear = true;
  for (int distance = 1; distance < labels; ++distance) {
    is_linear &= std::abs(table[distance] - std::min(distance * table[1], cap)) <= tolerance;
  }
  units.shape = is_linear ? PairShape::kLinear : PairShape::kBand;
}

template <class Cost>
bool fit_integers(const Grid<Cost>& grid, MessageRule rule, MessageUnits& units) {
  const CostRange<Cost>& unary = grid.unary_range();
  const CostRange<Cost>& pairs = grid.pairwise_range();
  const CostRange<Cost>& weights = grid.weight_range();
  if (rule == MessageRule::kSumProduct || unary.has_fractions || pairs.has_fractions || weights.has_fractions ||
      pairs.forbids)
    return false;
  const double most_edge = std::max(width(pairs), 1.0) * std::max(weights.magnitude(), 1.0);
  // A label that costs this much more than its site's cheapest is in no best labelling, whatever its neighbours.
  const double hopeless = 4 * most_edge + 1;
  const double limit = unary.forbids ? hopeless : std::min(width(unary), hopeless);
  // No sum exceeds a unary cost and four edges. TRW-S halves beliefs, and would stall without some fractions.
  const double scale = std::floor((INT16_MAX - 8) / (std::max(limit, most_edge) + hopeless + 2));
  if (scale < (rule == MessageRule::kReweighted ? 4 : 1)) return false;
  units.coarse_limit = static_cast<float>(limit);
  units.scaling = {
      .scale = static_cast<float>(scale), .unary_limit = units.coarse_limit, .forbidden = units.coarse_limit};
  return true;
}

/// Huge finite costs, which people write for "never", would drown the others in floats. They are cut down to what
/// is still decisive. Lower costs keep a bound valid, and energies are always of the model as given.
/// Returns the limit for the table.
template <class Cost>
double fit_floats(const Grid<Cost>& grid, double temperature, MessageUnits& units) {
  constexpr double kHuge = 1 << 20;
  constexpr double kDecisive = 1 << 14;
  const TypicalCosts typical = find_typical_costs(grid);
  const auto [lesser, greater] = std::minmax(typical.unary.typical, typical.edge.typical);
  units.typical_cost = std::max(lesser > 0 ? lesser : greater, temperature);
  const auto limit = [](double most, double usual) {
    return usual > 0 && most > kHuge * usual ? kDecisive * usual : most;
  };
  const double most_unary = limit(width(grid.unary_range()), units.typical_cost);
  double most_weight = grid.weight_range().magnitude();
  double most_pair = width(grid.pairwise_range());
  if (grid.weight_range().lowest >= 0 && typical.weight > 0) {
    most_weight = limit(most_weight, typical.weight);
    most_pair = limit(most_pair, units.typical_cost / typical.weight);
  }
  const double scale = temperature > 0 ? 1 / temperature : 1;
  if (std::max({most_unary, most_pair, most_weight * most_pair}) * scale > 1e34) {
    throw InvalidArgument(fmt::format("the costs overflow at temperature {}; scale them down", temperature));
  }
  units.scaling = {static_cast<float>(scale), static_cast<float>(most_unary), HUGE_VALF,
                   static_cast<float>(most_weight)};
  units.coarse_limit = static_cast<float>(4 * most_weight * most_pair + 16 * temperature);
  return most_pair;
}

}  // namespace

template <class Cost>
MessageUnits choose_units(const Grid<Cost>& grid, MessageRule rule, double temperature) {
  MessageUnits units;
  units.narrow = fit_integers(grid, rule, units);
  const double limit =
      units.narrow ? HUGE_VAL : fit_floats(grid, rule == MessageRule::kSumProduct ? temperature : 0, units);
  for (int entry = 0; entry < std::ssize(grid.pairwise()); ++entry) {
    const double cost = grid.pair_above_least(entry);
    units.table.push_back((std::isinf(cost) ? cost : std::min(cost, limit)) * units.scaling.scale);
  }
  if (grid.weight_range().lowest >= 0) find_shape(grid.costs().labels, units);
  return units;
}

template MessageUnits choose_units(const Grid<std::int32_t>&, MessageRule, double);
template MessageUnits choose_units(const Grid<float>&, MessageRule, double);

}  // namespace julesz
