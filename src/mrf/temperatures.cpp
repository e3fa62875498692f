#include "mrf/temperatures.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/common/exponential.hpp"

namespace julesz {
namespace {

/// Short runs of whole groups, from all along an array on the device.
template <class Cost>
std::vector<Cost> sample_of(Scheduler& scheduler, const Cost* values, std::int64_t groups, int group_size) {
  constexpr int kRuns = 16;
  const std::int64_t spacing = ceil_div(groups, kRuns);
  std::vector<Cost> sample;
  for (std::int64_t first = 0; first < groups; first += spacing) {
    const std::int64_t count = std::min<std::int64_t>({spacing, groups - first, 64});
    std::ranges::copy(scheduler.download(values + first * group_size, count * group_size), std::back_inserter(sample));
  }
  return sample;
}

/// Medians, so that a few huge costs do not set the scale. It is 0 if there are no values.
double median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

/// What it costs to leave the best label of a row: for any other label, and for the next best.
struct Steps {
  double typical;
  double least;
};

template <class Cost>
Steps steps_in_rows(std::span<const Cost> costs, int labels) {
  std::vector<double> all;
  std::vector<double> smallest;
  for (; !costs.empty(); costs = costs.subspan(labels)) {
    const auto row = costs.first(labels);
    const auto best = as_real<double>(std::ranges::min(row));
    const auto before = std::ssize(all);
    for (const Cost cost : row) {
      if (cost != kForbidden<Cost> && cost > best) all.push_back(cost - best);
    }
    if (std::ssize(all) > before) smallest.push_back(*std::min_element(all.begin() + before, all.end()));
  }
  return {median(std::move(all)), median(std::move(smallest))};
}

template <class Cost>
double typical_weight(const Grid<Cost>& grid) {
  const GridCosts<Cost>& costs = grid.costs();
  std::vector<double> sizes;
  for (int direction = 0; direction < kDirections; ++direction) {
    const std::int64_t edges = costs.edges(direction);
    if (costs.weights[direction] == nullptr) {
      if (direction <= kDown) sizes.insert(sizes.end(), std::min<std::int64_t>(edges, 1024), 1.0);
      continue;
    }
    for (const Cost weight : sample_of(grid.scheduler(), costs.weights[direction], edges, 1)) {
      if (weight != 0) sizes.push_back(std::abs(static_cast<double>(weight)));
    }
  }
  return median(std::move(sizes));
}

}  // namespace

double Cooling::temperature(double share_done) const {
  return hot * exp_of_negative(static_cast<float>(share_done) * logarithm(static_cast<float>(hot / cold)));
}

template <class Cost>
Cooling plan_cooling(const Grid<Cost>& grid) {
  const GridCosts<Cost>& costs = grid.costs();
  const double weight = typical_weight(grid);
  Steps steps = steps_in_rows(grid.pairwise(), costs.labels);
  steps = {weight * steps.typical, weight * steps.least};
  if (steps.typical == 0) {
    // Only forbidden pairs tie the sites, if anything does.
    steps = steps_in_rows<Cost>(sample_of(grid.scheduler(), costs.unary, costs.sites(), costs.labels), costs.labels);
  }
  if (steps.typical == 0) return {};
  // An Ising model orders at about the cost of one edge, and by a fifth of that next to nothing moves.
  const double hot = std::clamp(steps.typical * (costs.has_diagonals() ? 2 : 1), 1e-30, 1e30);
  return {hot, std::clamp(steps.least / 5, hot * 1e-8, hot)};
}

template Cooling plan_cooling(const Grid<std::int32_t>&);
template Cooling plan_cooling(const Grid<float>&);

}  // namespace julesz
