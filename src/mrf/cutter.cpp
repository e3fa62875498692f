#include "mrf/cutter.hpp"

#include <algorithm>
#include <cmath>

#include "julesz/errors.hpp"
#include "mrf/typical_costs.hpp"

namespace julesz {
namespace {

constexpr int kWideTermBits = 54;
static_assert(std::int64_t{FlowUnits::kHeadroomTerms} << kWideTermBits > 0);
// The CPU's queues grow as they need to, and rarely hold as much as this.
constexpr int kQueueBytesPerSite = 8;

double units_per_cost(double largest) {
  return std::ldexp(
      1.0, kWideTermBits - 1 - std::ilogb(std::max<double>(largest, std::numeric_limits<float>::denorm_min())));
}

template <class Cost>
bool fits_narrow_flows(const FlowUnits& units) {
  return std::is_integral_v<Cost> && units.largest_term <= INT32_MAX / FlowUnits::kHeadroomTerms;
}

template <class Flow, class Cost>
FlowNetwork<Flow> shape_of(const GridCosts<Cost>& costs) {
  return {costs.width, costs.height, costs.has_diagonals() ? 8 : 4};
}

}  // namespace

template <class Cost>
std::optional<FlowUnits> flow_units(const Grid<Cost>& grid) {
  constexpr std::int64_t kWideTerm = std::int64_t{1} << kWideTermBits;
  double largest = grid.pairwise_range().magnitude() * grid.weight_range().magnitude();
  const bool forbids = grid.pairwise_range().forbids;
  if (forbids) {
    // A forbidden pair must cost more than any two allowed labellings differ by.
    const double unary_spread = 1.0 * grid.unary_range().highest - grid.unary_range().lowest;
    largest = grid.costs().sites() * (unary_spread + shape_of<Cost>(grid.costs()).arcs * largest);
  }
  if constexpr (std::is_integral_v<Cost>) {
    if (largest >= kWideTerm) return std::nullopt;
    return FlowUnits{.largest_term = forbids ? kWideTerm : static_cast<std::int64_t>(largest) + 1};
  } else {
    return FlowUnits{units_per_cost(largest), kWideTerm};
  }
}

template <class Cost>
Cutter<Cost>::Cutter(const Grid<Cost>& grid) : grid_(grid) {
  const std::optional<FlowUnits> units = flow_units(grid);
  if (!units) {
    throw InvalidArgument("a cut cannot forbid pairs among finite costs that sum to 2^54; scale the costs down");
  }
  units_ = *units;
  const GridCosts<Cost>& costs = grid.costs();
  const std::int64_t flow_bytes = fits_narrow_flows<Cost>(units_) ? sizeof(std::int32_t) : sizeof(std::int64_t);
  const std::int64_t words = grid.scheduler().ask(FlowScratch{{costs.width, costs.height}}) + costs.sites();
  grid.reserve(shape_of<Cost>(costs).plane_items() * flow_bytes + words * std::int64_t{sizeof(std::int32_t)} +
               std::int64_t{costs.sites()} * kQueueBytesPerSite);
}

template <class Cost>
double Cutter<Cost>::rounding(double energy) const {
  const double error = std::is_integral_v<Cost> ? 0 : 16.0 * grid_.costs().sites() / units_.per_cost;
  if (error <= 0x1p-24 * std::abs(energy)) return 0;
  const TypicalCosts typical = find_typical_costs(grid_);
  const auto [lesser, greater] = std::minmax(typical.unary.least, typical.edge.least);
  return greater == 0 || error <= 0x1p-24 * (lesser > 0 ? lesser : greater) ? 0 : error;
}

template <class Cost>
bool Cutter<Cost>::sharpen(double energy) {
  if (std::isinf(energy) || rounding(energy) == 0 || grid_.weight_range().lowest < 0 ||
      grid_.pairwise_range().lowest < 0)
    return false;
  const double most_for_edges = energy - 1.0 * grid_.costs().sites() * grid_.unary_range().lowest;
  const double finer = units_per_cost(2 * most_for_edges);
  if (finer <= units_.per_cost) return false;
  units_.per_cost = finer;
  return true;
}

template <class Cost>
LabelBuffer Cutter<Cost>::cut() const {
  Scheduler& scheduler = grid_.scheduler();
  if (grid_.costs().labels == 1) return scheduler.allocate_zeroed<std::int32_t>(grid_.costs().sites());
  LabelBuffer labels = scheduler.allocate<std::int32_t>(grid_.costs().sites());
  make({.kind = Move::kWhole}, labels);
  return labels;
}

template <class Cost>
std::vector<std::int32_t> Cutter<Cost>::make(const Move& move, const LabelBuffer& labels) const {
  if constexpr (std::is_integral_v<Cost>) {
    if (fits_narrow_flows<Cost>(units_)) return make_with<std::int32_t>(move, labels);
  }
  return make_with<std::int64_t>(move, labels);
}

template <class Cost>
template <class Flow>
std::vector<std::int32_t> Cutter<Cost>::make_with(const Move& move, const LabelBuffer& labels) const {
  Scheduler& scheduler = grid_.scheduler();
  const GridCosts<Cost>& costs = grid_.costs();
  const Size size{costs.width, costs.height};
  const bool whole = move.kind == Move::kWhole;
  FlowNetwork<Flow> network = shape_of<Flow>(costs);
  const auto planes = scheduler.allocate<Flow>(network.plane_items());
  const auto levels = scheduler.allocate<std::int32_t>(whole ? 0 : costs.sites());
  const auto scratch = scheduler.allocate<std::int32_t>(scheduler.ask(FlowScratch{size}));
  // The labels' flags and then the flow's, so that one download brings both.
  const auto flags = scheduler.allocate_zeroed<std::int32_t>(costs.labels + 1);
  std::int32_t* finished = flags.data() + costs.labels;
  network.planes = planes.data();
  network.levels = whole ? labels.data() : levels.data();

  scheduler.enqueue(BuildNetwork<Cost, Flow>{costs, units_, move, labels.data(), network});
  for (std::int64_t round = 0;; ++round) {
    scheduler.workers().throw_if_cancelled();
    scheduler.enqueue(AdvanceFlow<Flow>{network, round, scratch.data(), finished});
    scheduler.enqueue(ApplyCut{size, network.arcs, move, finished, network.levels, labels.data(), flags.data()});
    if (std::vector<std::int32_t> disturbed = scheduler.download(flags); disturbed.back() != 0) {
      disturbed.pop_back();
      return disturbed;
    }
  }
}

template std::optional<FlowUnits> flow_units(const Grid<std::int32_t>&);
template std::optional<FlowUnits> flow_units(const Grid<float>&);
template class Cutter<std::int32_t>;
template class Cutter<float>;

}  // namespace julesz
