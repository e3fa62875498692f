// Belief propagation for p(x) proportional to exp(-x'Ax / 2 + b'x), on the CPU.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "julesz/context.hpp"

namespace julesz {

struct MatrixEntry {
  int row = 0;
  int column = 0;
  double value = 0;
};

struct GaussianModel {
  /// Symmetric with a positive diagonal, and with both triangles given. Entries come in any order, and repeats add.
  std::span<const MatrixEntry> a;
  std::span<const double> b;
};

struct GaussianOptions {
  std::int64_t iterations = 10'000;  ///< The most.
  /// A run has converged when its residual, and the relative change in every variance, are at most this.
  double tolerance = 1e-9;
};

struct GaussianSolution {
  std::vector<double> means;      ///< Once converged, they solve Ax = b.
  std::vector<double> variances;  ///< Exact on trees. With loops they are too small if no coupling in A is positive.
  double residual = 0;            ///< The largest |Ax - b| over the largest |b|.
  bool converged = false;
  std::int64_t iterations = 0;
  Seconds elapsed{};
};

/// Converges if A is diagonally dominant, or is positive definite and has no loops. Runs on the context's host threads.
/// Throws InvalidArgument for a bad model or one whose messages break down; OutOfMemory; or Cancelled.
GaussianSolution solve(Context& context, const GaussianModel& model, const GaussianOptions& options = {});

}  // namespace julesz
