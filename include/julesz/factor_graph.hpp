// Discrete models on any graph, and their solvers on the CPU.
#pragma once

#include <cstdint>
#include <vector>

#include "julesz/inference.hpp"

namespace julesz {

struct Factor {
  std::vector<int> variables;
  /// The negative logarithms of its potentials, with the last variable changing fastest. Infinity forbids.
  std::vector<double> costs;
};

struct Observation {
  int variable = 0;
  int label = 0;

  bool operator==(const Observation&) const = default;
};

/// A labelling's energy is the sum of its factors' costs.
struct FactorGraph {
  std::vector<int> labels;  ///< How many each variable has.
  std::vector<Factor> factors;
  std::vector<Observation> evidence;
};

using GraphSolution = Solution<double>;

/// Runs on the context's host threads, whatever its device.
/// Throws InvalidArgument for a bad model, or one that the method cannot solve; OutOfMemory; or Cancelled.
GraphSolution solve(Context& context, const FactorGraph& graph, const SolveOptions& options = {});

}  // namespace julesz
