#pragma once

#include <span>
#include <vector>

#include "graphs/neighbours.hpp"
#include "julesz/gaussian_bp.hpp"

namespace julesz::graphs {

/// A symmetric matrix. Row i's entries off the diagonal are numbered from starts[i], in the order of columns[i].
struct SparseMatrix {
  std::vector<double> diagonal;
  Neighbours columns;
  std::vector<std::int64_t> starts;
  std::vector<double> values;

  /// Throws InvalidArgument unless the entries are in range, finite and symmetric, with a positive diagonal.
  static SparseMatrix from_entries(int size, std::span<const MatrixEntry> entries);

  /// With row order[i] as row i, and likewise the columns.
  [[nodiscard]] SparseMatrix permuted(std::span<const int> order) const;
  /// The number of an entry that is present.
  [[nodiscard]] std::int64_t find(int row, int column) const;
};

}  // namespace julesz::graphs
