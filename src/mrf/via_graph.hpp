// The methods that solve a grid as a factor graph, on the host and in doubles.
#pragma once

#include "inference/search.hpp"
#include "julesz/grid_model.hpp"

namespace julesz {

inline bool needs_graph(const SolveOptions& options) {
  return options.method == Method::kExact || options.method == Method::kGbp ||
         (options.method == Method::kTrws && options.task == Task::kMarginals);
}

/// A bound on the table entries that exact elimination visits, which may be infinite. Each takes a few nanoseconds and
/// at most 8 bytes, and each site a few microseconds.
double elimination_work(Size size, int labels, bool has_diagonals);

/// For a model that a `Grid` has checked. It begins a new job, and finishes the search, which has had no offer.
/// Throws InvalidArgument or OutOfMemory, quickly, if the grid is too large.
template <class Cost>
GridSolution solve_via_graph(Scheduler& scheduler, const GridModel<Cost>& model, Search& search, Method method);

}  // namespace julesz
