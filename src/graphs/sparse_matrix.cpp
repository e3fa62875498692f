#include "graphs/sparse_matrix.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "julesz/errors.hpp"

namespace julesz::graphs {
namespace {

SparseMatrix zeros_at(Neighbours columns) {
  SparseMatrix matrix{std::vector<double>(columns.size()), std::move(columns), {0}};
  for (const std::vector<int>& row : matrix.columns) matrix.starts.push_back(matrix.starts.back() + std::ssize(row));
  matrix.values.resize(matrix.starts.back());
  return matrix;
}

Neighbours pattern_of(int size, std::span<const MatrixEntry> entries) {
  Neighbours columns(size);
  for (const auto [row, column, value] : entries) {
    if (std::min(row, column) < 0 || std::max(row, column) >= size) {
      throw InvalidArgument(fmt::format("A has an entry at ({}, {}), but b has {} values", row, column, size));
    }
    if (!(std::abs(value) <= kMaxGraphCost)) {
      throw InvalidArgument(
          fmt::format("A holds {} at ({}, {}); entries lie within {:g} of 0", value, row, column, kMaxGraphCost));
    }
    if (row == column || value == 0) continue;
    columns[row].push_back(column);
    columns[column].push_back(row);
  }
  for (std::vector<int>& row : columns) sort_uniquely(row);
  return columns;
}

}  // namespace

SparseMatrix SparseMatrix::from_entries(int size, std::span<const MatrixEntry> entries) {
  // Repeats that are added in another order round differently.
  constexpr double kRounding = 1e-12;
  SparseMatrix matrix = zeros_at(pattern_of(size, entries));
  for (const auto [row, column, value] : entries) {
    if (value != 0) (row == column ? matrix.diagonal[row] : matrix.values[matrix.find(row, column)]) += value;
  }
  for (int row = 0; row < size; ++row) {
    if (matrix.diagonal[row] <= 0) {
      throw InvalidArgument(
          fmt::format("A needs a positive diagonal, but has {} at ({}, {})", matrix.diagonal[row], row, row));
    }
    for (std::int64_t entry = matrix.starts[row]; const int column : matrix.columns[row]) {
      const double value = matrix.values[entry++];
      const double mirrored = matrix.values[matrix.find(column, row)];
      if (std::abs(value - mirrored) <= kRounding * std::max(std::abs(value), matrix.diagonal[row])) continue;
      throw InvalidArgument(fmt::format("A must be symmetric, but has {} at ({}, {}) and {} at ({}, {})", value, row,
                                        column, mirrored, column, row));
    }
  }
  return matrix;
}

SparseMatrix SparseMatrix::permuted(std::span<const int> order) const {
  SparseMatrix matrix = zeros_at(renumber(columns, order));
  double* value = matrix.values.data();
  for (std::size_t row = 0; row < order.size(); ++row) {
    matrix.diagonal[row] = diagonal[order[row]];
    for (const int column : matrix.columns[row]) *value++ = values[find(order[row], order[column])];
  }
  return matrix;
}

std::int64_t SparseMatrix::find(int row, int column) const {
  return starts[row] + (std::ranges::lower_bound(columns[row], column) - columns[row].begin());
}

}  // namespace julesz::graphs
