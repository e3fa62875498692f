// Arithmetic on tables of costs, whose last variable changes fastest.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "julesz/factor_graph.hpp"

namespace julesz::graphs {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();

using Labels = std::vector<std::int32_t>;

/// Where a labelling of all the variables falls in a table. `counts` holds each variable's number of labels.
inline std::int64_t entry_of(std::span<const int> scope, std::span<const int> counts,
                             std::span<const std::int32_t> labels) {
  std::int64_t entry = 0;
  for (const int variable : scope) entry = entry * counts[variable] + labels[variable];
  return entry;
}

inline double sum_of_factors(std::span<const Factor> factors, std::span<const int> counts,
                             std::span<const std::int32_t> labels) {
  double sum = 0;
  for (const Factor& factor : factors) sum += factor.costs[entry_of(factor.variables, counts, labels)];
  return sum;
}

/// The distance between entries that differ by 1 in `variable`, and 0 if it is not in the scope.
inline std::int64_t stride_of(int variable, std::span<const int> scope, std::span<const int> counts) {
  std::int64_t stride = 0;
  for (const int member : scope) stride = member == variable ? 1 : stride * counts[member];
  return stride;
}

/// A double, since a table that is only planned can be of any size.
inline double count_entries(std::span<const int> scope, std::span<const int> counts) {
  double entries = 1;
  for (const int variable : scope) entries *= counts[variable];
  return entries;
}

/// Fills `entries` with an item for each labelling of `scope`: `start`, and `term(position, label)` for each variable.
template <class T, class Term, class Add = std::plus<>>
void outer_sum(std::span<const int> scope, std::span<const int> counts, T start, const Term& term,
               std::vector<T>& entries, Add add = {}) {
  entries.resize(static_cast<std::size_t>(count_entries(scope, counts)));
  entries[0] = start;
  std::size_t filled = 1;
  for (auto position = static_cast<int>(scope.size()) - 1; position >= 0; --position) {
    const int labels = counts[scope[position]];
    for (int label = labels - 1; label >= 0; --label) {
      const T added = term(position, label);
      for (std::size_t entry = 0; entry < filled; ++entry) entries[label * filled + entry] = add(entries[entry], added);
    }
    filled *= labels;
  }
}

/// For each labelling of `scope`, its entry in a table over `other`, whose other variables are at label 0.
inline std::vector<int> entries_in(std::span<const int> other, std::span<const int> scope,
                                   std::span<const int> counts) {
  std::vector<int> entries;
  const auto term = [&](int position, int label) {
    return static_cast<int>(label * stride_of(scope[position], other, counts));
  };
  outer_sum(scope, counts, 0, term, entries);
  return entries;
}

/// Calls `visit(entry, label)` for each entry of a table, with the label of one variable.
template <class Visit>
void for_each_entry(std::int64_t entries, std::int64_t stride, int labels, const Visit& visit) {
  for (std::int64_t entry = 0; entry < entries;) {
    for (int label = 0; label < labels; ++label) {
      for (const std::int64_t end = entry + stride; entry < end; ++entry) visit(entry, label);
    }
  }
}

/// Unlike the standard algorithm, this compiles without branches.
inline double least_of(std::span<const double> costs) {
  double least = kInfinity;
  for (const double cost : costs) least = std::min(least, cost);
  return least;
}

inline std::int32_t cheapest(std::span<const double> costs) {
  return static_cast<std::int32_t>(std::ranges::min_element(costs) - costs.begin());
}

/// Subtracts the least cost, which must be finite, and returns it.
inline double lower_to_zero(std::span<double> costs) {
  const double least = least_of(costs);
  for (double& cost : costs) cost -= least;
  return least;
}

/// How far a cost has moved. A rise is no movement when it only makes an unlikely label less likely.
inline double movement(double before, double after, double unit) {
  constexpr double kUnlikely = 20;
  return std::max(before > after ? before - after : 0, before <= kUnlikely * unit ? after - before : 0);
}

/// -T ln(sum of exp(-cost / T)), which at a temperature of 0 is the least cost.
inline double soft_min(std::span<const double> costs, double temperature) {
  const double least = least_of(costs);
  if (temperature == 0 || least == kInfinity) return least;
  double total = 0;
  for (const double cost : costs) total += cost == least ? 1 : std::exp((least - cost) / temperature);
  return least - temperature * std::log(total);
}

/// Turns costs, of which one must be finite, into their Gibbs distribution.
inline void to_probabilities(std::span<double> costs, double temperature) {
  const double least = least_of(costs);
  double total = 0;
  for (double& cost : costs) total += cost = cost == least ? 1 : std::exp((least - cost) / temperature);
  for (double& weight : costs) weight /= total;
}

/// The expected cost, less the temperature times the entropy.
inline double free_energy_of(std::span<const double> probabilities, std::span<const double> costs, double temperature) {
  double total = 0;
  for (std::size_t entry = 0; const double probability : probabilities) {
    if (probability > 0) total += probability * (costs[entry] + temperature * std::log(probability));
    ++entry;
  }
  return total;
}

}  // namespace julesz::graphs
