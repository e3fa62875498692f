// Which solver suits a grid.
#include <algorithm>
#include <cmath>

#include "mrf/cutter.hpp"
#include "mrf/solvers.hpp"
#include "mrf/via_graph.hpp"

namespace julesz {
namespace {

template <class Cost>
Method best_descent(const Grid<Cost>& grid) {
  return all_labels_attract(grid) && flow_units(grid) ? Method::kExpansion : Method::kAnneal;
}

/// Goes on from `result` by another method, and keeps the better.
template <class Cost>
void descend_further(const Grid<Cost>& grid, Search& search, Method method, GridResult& result) {
  constexpr int kCycles = 2;
  const std::vector<std::int32_t> start = grid.scheduler().download(result.labels);
  SolveOptions options = search.options();
  options.method = method;
  options.iterations = options.method == Method::kExpansion ? kCycles : 0;
  // A forbidden labelling is a worse start than none.
  if (std::isfinite(search.so_far().energy)) options.start = start;
  if (options.time_limit.count() > 0)
    options.time_limit = std::max(options.time_limit - search.elapsed(), Seconds(1e-9));
  Search further(grid.scheduler(), options, {search.progress(), 1});
  GridResult better = solve_on_device(grid, further);
  if (search.offer(further.so_far().energy)) result = std::move(better);
}

}  // namespace

template <class Cost>
bool suits_elimination(const Grid<Cost>& grid, Task task) {
  constexpr double kWorkForASite = 1000;
  const GridCosts<Cost>& costs = grid.costs();
  const double work = elimination_work({costs.width, costs.height}, costs.labels, costs.has_diagonals());
  if (task == Task::kMap && can_cut(grid)) return false;
  // TRW-S comes near the best labels quickly, but BP can be far from the marginals. On a strip, both waste most lanes.
  const bool is_worth_more = task == Task::kMarginals || std::min(costs.width, costs.height) <= 2;
  return work + kWorkForASite * costs.sites() <= (is_worth_more ? 0x1p27 : 0x1p24);
}

template <class Cost>
GridResult solve_automatically(const Grid<Cost>& grid, Search& search) {
  const SolveOptions& options = search.options();
  const bool has_diagonals = grid.costs().has_diagonals();
  if (options.task == Task::kMarginals) return has_diagonals ? solve_by_gibbs(grid, search) : solve_by_bp(grid, search);
  if (can_cut(grid)) return solve_by_cut(grid, search);
  const Method descent = best_descent(grid);
  if (has_diagonals && descent == Method::kAnneal) return solve_by_annealing(grid, search);
  GridResult result = has_diagonals ? solve_by_expansion(grid, search) : solve_by_trws(grid, search);
  const auto may_go_on = [&] { return options.iterations == 0 && !search.out_of_time(); };
  // Where TRW-S's bound is loose, so are the labels that it decodes.
  if (!has_diagonals && !search.gap_is_closed() && may_go_on()) descend_further(grid, search, descent, result);
  // Moves cannot always leave a forbidden labelling.
  if (descent == Method::kExpansion && std::isinf(search.so_far().energy) && may_go_on()) {
    descend_further(grid, search, Method::kAnneal, result);
  }
  return result;
}

template bool suits_elimination(const Grid<std::int32_t>&, Task);
template bool suits_elimination(const Grid<float>&, Task);
template GridResult solve_automatically(const Grid<std::int32_t>&, Search&);
template GridResult solve_automatically(const Grid<float>&, Search&);

}  // namespace julesz
