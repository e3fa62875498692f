#pragma once

#include <span>
#include <vector>

#include "graphs/table_loops.hpp"

namespace julesz::graphs {

/// A borrowed table. Its scope rises, and so starts with the variable that is eliminated first.
struct TableView {
  std::span<const int> scope;
  double* entries;
};

/// The sum of the tables that hold one variable, worked out a cache-sized block at a time and never stored.
/// A block covers every labelling of the last few variables, so a table that has them all is read in a straight line.
class Cluster {
 public:
  /// `others` are the tables' variables but the first. `counts` gives each variable's labels. It borrows both.
  Cluster(const Workers& workers, std::span<const int> counts, int variable, std::span<const int> others,
          std::span<const TableView> tables);

  /// Writes the soft minimum over the variable, for each labelling of the others.
  void eliminate(double temperature, double* message) const;
  /// Writes the distribution of the variable and the others, given that of the others.
  void distribute(double temperature, const double* marginal, double* joint) const;
  /// Sums such a distribution over all that `marginal`, which has the variable, leaves out.
  void project(const double* joint, TableView marginal) const;

 private:
  struct Term {
    const double* entries;
    std::int64_t label_stride;
    std::vector<std::int64_t> outer_strides;
    bool varies_in_block;
    std::vector<int> offsets;  ///< Of a block's entries. Empty if they are consecutive.
  };

  void add(const Term& term, std::int64_t start, double* row) const;
  /// Calls `use(first entry, rows)` for each block, on any thread.
  void for_each_block(const std::function<void(std::int64_t, Rows)>& use) const;

  const Workers& workers_;
  TableLoops loops_;
  std::span<const int> counts_;
  int variable_;
  int labels_;
  std::span<const int> outer_;
  std::span<const int> inner_;
  std::int64_t blocks_ = 0;
  int block_ = 1;
  int pitch_ = 0;
  std::vector<double> common_;  ///< The sum of the tables that are the same in every block.
  std::vector<Term> terms_;     ///< The rest.
};

}  // namespace julesz::graphs
