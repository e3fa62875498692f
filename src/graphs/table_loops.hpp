// The inner loops of variable elimination. Every instruction set gives the same bits.
#pragma once

#include "runtime/workers.hpp"

namespace julesz::graphs {

/// The costs of a block of table entries, in a row for each label of the variable that is being eliminated.
struct Rows {
  static constexpr int kAlignment = 8;

  static int pitch_for(int columns) { return (columns + kAlignment - 1) / kAlignment * kAlignment; }

  double* costs;
  int labels;
  int pitch;  ///< A multiple of kAlignment.
};

struct TableLoops {
  /// sums[i] = from[i] + term.
  void (*shift)(const double* from, double term, int count, double* sums);
  /// sums[i] += terms[i], or terms[offsets[i]] unless `offsets` is null.
  void (*add)(const double* terms, const int* offsets, int count, double* sums);
  /// Replaces the first row by each column's `soft_min`.
  void (*soft_min)(Rows rows, double temperature);
  /// Replaces each column by its Gibbs distribution times its total. A column of infinities becomes zeros.
  void (*distribute)(Rows rows, double temperature, const double* totals);
};

TableLoops table_loops(const Workers& workers);

}  // namespace julesz::graphs
