#pragma once

#include "kernels/cut/operations.hpp"

namespace julesz {

/// What a site saves by taking its high label.
template <class Flow, class Cost>
JULESZ_RULE Flow unary_excess(const FlowUnits& units, Cost low, Cost high) {
  // Unlike infinity, this cancels when both labels are forbidden.
  constexpr double kBeyondAnyCost = 1e100;
  const auto real = [](Cost cost) { return cost == kForbidden<Cost> ? kBeyondAnyCost : static_cast<double>(cost); };
  const auto decisive = static_cast<double>(FlowUnits::kDecisiveTerms * units.largest_term);
  return static_cast<Flow>(clamped((real(low) - real(high)) * units.per_cost, -decisive, decisive));
}

template <class Flow, class Cost>
JULESZ_RULE Flow edge_term(const FlowUnits& units, Cost weight, Cost pair) {
  // Narrow flows serve only integer tables that forbid nothing.
  if constexpr (sizeof(Flow) == sizeof(Cost)) return weight * pair;
  const bool forbidden = pair == kForbidden<Cost>;
  const Cost finite = forbidden ? 0 : pair;
  const Flow penalty = forbidden & (weight != 0) ? units.largest_term : 0;
  if constexpr (std::is_integral_v<Cost>) return penalty + weight * finite;
  const double term = static_cast<double>(weight) * finite * units.per_cost;
  return penalty + static_cast<Flow>(smaller(term, static_cast<double>(units.largest_term)));
}

/// An edge's pairwise costs when neither site takes its high label, the first alone, the second alone, and both.
template <class Cost>
struct PairChoices {
  Cost neither, first, second, both;
};

template <class Cost>
JULESZ_RULE PairChoices<Cost> pair_choices(const GridCosts<Cost>& costs, const Move& move, int first, int second) {
  const int low_row = move.low(first) * costs.labels;
  const int high_row = move.high(first) * costs.labels;
  const Cost* table = costs.pairwise;
  return {table[low_row + move.low(second)], table[high_row + move.low(second)], table[low_row + move.high(second)],
          table[high_row + move.high(second)]};
}

template <class Flow>
struct EdgeFlows {
  Flow forward, backward;
  Flow first_excess, second_excess;
};

/// No cut can express an edge that favours disagreement, so its dearer mixed choice is overcharged until it does not.
/// That leaves the cost of changing nothing as it was, and so an expansion still cannot raise the energy.
template <class Flow, class Cost>
JULESZ_RULE EdgeFlows<Flow> edge_flows(const FlowUnits& units, Cost weight, const PairChoices<Cost>& pairs) {
  const Flow neither = edge_term<Flow>(units, weight, pairs.neither);
  const Flow second = edge_term<Flow>(units, weight, pairs.second) - neither;
  const Flow both = edge_term<Flow>(units, weight, pairs.both) - neither;
  Flow first = edge_term<Flow>(units, weight, pairs.first) - neither;
  const Flow coupling = larger<Flow>(first + second - both, 0);
  first = first > second ? coupling + both - second : first;
  // Sharing `both` evenly leaves the least flow to find.
  const Flow forward = clamped<Flow>(first - (both >> 1), 0, coupling);
  return {forward, coupling - forward, forward - first, first - forward - both};
}

/// Threads may meet at a label or a flag, and any order of theirs gives the same flags.
JULESZ_RULE std::int32_t load_shared(const std::int32_t* word) {
#ifdef __CUDA_ARCH__
  return *word;
#else
  return __atomic_load_n(word, __ATOMIC_RELAXED);
#endif
}

JULESZ_RULE void store_shared(std::int32_t* word, std::int32_t value) {
#ifdef __CUDA_ARCH__
  *word = value;
#else
  __atomic_store_n(word, value, __ATOMIC_RELAXED);
#endif
}

JULESZ_RULE int chosen_label(const Move& move, int label, int level) {
  const int low = move.low(label);
  const int high = move.high(label);
  return level > 0 ? high : low;
}

JULESZ_RULE void apply_choice(const ApplyCut& job, int site) {
  const int label = job.labels[site];
  const int chosen = chosen_label(job.move, label, job.levels[site]);
  if (chosen == label) return;
  const auto disturb = [&](int which) {
    if (load_shared(job.disturbed + which) == 0) store_shared(job.disturbed + which, 1);
  };
  store_shared(job.labels + site, chosen);
  disturb(label);
  disturb(chosen);
  for (int arc = 0; arc < job.arcs; ++arc) {
    const int x = site % job.size.width + arc_x(arc);
    const int y = site / job.size.width + arc_y(arc);
    if (x < 0 || x >= job.size.width || y < 0 || y >= job.size.height) continue;
    disturb(load_shared(job.labels + y * job.size.width + x));
  }
}

}  // namespace julesz
