// The CPU's maximum flow: incremental breadth-first search with excesses, after Goldberg, Hed, Kaplan, Kohli, Tarjan
// and Werneck (2015).
#pragma once

#include <array>
#include <vector>

#include "kernels/cut/network.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// The sites from `begin` to `end`, without the arcs that leave them.
struct SiteStrip {
  int begin;
  int end;
};

/// The arc that leads to a site's parent, or one of these.
enum class ParentArc : std::uint8_t { kNone = 8, kLost };

/// The sources, and then the sinks, that have an open arc to a site of another kind.
using Frontiers = std::array<std::vector<int>, 2>;

/// Finds the greatest flow within a strip, whose levels start as the signs of the excesses, with no parents.
template <class Flow>
void grow_forests(const Workers& workers, const FlowNetwork<Flow>& network, ParentArc* parents, SiteStrip strip,
                  Frontiers frontiers);

}  // namespace julesz
