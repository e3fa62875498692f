#include "mrf/via_graph.hpp"

#include <fmt/format.h>

#include "graphs/plaquettes.hpp"
#include "graphs/solvers.hpp"
#include "julesz/errors.hpp"
#include "mrf/grid.hpp"

namespace julesz {
namespace {

constexpr std::int64_t kMostSites = 1 << 21;
constexpr std::int64_t kMostCosts = 1 << 27;
// Up to here it is quick to see whether forbidden labels and absent edges make a wide grid easy.
constexpr std::int64_t kFewCosts = 1 << 20;

template <class Cost>
GridCosts<Cost> host_costs(const GridModel<Cost>& model) {
  const auto data = [](std::span<const Cost> array) { return array.empty() ? nullptr : array.data(); };
  return {
      model.size.width,
      model.size.height,
      model.labels,
      model.unary.data(),
      model.pairwise.data(),
      {data(model.weight_right), data(model.weight_down), data(model.weight_down_right), data(model.weight_down_left)}};
}

/// In all the tables, at most.
template <class Cost>
std::int64_t count_costs(const GridCosts<Cost>& grid) {
  return std::int64_t{grid.sites()} * grid.labels * (1 + (grid.has_diagonals() ? 4 : 2) * grid.labels);
}

template <class Cost>
FactorGraph build_graph(Scheduler& scheduler, const GridCosts<Cost>& grid) {
  constexpr std::int64_t kBytesPerSite = 700;
  scheduler.begin_job(fmt::format("the factor graph of a {}x{} grid", grid.width, grid.height),
                      {.host = count_costs(grid) * std::int64_t{sizeof(double)} + grid.sites() * kBytesPerSite});
  FactorGraph graph{.labels = std::vector<int>(grid.sites(), grid.labels)};
  const auto add = [&](std::vector<int> sites, const Cost* costs, int count, double weight) {
    Factor& factor = graph.factors.emplace_back(Factor{std::move(sites), std::vector<double>(count)});
    std::ranges::transform(std::span(costs, count), factor.costs.begin(),
                           [&](Cost cost) { return weight * as_real<double>(cost); });
  };
  for (int site = 0; site < grid.sites(); ++site) {
    scheduler.workers().throw_if_cancelled();
    add({site}, grid.unary_at(site), grid.labels, 1);
    for (int direction = 0; direction < kDirections; ++direction) {
      const Cost weight = grid.weight(direction, site % grid.width, site / grid.width);
      const int other = site + step_y(direction) * grid.width + step_x(direction);
      if (weight != 0) add({site, other}, grid.pairwise, grid.labels * grid.labels, weight);
    }
  }
  return graph;
}

template <class Cost>
void refuse_if_too_large(const GridCosts<Cost>& grid, Method method) {
  const std::string name = fmt::format("a {}x{} grid with {} labels", grid.width, grid.height, grid.labels);
  if (method == Method::kGbp && grid.labels > graphs::kMaxPlaquetteLabels && std::min(grid.width, grid.height) > 1) {
    throw InvalidArgument(
        fmt::format("gbp takes at most {} labels, not {}; use bp", graphs::kMaxPlaquetteLabels, grid.labels));
  }
  if (method == Method::kExact && count_costs(grid) > kFewCosts &&
      elimination_work({grid.width, grid.height}, grid.labels, grid.has_diagonals()) > graphs::kLargestTable) {
    throw OutOfMemory(fmt::format("not enough memory: exact elimination of {} needs terabytes", name));
  }
  if (grid.sites() > kMostSites || count_costs(grid) > kMostCosts) {
    throw InvalidArgument(fmt::format("{} is too large for {}, which takes 2^21 sites and 2^27 table entries; use bp",
                                      name, method == Method::kTrws ? "marginals by trws" : name_of(method)));
  }
}

/// Along the shorter side first.
std::vector<int> sweep_order(Size size) {
  std::vector<int> order(size.area());
  for (int step = 0; step < std::ssize(order); ++step) {
    order[step] = size.width <= size.height ? step : step % size.height * size.width + step / size.height;
  }
  return order;
}

}  // namespace

double elimination_work(Size size, int labels, bool has_diagonals) {
  const int front = std::min(size.width, size.height);
  return static_cast<double>(size.area()) * std::pow(labels, front + (has_diagonals && front > 1 ? 2 : 1));
}

template <class Cost>
FactorGraph to_factor_graph(const GridModel<Cost>& model) {
  Scheduler scheduler({.device = "cpu"});
  const Grid<Cost> checked(scheduler, model);
  return build_graph(scheduler, host_costs(model));
}

template <class Cost>
GridSolution solve_via_graph(Scheduler& scheduler, const GridModel<Cost>& model, Search& search, Method method) {
  GridCosts<Cost> grid = host_costs(model);
  refuse_if_too_large(grid, method);
  std::vector<std::vector<Cost>> downloads;
  const auto bring_to_host = [&](const Cost*& array, std::int64_t count) {
    if (scheduler.on_gpu(array)) array = downloads.emplace_back(scheduler.download(array, count)).data();
  };
  bring_to_host(grid.unary, std::ssize(model.unary));
  for (int direction = 0; direction < kDirections; ++direction) {
    bring_to_host(grid.weights[direction], grid.edges(direction));
  }
  GraphSolution solution =
      graphs::solve(scheduler, build_graph(scheduler, grid), search, method, sweep_order(model.size));
  return {search.finish(), std::move(solution.labels), {solution.marginals.begin(), solution.marginals.end()}};
}

template FactorGraph to_factor_graph(const GridModel<std::int32_t>&);
template FactorGraph to_factor_graph(const GridModel<float>&);
template GridSolution solve_via_graph(Scheduler&, const GridModel<std::int32_t>&, Search&, Method);
template GridSolution solve_via_graph(Scheduler&, const GridModel<float>&, Search&, Method);

}  // namespace julesz
