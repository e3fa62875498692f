// Discrete models on any graph, and their solvers on the CPU.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "julesz/grid_model.hpp"
#include "julesz/inference.hpp"

namespace julesz {

inline constexpr int kMaxGraphVariables = 1 << 26;
inline constexpr int kMaxGraphLabels = 1 << 20;
inline constexpr double kMaxGraphCost = 1e100;

struct Factor {
  std::vector<int> variables;
  /// The negative logarithms of its potentials, with the last variable changing fastest. Infinity forbids.
  std::vector<double> costs;
};

struct ObservedLabel {
  int variable = 0;
  int label = 0;

  bool operator==(const ObservedLabel&) const = default;
};

/// A labelling's energy is the sum of its factors' costs.
struct FactorGraph {
  std::vector<int> labels;  ///< How many each variable has.
  std::vector<Factor> factors;
  std::vector<ObservedLabel> evidence;
};

/// Throws InvalidArgument, naming what is wrong with a count, a scope, a cost or an observation.
void validate(const FactorGraph& graph);

/// Infinite if the labels are forbidden, or go against the evidence. Throws InvalidArgument.
double energy_of(const FactorGraph& graph, std::span<const std::int32_t> labels);

/// The same energy, with site (x, y) as variable y * width + x. Throws InvalidArgument or OutOfMemory.
template <class Cost>
FactorGraph to_factor_graph(const GridModel<Cost>& model);

using GraphSolution = Solution<double>;

/// Runs on the context's host threads, whatever its device.
/// Throws InvalidArgument for a bad model, one that the method cannot solve, or one that proves to forbid every
/// labelling. Also throws OutOfMemory or Cancelled.
GraphSolution solve(Context& context, const FactorGraph& graph, const SolveOptions& options = {});

}  // namespace julesz
