// Random factor graphs, and answers for them by enumeration.
#pragma once

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>
#include <string>
#include <vector>

#include "julesz/errors.hpp"
#include "julesz/factor_graph.hpp"

namespace julesz::testing {

/// Its own arithmetic gives the same models with any standard library.
class Dice {
 public:
  explicit Dice(unsigned seed) : random_(seed) {}

  double uniform(double low = 0, double high = 1) { return low + (high - low) * std::ldexp(random_() + 0.5, -32); }
  int below(int limit) { return static_cast<int>(random_() % limit); }
  double normal(double deviation) {
    const double radius = std::sqrt(-2 * std::log(uniform()));
    return deviation * radius * std::cos(uniform(0, 2 * M_PI));
  }

  std::vector<int> shuffled(int count) {
    std::vector<int> order(count);
    std::iota(order.begin(), order.end(), 0);
    for (int index = 1; index < count; ++index) std::swap(order[index], order[below(index + 1)]);
    return order;
  }

 private:
  std::mt19937 random_;
};

struct Recipe {
  int variables = 7;
  int fewest_labels = 1;
  int most_labels = 3;
  int factors = 10;
  int most_arity = 2;
  double deviation = 1;
  double forbidden = 0;  ///< The share of entries.
};

inline void add_factor(FactorGraph& graph, Dice& dice, const std::vector<int>& scope, const Recipe& recipe) {
  int entries = 1;
  for (const int variable : scope) entries *= graph.labels[variable];
  graph.factors.push_back({scope, std::vector<double>(entries)});
  for (double& cost : graph.factors.back().costs) {
    cost = dice.uniform() < recipe.forbidden ? HUGE_VAL : dice.normal(recipe.deviation);
  }
}

/// Variables with finite unary costs, and a constant.
inline FactorGraph loose_variables(Dice& dice, const Recipe& recipe) {
  FactorGraph graph{.factors = {{{}, {dice.normal(1)}}}};
  for (int variable = 0; variable < recipe.variables; ++variable) {
    graph.labels.push_back(recipe.fewest_labels + dice.below(recipe.most_labels - recipe.fewest_labels + 1));
    add_factor(graph, dice, {variable}, {.deviation = recipe.deviation});
  }
  return graph;
}

inline FactorGraph random_graph(unsigned seed, const Recipe& recipe) {
  Dice dice(seed);
  FactorGraph graph = loose_variables(dice, recipe);
  for (int factor = 0; factor < recipe.factors; ++factor) {
    std::vector<int> scope = dice.shuffled(recipe.variables);
    scope.resize(2 + dice.below(recipe.most_arity - 1));
    add_factor(graph, dice, scope, recipe);
  }
  return graph;
}

/// Each factor joins one variable of the tree to new ones.
inline FactorGraph random_tree(unsigned seed, const Recipe& recipe) {
  Dice dice(seed);
  FactorGraph graph = loose_variables(dice, recipe);
  const std::vector<int> names = dice.shuffled(recipe.variables);
  for (int used = 1; used < recipe.variables;) {
    std::vector<int> scope = {names[dice.below(used)]};
    for (int more = dice.below(recipe.most_arity - 1); more >= 0 && used < recipe.variables; --more) {
      scope.push_back(names[used++]);
    }
    add_factor(graph, dice, scope, recipe);
  }
  return graph;
}

inline std::vector<std::vector<int>> grid_edges(int width, int height, bool torus = false) {
  std::vector<std::vector<int>> edges;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      if (torus || x + 1 < width) edges.push_back({y * width + x, y * width + (x + 1) % width});
      if (torus || y + 1 < height) edges.push_back({y * width + x, (y + 1) % height * width + x});
    }
  }
  return edges;
}

/// With its variables numbered at random.
inline FactorGraph random_grid(unsigned seed, int width, int height, Recipe recipe) {
  Dice dice(seed);
  recipe.variables = width * height;
  FactorGraph graph = loose_variables(dice, recipe);
  const std::vector<int> names = dice.shuffled(recipe.variables);
  for (const auto& edge : grid_edges(width, height)) add_factor(graph, dice, {names[edge[0]], names[edge[1]]}, recipe);
  return graph;
}

inline FactorGraph ising(int width, int height, bool torus, const auto& coupling, const auto& field) {
  FactorGraph graph{.labels = std::vector<int>(width * height, 2)};
  for (int site = 0; site < width * height; ++site) {
    const double pull = field();
    graph.factors.push_back({{site}, {pull, -pull}});
  }
  for (const auto& edge : grid_edges(width, height, torus)) {
    const double bond = coupling();
    graph.factors.push_back({edge, {-bond, bond, bond, -bond}});
  }
  return graph;
}

inline double plain_energy(const FactorGraph& graph, const std::vector<std::int32_t>& labels) {
  double energy = 0;
  for (const Factor& factor : graph.factors) {
    std::size_t index = 0;
    for (const int variable : factor.variables) index = index * graph.labels[variable] + labels[variable];
    energy += factor.costs[index];
  }
  for (const ObservedLabel& seen : graph.evidence) energy += labels[seen.variable] == seen.label ? 0 : HUGE_VAL;
  return energy;
}

inline void for_each_labelling(const std::vector<int>& counts, const auto& visit) {
  std::vector<std::int32_t> labels(counts.size());
  for (std::size_t digit = 0; digit < labels.size();) {
    visit(labels);
    for (digit = 0; digit < labels.size() && ++labels[digit] == counts[digit]; ++digit) labels[digit] = 0;
  }
}

struct Truth {
  double least_energy = HUGE_VAL;
  double log_z = 0;
  std::vector<double> marginals;
};

inline Truth brute_force(const FactorGraph& graph, double temperature = 1) {
  Truth truth{.marginals = std::vector<double>(std::accumulate(graph.labels.begin(), graph.labels.end(), 0))};
  std::vector<double> energies;
  for_each_labelling(graph.labels, [&](const auto& labels) { energies.push_back(plain_energy(graph, labels)); });
  truth.least_energy = std::ranges::min(energies);
  double total = 0;
  auto energy = energies.begin();
  for_each_labelling(graph.labels, [&](const auto& labels) {
    const double weight = std::exp((truth.least_energy - *energy++) / temperature);
    total += weight;
    for (std::size_t variable = 0, first = 0; variable < labels.size(); first += graph.labels[variable++]) {
      truth.marginals[first + labels[variable]] += weight;
    }
  });
  for (double& marginal : truth.marginals) marginal /= total;
  truth.log_z = std::log(total) - truth.least_energy / temperature;
  return truth;
}

/// Infinite if there is a NaN, or the sizes differ.
inline double worst_error(const auto& found, const std::vector<double>& wanted) {
  if (found.size() != wanted.size()) return HUGE_VAL;
  double worst = 0;
  for (std::size_t index = 0; index < found.size(); ++index) {
    worst = std::isnan(found[index]) ? HUGE_VAL : std::max(worst, std::abs(found[index] - wanted[index]));
  }
  return worst;
}

template <class Failure = InvalidArgument>
std::string failure_of(const auto& action) {
  try {
    action();
  } catch (const Failure& error) {
    return error.what();
  }
  return "no failure";
}

inline Context& cpu() {
  static Context context({.device = "cpu"});
  return context;
}

inline GraphSolution marginals_by(Method method, const FactorGraph& graph, SolveOptions options = {}) {
  options.method = method;
  options.task = Task::kMarginals;
  return solve(cpu(), graph, options);
}

inline GraphSolution map_by(Method method, const FactorGraph& graph, SolveOptions options = {}) {
  options.method = method;
  options.gap = 0;
  return solve(cpu(), graph, options);
}

}  // namespace julesz::testing
