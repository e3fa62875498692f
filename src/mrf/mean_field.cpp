#include <algorithm>
#include <cmath>
#include <numeric>

#include "mrf/local_model.hpp"
#include "mrf/pair_shape.hpp"
#include "mrf/solvers.hpp"

namespace julesz {
namespace {

constexpr int kDefaultMeanFieldSweeps = 500;
constexpr double kDefaultTolerance = 1e-4;
// Times any belief that is not zero, it rules a label out; and times zero it is zero.
constexpr float kForbiddenPair = 1e38F;

/// The free energy is finite only if no forbidden pair has any belief, and updates keep it so. Returns whether it is.
template <class Cost>
bool believe_allowed_labels(const Grid<Cost>& grid, LocalModel<Cost>& model, const Search& search, float* beliefs) {
  constexpr int kMostSweeps = 100;
  // Sampling wanders out of conflicts in which ICM would stay.
  for (int sweep = 0; sweep < kMostSweeps && !search.out_of_time(); ++sweep) {
    if (std::isfinite(grid.energy(model.labels()))) break;
    model.sample(search.options().temperature, {search.options().seed, Purpose::kGridLabels, 1ULL * sweep});
  }
  const LabelBuffer labels = model.labels();
  model.convert(BelieveLabels{labels.data(), beliefs});
  return std::isfinite(grid.energy(labels));
}

template <class Cost>
double free_energy(const Grid<Cost>& grid, const LocalModel<Cost>& model, MeanField field) {
  Scheduler& scheduler = grid.scheduler();
  const auto of_cells = scheduler.allocate<float>(field.costs.planes.cells());
  const auto of_sites = scheduler.allocate<double>(grid.costs().sites());
  field.free_energies = of_cells.data();
  model.sweep(field);
  model.convert(UnpackFreeEnergies<Cost>{grid.costs(), of_cells.data(), of_sites.data()});
  constexpr std::int64_t kSitesAtOnce = 1 << 20;
  double sum = grid.least_pair() == 0 ? 0 : grid.least_pair() * grid.total_weight();
  for (std::int64_t first = 0; first < of_sites.size(); first += kSitesAtOnce) {
    const auto parts = scheduler.download(of_sites.data() + first, std::min(of_sites.size() - first, kSitesAtOnce));
    sum = std::accumulate(parts.begin(), parts.end(), sum);
  }
  return sum;
}

}  // namespace

template <class Cost>
GridResult solve_by_mean_field(const Grid<Cost>& grid, Search& search) {
  search.begin(Method::kMeanField, kDefaultMeanFieldSweeps);
  Scheduler& scheduler = grid.scheduler();
  const SolveOptions& options = search.options();
  const int labels = grid.costs().labels;
  const int sites = grid.costs().sites();
  const int marginals_each = options.task == Task::kMarginals ? labels : 0;
  LocalModel<Cost> model(grid, options.start, {.per_cell_label = 4, .per_site = 4 * marginals_each + 16});

  const auto beliefs = scheduler.allocate_zeroed<float>(model.costs().planes.cells() * labels);
  MeanField field{.costs = model.costs(),
                  .reach = find_reach(grid.pairwise(), labels),
                  .far_cost = std::min(static_cast<float>(grid.pair_above_least(labels - 1)), kForbiddenPair),
                  .temperature = static_cast<float>(options.temperature),
                  .tolerance = static_cast<float>(options.tolerance > 0 ? options.tolerance : kDefaultTolerance),
                  .beliefs = beliefs.data()};
  const Buffer<float> tables = model.place_tables(kForbiddenPair, field.costs);
  // Otherwise the beliefs start as zeros, so that the first colour heeds only its unary costs.
  const bool allowed = !grid.pairwise_range().forbids || believe_allowed_labels(grid, model, search, beliefs.data());

  Buffer<float> marginals = scheduler.allocate<float>(std::int64_t{sites} * marginals_each);
  BestLabels<Cost> best(grid, search);
  const auto decode = [&] {
    LabelBuffer likeliest = scheduler.allocate<std::int32_t>(sites);
    model.convert(
        UnpackShares<float>{beliefs.data(), 1, likeliest.data(), marginals_each > 0 ? marginals.data() : nullptr});
    best.offer(std::move(likeliest));
  };
  while (search.next_iteration()) {
    if (!model.sweep_changes(field)) {
      search.converge();
    } else if (options.task == Task::kMap && best.is_due()) {
      decode();
    }
  }
  decode();
  search.set_log_z(allowed ? -free_energy(grid, model, field) / options.temperature : -HUGE_VAL);
  return {std::move(best.labels()), std::move(marginals)};
}

template GridResult solve_by_mean_field(const Grid<std::int32_t>&, Search&);
template GridResult solve_by_mean_field(const Grid<float>&, Search&);

}  // namespace julesz
