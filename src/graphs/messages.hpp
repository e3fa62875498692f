#pragma once

#include <optional>
#include <vector>

#include "graphs/model.hpp"
#include "graphs/table_loops.hpp"
#include "runtime/host_memory.hpp"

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

  /// Renews every message, in a pass backward and a pass forward. Returns the largest `movement`, in the model's units.
  double iterate();

  /// Of the last iteration, which must have had TRW-S's rule.
  [[nodiscard]] double lower_bound() const;
  /// Labels each variable in turn, given those before it and the messages of those after it. For MAP.
  [[nodiscard]] Labels decode() const;

  /// These need a temperature above 0.
  [[nodiscard]] std::vector<double> marginals() const;
  /// In a form that is stationary in the messages, so that its error is the square of theirs.
  [[nodiscard]] double free_energy() const;
  /// The costs whose Gibbs distribution, at the factor's temperature, is its belief.
  [[nodiscard]] std::vector<double> factor_belief(int factor) const;

 private:
  /// All that renewing a link's message needs, so that a pass reads memory in order.
  struct Route {
    std::int64_t message;
    std::int64_t reply;  ///< An edge's message the other way.
    std::int64_t table;  ///< An edge's, in `tables_`.
    int source;          ///< An edge's other variable, and -1 for a larger factor.
    bool has_earlier;    ///< Whether its factor has a variable before its own.
    bool has_later;
  };

  struct Scratch {
    std::vector<double> fresh;
    std::vector<double> terms;
    std::vector<double> table;
  };

  [[nodiscard]] double share(int factor) const { return rule_.factor_shares.empty() ? 1 : rule_.factor_shares[factor]; }
  [[nodiscard]] double share(int factor, int variable) const {
    return rule_.variable_shares.empty() ? share(factor) : rule_.variable_shares[variable];
  }
  [[nodiscard]] std::span<const Route> routes(int variable) const {
    return {routes_.data() + first_routes_[variable], routes_.data() + first_routes_[variable + 1]};
  }
  [[nodiscard]] double cavity(int factor, int position, int label) const;

  void lay_out(const std::function<double(int, int)>& start);
  void write_tables();
  /// Returns its length.
  std::int64_t write_table(const Link& link, double* table) const;
  void visit(int variable, Way way, Scratch& scratch);
  void gather_belief(int variable);
  /// The first is faster, but returns false where it would lose precision.
  bool send_along_edge(const Route& route, int factor, std::span<double> fresh, Scratch& scratch) const;
  void send_through_table(const Link& link, std::span<double> fresh, Scratch& scratch) const;

  const Model& model_;
  Rule rule_;
  TableLoops loops_;
  Sweep sweep_;
  std::vector<Route> routes_;  ///< In the order of the variables and their links, as the messages are.
  std::vector<std::int64_t> first_routes_;
  std::vector<std::int64_t> places_;  ///< Of the messages, in the order of the factors and their scopes.
  std::vector<std::int64_t> first_places_;
  /// The edges' tables, as `EdgeMessage` wants them, in the order that an iteration reads them.
  std::optional<HostArray<double>> tables_;
  std::vector<double> messages_;
  std::vector<double> beliefs_;
  std::vector<double> movements_;
  std::vector<double> bound_terms_;
};

}  // namespace julesz::graphs
