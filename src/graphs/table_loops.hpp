// The inner loops of elimination and message passing. Every instruction set gives the same bits.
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

/// A message along an edge. Each array must have room for Rows::kAlignment items beyond its end.
struct EdgeMessage {
  /// Terms that underflowed are negligible beside a sum this large.
  static constexpr double kSmallestSum = 1e-280;

  const double* table;  ///< A row for each label of the source.
  double* source;       ///< The cost of each of its labels. They are overwritten.
  int source_labels;
  double* target;
  int target_labels;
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
  /// Sends the least of the source's cost and the table's, for each target label.
  void (*min_sum)(const EdgeMessage& message);
  /// The same with a soft minimum, up to a constant, from a table of probabilities. False if a sum nearly underflows.
  bool (*sum_product)(const EdgeMessage& message, double temperature);
};

TableLoops table_loops(const Workers& workers);

}  // namespace julesz::graphs
