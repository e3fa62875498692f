#pragma once

#include <span>
#include <string>
#include <vector>

#include "graphs/neighbours.hpp"
#include "graphs/tables.hpp"
#include "runtime/scheduler.hpp"

namespace julesz::graphs {

/// A variable's place in a factor.
struct Link {
  int factor;
  int position;
  std::int64_t stride;
};

/// What the solvers see of a factor graph. Evidence and arc consistency have removed labels, and then the variables
/// with one label left, so every unary cost is finite and every label has a finite entry in each of its factors.
/// Variables are numbered breadth first, scopes rise, and no two factors share a scope.
class Model {
 public:
  /// Begins a job. Throws InvalidArgument for a bad or impossible graph, or OutOfMemory. It borrows `graph`.
  Model(Scheduler& scheduler, const FactorGraph& graph);

  [[nodiscard]] const Workers& workers() const { return scheduler_.workers(); }
  [[nodiscard]] int variables() const { return static_cast<int>(counts_.size()); }
  /// Each variable's number of labels.
  [[nodiscard]] std::span<const int> counts() const { return counts_; }
  /// Those of two variables or more, in the order of their scopes.
  [[nodiscard]] std::span<const Factor> factors() const { return factors_; }
  [[nodiscard]] const std::vector<double>& unary() const { return unary_; }
  [[nodiscard]] double constant() const { return constant_; }
  [[nodiscard]] std::span<const Link> links(int variable) const { return links_[variable]; }
  [[nodiscard]] const Neighbours& neighbours() const { return neighbours_; }

  /// A variable's part of an array that is laid out as `unary` is.
  [[nodiscard]] auto part(auto& array, int variable) const {
    return std::span(array.data() + first_[variable], counts_[variable]);
  }

  [[nodiscard]] bool forbids() const { return forbids_; }
  [[nodiscard]] bool is_pairwise() const;
  /// The sum, over the factors and unary costs, of the range of their finite entries.
  [[nodiscard]] double spread() const { return spread_; }
  /// Among hard constraints a message can grow for ever. A label that costs this much more than another is as good as
  /// forbidden.
  [[nodiscard]] double ceiling(double temperature) const { return spread_ + 1 + 1000 * temperature; }
  /// The energy against which to measure a change in beliefs.
  [[nodiscard]] double unit(double temperature) const {
    return temperature > 0 ? temperature : spread_ > 0 ? std::min(spread_ / variables(), 1.0) : 1;
  }
  [[nodiscard]] std::int64_t table_bytes() const;

  [[nodiscard]] double energy(std::span<const std::int32_t> labels) const;
  /// Each variable's cheapest label, by costs that are laid out as `unary` is.
  [[nodiscard]] Labels cheapest_labels(std::span<const double> costs) const;
  [[nodiscard]] Labels likeliest_labels(std::vector<double> probabilities) const;
  /// For visits that read each of their factors' tables once, or if not `whole_tables` only a row.
  [[nodiscard]] Sweep sweep(bool whole_tables) const;

  /// A solver calls this before it takes memory. Throws OutOfMemory, naming `method`, unless `bytes` more will fit.
  void reserve(std::string_view method, double bytes) const;
  /// Throws InvalidArgument, for a solver that has found every labelling to be forbidden.
  [[noreturn]] void refuse_as_impossible() const;

  /// To and from the graph's own numbers. A label that has been removed becomes its variable's cheapest.
  [[nodiscard]] Labels labels_from_graph(std::span<const std::int32_t> labels) const;
  [[nodiscard]] Labels labels_for_graph(std::span<const std::int32_t> labels) const;
  [[nodiscard]] std::vector<double> marginals_for_graph(std::span<const double> marginals) const;
  /// The graph's number for each variable.
  [[nodiscard]] std::span<const int> sources() const { return sources_; }

 private:
  void keep_possible_labels();
  void number_variables();
  void restrict_factors();
  void survey();

  Scheduler& scheduler_;
  const FactorGraph& graph_;
  std::vector<std::vector<int>> kept_;  ///< The possible labels of each of the graph's variables.
  std::vector<int> sources_;
  std::vector<int> counts_;
  std::vector<std::int64_t> first_;
  std::vector<double> unary_;
  std::vector<Factor> factors_;
  std::vector<std::vector<Link>> links_;
  Neighbours neighbours_;
  double constant_ = 0;
  double spread_ = 0;
  bool forbids_ = false;
  std::int64_t bytes_ = 0;
};

/// Throws InvalidArgument unless there is one label in range for each variable.
void validate_labelling(const FactorGraph& graph, std::span<const std::int32_t> labels);

}  // namespace julesz::graphs
