#include "mrf/typical_costs.hpp"

#include <algorithm>
#include <cmath>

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
    sample.append_range(scheduler.download(values + first * group_size, count * group_size));
  }
  return sample;
}

/// It is 0 if there are no values.
double median(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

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

template <class Cost>
TypicalCosts find_typical_costs(const Grid<Cost>& grid) {
  const GridCosts<Cost>& costs = grid.costs();
  const double weight = typical_weight(grid);
  const Steps pair = steps_in_rows(grid.pairwise(), costs.labels);
  return {steps_in_rows<Cost>(sample_of(grid.scheduler(), costs.unary, costs.sites(), costs.labels), costs.labels),
          {weight * pair.typical, weight * pair.least},
          weight};
}

template TypicalCosts find_typical_costs(const Grid<std::int32_t>&);
template TypicalCosts find_typical_costs(const Grid<float>&);

}  // namespace julesz
