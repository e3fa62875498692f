#pragma once

#include <optional>

#include "graphs/model.hpp"

namespace julesz::graphs {

/// No table of more entries is ever planned.
inline constexpr double kLargestTable = 0x1p40;

struct EliminationPlan {
  std::vector<int> order;
  /// For each step, the later steps whose variables its message depends on, in rising order.
  std::vector<std::vector<int>> scopes;
  double message_entries = 0;
  double cluster_entries = 0;  ///< A cluster is a message's variables and the one eliminated. This is the work.
  double largest_cluster = 0;
};

/// The plan with the least work among some sweeps and randomised min-fill orders, or none if each needs a table beyond
/// kLargestTable. It searches for longer when there is more to gain. `hint`, if not empty, is one more order to try.
std::optional<EliminationPlan> plan_elimination(const Model& model, std::span<const int> hint);

}  // namespace julesz::graphs
