#include <fmt/format.h>

#include <algorithm>
#include <bit>

#include "julesz/errors.hpp"
#include "mrf/cutter.hpp"
#include "mrf/solvers.hpp"

namespace julesz {
namespace {

constexpr std::int64_t kMostCycles = 100;

/// Whether every edge's costs are submodular on these two labels.
template <class Cost>
bool attracts(const Grid<Cost>& grid, int a, int b) {
  const auto cost = [&](int row, int column) {
    return as_real<double>(grid.pairwise()[row * grid.costs().labels + column]);
  };
  const double apart = cost(a, b) + cost(b, a);
  const double together = cost(a, a) + cost(b, b);
  return (grid.weight_range().highest <= 0 || together <= apart) &&
         (grid.weight_range().lowest >= 0 || together >= apart);
}

template <class Cost>
std::optional<std::pair<int, int>> find_repulsion(const Grid<Cost>& grid) {
  for (int b = 1; b < grid.costs().labels; ++b) {
    for (int a = 0; a < b; ++a) {
      if (!attracts(grid, a, b)) return {{a, b}};
    }
  }
  return std::nullopt;
}

template <class Cost>
void require_attraction(const Grid<Cost>& grid, Method method) {
  const auto labels = find_repulsion(grid);
  if (!labels) return;
  throw InvalidArgument(fmt::format(
      "{0} needs submodular costs, but on some edge V({1},{1}) + V({2},{2}) exceeds V({1},{2}) + V({2},{1}); try trws",
      name_of(method), labels->first, labels->second));
}

/// The labels in bit-reversed order. Going from coarse to fine takes fewer cycles where near labels are alike.
std::vector<int> scattered(int count) {
  std::vector<int> order{0};
  for (auto step = static_cast<int>(std::bit_floor<unsigned>(count)); step > 0; step /= 2) {
    for (std::size_t index = 0, known = order.size(); index < known; ++index) {
      if (order[index] + step < count) order.push_back(order[index] + step);
    }
  }
  return order;
}

/// Runs cycles until one changes nothing. `cycle` returns whether it changed a label.
template <class Cost, class Cycle>
GridResult descend(const Grid<Cost>& grid, Search& search, LabelBuffer& labels, const Cycle& cycle) {
  search.offer(grid.energy(labels));
  while (search.next_iteration()) {
    if (cycle()) {
      search.offer(grid.energy(labels));
    } else {
      search.converge();
    }
  }
  return {std::move(labels)};
}

}  // namespace

template <class Cost>
bool all_labels_attract(const Grid<Cost>& grid) {
  return !find_repulsion(grid);
}

template <class Cost>
bool can_cut(const Grid<Cost>& grid) {
  const int labels = grid.costs().labels;
  return (labels == 1 || (labels == 2 && attracts(grid, 0, 1))) && flow_units(grid).has_value();
}

template <class Cost>
GridResult solve_by_cut(const Grid<Cost>& grid, Search& search) {
  if (grid.costs().labels > 2) {
    throw InvalidArgument(fmt::format("cut needs two labels, not {}; try expansion", grid.costs().labels));
  }
  require_attraction(grid, Method::kCut);
  Cutter cutter(grid);
  search.begin(Method::kCut, 1);
  search.next_iteration();
  GridResult result{cutter.cut()};
  double energy = grid.energy(result.labels);
  while (cutter.sharpen(energy)) {
    result.labels = cutter.cut();
    energy = grid.energy(result.labels);
  }
  search.offer(energy);
  search.raise_bound(energy - cutter.rounding(energy));
  return result;
}

template <class Cost>
GridResult solve_by_expansion(const Grid<Cost>& grid, Search& search) {
  LabelBuffer labels = grid.first_labels(search.options().start);
  Cutter cutter(grid);
  search.begin(Method::kExpansion, kMostCycles);
  const int count = grid.costs().labels;
  // Once every label has had a turn since the last change, the rest of the cycle would only repeat those turns.
  int idle_turns = 0;
  return descend(grid, search, labels, [&] {
    bool changed = cutter.sharpen(search.so_far().energy);
    if (changed) idle_turns = 0;
    for (const int label : scattered(count)) {
      if (idle_turns >= count) break;
      const bool grew = cutter.make({.kind = Move::kExpansion, .second = label}, labels)[label] != 0;
      idle_turns = grew ? 0 : idle_turns + 1;
      changed |= grew;
    }
    return changed;
  });
}

template <class Cost>
GridResult solve_by_swaps(const Grid<Cost>& grid, Search& search) {
  require_attraction(grid, Method::kSwap);
  // Swaps cannot clear the speckle of each site's cheapest label, so they do far better from a flat start.
  const std::span<const std::int32_t> start = search.options().start;
  LabelBuffer labels = start.empty() ? grid.scheduler().template allocate_zeroed<std::int32_t>(grid.costs().sites())
                                     : grid.first_labels(start);
  Cutter cutter(grid);
  search.begin(Method::kSwap, kMostCycles);
  // A pair is worth a turn only if one of its labels has been disturbed since its last. Unused labels never were.
  const int count = grid.costs().labels;
  const std::vector<int> order = scattered(count);
  std::vector<std::int64_t> disturbed_at(count);
  std::vector<std::int64_t> tried_at(static_cast<std::size_t>(count) * count);
  std::int64_t turn = 1;
  for (const std::int32_t label : grid.scheduler().download(labels)) disturbed_at[label] = turn;
  return descend(grid, search, labels, [&] {
    bool changed = cutter.sharpen(search.so_far().energy);
    if (changed) std::ranges::fill(tried_at, 0);
    for (int one = 0; one < count; ++one) {
      for (int other = one + 1; other < count; ++other) {
        const auto [a, b] = std::minmax(order[one], order[other]);
        if (std::max(disturbed_at[a], disturbed_at[b]) <= tried_at[a * count + b]) continue;
        tried_at[a * count + b] = ++turn;
        const std::vector<std::int32_t> disturbed = cutter.make({Move::kSwap, a, b}, labels);
        changed |= disturbed[a] != 0;
        for (int label = 0; label < count; ++label) {
          if (disturbed[label] != 0) disturbed_at[label] = turn;
        }
      }
    }
    return changed;
  });
}

template bool all_labels_attract(const Grid<std::int32_t>&);
template bool all_labels_attract(const Grid<float>&);
template bool can_cut(const Grid<std::int32_t>&);
template bool can_cut(const Grid<float>&);
template GridResult solve_by_cut(const Grid<std::int32_t>&, Search&);
template GridResult solve_by_cut(const Grid<float>&, Search&);
template GridResult solve_by_expansion(const Grid<std::int32_t>&, Search&);
template GridResult solve_by_expansion(const Grid<float>&, Search&);
template GridResult solve_by_swaps(const Grid<std::int32_t>&, Search&);
template GridResult solve_by_swaps(const Grid<float>&, Search&);

}  // namespace julesz
