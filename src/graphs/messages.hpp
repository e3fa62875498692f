#pragma once

#include <vector>

#include "graphs/model.hpp"

namespace julesz::graphs {

/// Messages from factors to variables, as costs whose least is 0. A variable's belief is its unary cost plus all its
/// messages. One rule serves three methods:
///   message(factor to v) = soft minimum, at the factor's temperature, over its other variables u of
///                          cost + sum of (share x belief(u) - message(factor to u)).
class Messages {
 public:
  struct Rule {
    double temperature = 0;  ///< 0 for MAP.
    double damping = 0;      ///< The part of its old value that a message keeps.
    /// Tree-reweighted BP: each factor's share, which also scales its temperature. Empty for all ones.
    std::vector<double> factor_shares;
    /// TRW-S: each variable's share. Empty for all ones.
    std::vector<double> variable_shares;
  };

  /// `start(variable, label)` gives the first messages. Throws OutOfMemory.
  Messages(const Model& model, Rule rule, const std::function<double(int, int)>& start);

  /// Renews every message, in a pass backward and a pass forward. Returns the largest `movement`.
  double iterate();

  /// Of the last iteration, which must have had TRW-S's rule.
  [[nodiscard]] double lower_bound() const;
  /// Labels each variable in turn, given those before it and the messages of those after it.
  [[nodiscard]] Labels decode() const;

  /// These need a temperature above 0.
  [[nodiscard]] std::vector<double> marginals() const;
  /// In a form that is stationary in the messages, so that its error is the square of theirs.
  [[nodiscard]] double free_energy() const;
  /// The costs whose Gibbs distribution, at the factor's temperature, is its belief.
  [[nodiscard]] std::vector<double> factor_belief(int factor) const;

 private:
  struct Scratch {
    std::vector<double> fresh;
    std::vector<double> cavity;
    std::vector<double> table;
  };

  [[nodiscard]] double share(int factor) const { return rule_.factor_shares.empty() ? 1 : rule_.factor_shares[factor]; }
  [[nodiscard]] double share(int factor, int variable) const {
    return rule_.variable_shares.empty() ? share(factor) : rule_.variable_shares[variable];
  }
  [[nodiscard]] std::int64_t start_of(int factor, int position) const;
  [[nodiscard]] double cavity(int factor, int position, int label) const;

  void visit(int variable, Way way, Scratch& scratch);
  void gather_belief(int variable);
  /// Each sets `scratch.fresh`. The first is false where it would lose precision.
  bool send_along_edge(const Link& link, Scratch& scratch) const;
  void send_through_table(const Link& link, Scratch& scratch) const;

  const Model& model_;
  Rule rule_;
  Sweep sweep_;
  std::vector<std::int64_t> starts_;  ///< Of each factor's messages.
  std::vector<double> messages_;
  std::vector<double> beliefs_;
  /// Each factor's Gibbs distribution, which saves an exponential for each entry.
  std::vector<std::vector<double>> weights_;
  std::vector<double> movements_;
  std::vector<double> bound_terms_;
};

}  // namespace julesz::graphs
