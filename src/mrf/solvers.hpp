// The solvers of a grid model. Each calls `search.begin`, and offers the search the energy of the labels it returns.
#pragma once

#include "inference/search.hpp"
#include "mrf/grid.hpp"

namespace julesz {

/// What a solver leaves on the device.
struct GridResult {
  LabelBuffer labels;
  Buffer<float> marginals;  ///< height x width x labels, if the task asks for them.
};

/// Runs the method that the search's options name.
template <class Cost>
GridResult solve_on_device(const Grid<Cost>& grid, Search& search);

/// `Method::kAuto` is exact elimination where that suits, and otherwise the best solver on the device.
template <class Cost>
bool suits_elimination(const Grid<Cost>& grid, Task task);
template <class Cost>
GridResult solve_automatically(const Grid<Cost>& grid, Search& search);

/// Min-sum or sum-product, as the task asks.
template <class Cost>
GridResult solve_by_bp(const Grid<Cost>& grid, Search& search);
template <class Cost>
GridResult solve_by_trws(const Grid<Cost>& grid, Search& search);

/// Whether every edge's costs are submodular on each pair of labels.
template <class Cost>
bool all_labels_attract(const Grid<Cost>& grid);
/// Whether `solve_by_cut` accepts the grid. It reads nothing from the device.
template <class Cost>
bool can_cut(const Grid<Cost>& grid);
template <class Cost>
GridResult solve_by_cut(const Grid<Cost>& grid, Search& search);
template <class Cost>
GridResult solve_by_expansion(const Grid<Cost>& grid, Search& search);
template <class Cost>
GridResult solve_by_swaps(const Grid<Cost>& grid, Search& search);

template <class Cost>
GridResult solve_by_icm(const Grid<Cost>& grid, Search& search);
template <class Cost>
GridResult solve_by_annealing(const Grid<Cost>& grid, Search& search);
template <class Cost>
GridResult solve_by_gibbs(const Grid<Cost>& grid, Search& search);
template <class Cost>
GridResult solve_by_mean_field(const Grid<Cost>& grid, Search& search);

}  // namespace julesz
