#include <fmt/format.h>

#include "julesz/errors.hpp"
#include "mrf/solvers.hpp"
#include "mrf/via_graph.hpp"

namespace julesz {

template <class Cost>
GridResult solve_on_device(const Grid<Cost>& grid, Search& search) {
  switch (search.options().method) {
    case Method::kIcm:
      return solve_by_icm(grid, search);
    case Method::kAnneal:
      return solve_by_annealing(grid, search);
    case Method::kGibbs:
      return solve_by_gibbs(grid, search);
    case Method::kMeanField:
      return solve_by_mean_field(grid, search);
    case Method::kBp:
      return solve_by_bp(grid, search);
    case Method::kAuto:
      return solve_automatically(grid, search);
    case Method::kTrws:
      return solve_by_trws(grid, search);
    case Method::kCut:
      return solve_by_cut(grid, search);
    case Method::kExpansion:
      return solve_by_expansion(grid, search);
    case Method::kSwap:
      return solve_by_swaps(grid, search);
    default:
      throw InvalidArgument(
          fmt::format("{} cannot solve a model that is built on the device", name_of(search.options().method)));
  }
}

template <class Cost>
GridSolution solve(Context& context, const GridModel<Cost>& model, const SolveOptions& options) {
  Scheduler& scheduler = context.scheduler();
  Search search(scheduler, options);
  const Grid<Cost> grid(scheduler, model);
  if (needs_graph(options)) return solve_via_graph(scheduler, model, search, options.method);
  if (options.method == Method::kAuto && suits_elimination(grid, options.task)) {
    return solve_via_graph(scheduler, model, search, Method::kExact);
  }
  const GridResult result = solve_on_device(grid, search);
  GridSolution solution{{}, scheduler.download(result.labels), scheduler.download(result.marginals)};
  static_cast<SolveSummary&>(solution) = search.finish();
  return solution;
}

template <class Cost>
double energy_of(Context& context, const GridModel<Cost>& model, std::span<const std::int32_t> labels) {
  const Grid<Cost> grid(context.scheduler(), model);
  if (labels.empty()) throw InvalidArgument("the labelling is empty");
  return grid.energy(grid.first_labels(labels));
}

std::vector<float> posterior_mean(const GridSolution& solution) {
  if (solution.marginals.empty()) throw InvalidArgument("the posterior mean needs marginals");
  const std::size_t labels = solution.marginals.size() / solution.labels.size();
  std::vector<float> means(solution.labels.size());
  for (std::size_t site = 0; site < means.size(); ++site) {
    for (std::size_t label = 1; label < labels; ++label) {
      means[site] += static_cast<float>(label) * solution.marginals[site * labels + label];
    }
  }
  return means;
}

template GridResult solve_on_device(const Grid<std::int32_t>&, Search&);
template GridResult solve_on_device(const Grid<float>&, Search&);
template GridSolution solve(Context&, const GridModel<std::int32_t>&, const SolveOptions&);
template GridSolution solve(Context&, const GridModel<float>&, const SolveOptions&);
template double energy_of(Context&, const GridModel<std::int32_t>&, std::span<const std::int32_t>);
template double energy_of(Context&, const GridModel<float>&, std::span<const std::int32_t>);

}  // namespace julesz
