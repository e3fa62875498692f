// The solvers of a factor graph.
#pragma once

#include "graphs/elimination_order.hpp"
#include "graphs/model.hpp"
#include "inference/search.hpp"

namespace julesz::graphs {

/// A solve in progress, which several methods may work on in turn.
struct Job {
  Scheduler& scheduler;
  const Model& model;
  Search& search;
  Labels start;                   ///< The caller's, or empty.
  Labels best;                    ///< Of those offered.
  std::vector<double> marginals;  ///< Laid out as the model's unary costs are.

  [[nodiscard]] bool wants_marginals() const { return search.options().task == Task::kMarginals; }
  [[nodiscard]] double temperature() const { return search.options().temperature; }
  [[nodiscard]] double tolerance(double usual) const {
    return search.options().tolerance > 0 ? search.options().tolerance : usual;
  }

  /// For the methods that are slow to settle. A small model can afford more.
  [[nodiscard]] std::int64_t patient_iterations() const {
    return std::clamp<std::int64_t>(100'000'000 / (1 + model.table_bytes()), 1000, 10'000);
  }

  /// The cost with which beliefs start, so that they lean a little towards `start`.
  [[nodiscard]] double lean(int variable, int label) const {
    return start.empty() || start[variable] == label ? 0 : 0.1 * temperature();
  }

  void offer(const Labels& labels) {
    if (search.offer(model.energy(labels))) best = labels;
  }
};

/// For MAP each solver offers labellings, and otherwise it sets the marginals.
void eliminate(Job& job, const EliminationPlan& plan);
/// Throws OutOfMemory unless the plan exists and fits.
void reserve_for_elimination(const Job& job, const std::optional<EliminationPlan>& plan);
void propagate_beliefs(Job& job);
void reweight_trees(Job& job);
void propagate_on_plaquettes(Job& job);
void fit_mean_field(Job& job);
void sample_gibbs(Job& job);
void anneal(Job& job, Labels labels);
void iterate_conditional_modes(Job& job);

/// Moves one variable at a time until no move lowers the energy. It is no method of the search's.
Labels descend(const Model& model, Labels labels);

/// `wanted` if it is allowed. Otherwise an allowed labelling that keeps what it can of it, if a bounded search finds
/// one. Throws InvalidArgument if the search proves that there is none.
Labels make_feasible(const Model& model, Labels wanted);

/// Where the methods that move one variable at a time begin.
inline Labels first_labelling(const Job& job) {
  return make_feasible(job.model, job.start.empty() ? job.model.cheapest_labels(job.model.unary()) : job.start);
}

/// Ends a method that reads labellings off its beliefs. If all have been forbidden, it repairs the `last`.
inline void offer_a_feasible_labelling(Job& job, const Labels& last) {
  if (job.search.so_far().energy == kInfinity) job.offer(descend(job.model, make_feasible(job.model, last)));
}

/// `solve`, within a search that has been made. `hint` may give a good order in which to eliminate the variables.
GraphSolution solve(Scheduler& scheduler, const FactorGraph& graph, Search& search, Method method,
                    std::span<const int> hint = {});

}  // namespace julesz::graphs
