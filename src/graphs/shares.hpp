// How the tree-reweighted methods divide a pairwise model among trees.
#pragma once

#include <vector>

#include "graphs/model.hpp"

namespace julesz::graphs {

/// How often each edge is in a spanning forest, when each forest prefers the edges that those before it used least.
std::vector<double> edge_appearances(const Model& model);

/// For each variable, 1 over the number of monotonic chains through it.
std::vector<double> chain_shares(const Model& model);

}  // namespace julesz::graphs
