#pragma once

#include <span>
#include <vector>

#include "graphs/tables.hpp"
#include "runtime/workers.hpp"

namespace julesz::graphs {

/// Where each variable's labels start in an array of all of them, and last their total.
std::vector<std::int64_t> first_labels(std::span<const int> counts);

/// The labels that are still possible under arc consistency: each has a finite entry, among possible labels, in every
/// factor. It borrows its arguments.
class Domains {
 public:
  Domains(const Workers& workers, std::span<const int> counts, std::span<const Factor> factors);

  [[nodiscard]] bool allows(int variable, int label) const { return allowed_[first_[variable] + label] != 0; }
  [[nodiscard]] int size(int variable) const { return sizes_[variable]; }
  [[nodiscard]] bool is_constrained(int variable) const { return !constraints_[variable].empty(); }
  /// The table entries read so far.
  [[nodiscard]] std::int64_t effort() const { return effort_; }

  void remove(int variable, int label);
  void fix(int variable, int label);
  /// Removes what earlier removals rule out. False if some variable has no label left.
  bool propagate();
  /// The variable that the last failure left with none.
  [[nodiscard]] int emptied() const { return emptied_; }

  /// `undo` takes back the removals since a `mark`, which must follow a successful `propagate`.
  [[nodiscard]] std::size_t mark() const { return removed_.size(); }
  void undo(std::size_t mark);

 private:
  void revise(const Factor& factor);

  const Workers& workers_;
  std::span<const int> counts_;
  std::span<const Factor> factors_;
  std::vector<std::int64_t> first_;
  std::vector<std::uint8_t> allowed_;
  std::vector<int> sizes_;
  std::vector<std::vector<int>> constraints_;  ///< Each variable's factors that forbid something.
  std::vector<int> pending_;
  std::vector<bool> is_pending_;
  std::vector<ObservedLabel> removed_;
  std::vector<double> table_;
  std::vector<bool> supported_;
  std::int64_t effort_ = 0;
  int emptied_ = -1;
};

}  // namespace julesz::graphs
