// ICM, annealing and Gibbs sampling.
#include <algorithm>
#include <cmath>

#include "mrf/local_model.hpp"
#include "mrf/solvers.hpp"
#include "mrf/temperatures.hpp"

namespace julesz {
namespace {

constexpr int kDefaultSweeps = 1000;

/// How far a run has come: through its iterations, or through its time limit if that is further.
class Progress {
 public:
  explicit Progress(const Search& search) : search_(search) {}

  [[nodiscard]] double share() const {
    const double of_sweeps = static_cast<double>(search_.iteration()) / static_cast<double>(search_.iteration_limit());
    const Seconds limit = search_.options().time_limit;
    return limit.count() > 0 ? std::max(of_sweeps, search_.elapsed() / limit) : of_sweeps;
  }

 private:
  const Search& search_;
};

Draws draws_of(const Search& search) {
  return {search.options().seed, Purpose::kGridLabels, static_cast<std::uint64_t>(search.iteration())};
}

template <class Cost>
GridResult descend(LocalModel<Cost>& model, BestLabels<Cost>& best, Search& search) {
  while (search.next_iteration()) {
    if (!model.descend()) {
      search.converge();
    } else if (best.is_due()) {
      best.offer(model.labels());
    }
  }
  best.offer(model.labels());
  return {std::move(best.labels())};
}

template <class Cost>
GridResult find_best_sample(const Grid<Cost>& grid, Search& search) {
  LocalModel<Cost> model(grid, search.options().start);
  BestLabels<Cost> best(grid, search);
  best.offer(model.labels());
  while (search.next_iteration()) {
    model.sample(search.options().temperature, draws_of(search));
    best.offer(model.labels());
  }
  return {std::move(best.labels())};
}

/// Averages the distributions that labels are drawn from, which is less noisy than counting the labels. It has
/// converged if the two halves of the run after its burn-in agree.
template <class Cost>
GridResult sample_marginals(const Grid<Cost>& grid, Search& search) {
  constexpr double kBurnIn = 0.2;
  constexpr double kDefaultTolerance = 0.05;
  constexpr std::int64_t kMostVotes = 1 << 16;
  const Progress progress(search);
  Scheduler& scheduler = grid.scheduler();
  const SolveOptions& options = search.options();
  const GridCosts<Cost>& costs = grid.costs();
  LocalModel<Cost> model(grid, options.start, {.per_cell_label = 8, .per_site = 4 * costs.labels});
  const std::int64_t count = model.costs().planes.cells() * costs.labels;
  const Buffer<std::int32_t> tallies[2] = {scheduler.allocate_zeroed<std::int32_t>(count),
                                           scheduler.allocate_zeroed<std::int32_t>(count)};
  const auto votes = static_cast<int>(std::clamp<std::int64_t>(INT32_MAX / search.iteration_limit(), 1, kMostVotes));

  std::int64_t cast[2] = {};
  const auto sweep = [&](double share) {
    if (share <= kBurnIn) return model.sample(options.temperature, draws_of(search));
    const int half = share > (1 + kBurnIn) / 2 ? 1 : 0;
    model.sample(options.temperature, draws_of(search), tallies[half].data(), votes);
    cast[half] += votes;
  };
  while (cast[0] + cast[1] + votes <= INT32_MAX && search.next_iteration()) sweep(progress.share());
  if (cast[0] + cast[1] == 0) sweep(1);

  const auto disagree = scheduler.allocate_zeroed<std::int32_t>(1);
  const auto per_vote = [](std::int64_t total) { return 1.0 / static_cast<double>(std::max<std::int64_t>(total, 1)); };
  model.convert(JoinTallies{tallies[0].data(), tallies[1].data(), per_vote(cast[0]), per_vote(cast[1]),
                            options.tolerance > 0 ? options.tolerance : kDefaultTolerance, disagree.data()});
  if (scheduler.download(disagree)[0] == 0 && std::isfinite(grid.energy(model.labels()))) search.converge();

  GridResult result{scheduler.allocate<std::int32_t>(costs.sites()),
                    scheduler.allocate<float>(std::int64_t{costs.sites()} * costs.labels)};
  model.convert(UnpackShares<std::int32_t>{tallies[1].data(), per_vote(cast[0] + cast[1]), result.labels.data(),
                                           result.marginals.data()});
  search.offer(grid.energy(result.labels));
  return result;
}

}  // namespace

template <class Cost>
GridResult solve_by_icm(const Grid<Cost>& grid, Search& search) {
  search.begin(Method::kIcm, kDefaultSweeps);
  LocalModel<Cost> model(grid, search.options().start);
  BestLabels<Cost> best(grid, search);
  return descend(model, best, search);
}

template <class Cost>
GridResult solve_by_annealing(const Grid<Cost>& grid, Search& search) {
  constexpr double kCoolingShare = 0.9;
  search.begin(Method::kAnneal, kDefaultSweeps);
  const Progress progress(search);
  LocalModel<Cost> model(grid, search.options().start);
  const Cooling cooling = plan_cooling(grid);
  BestLabels<Cost> best(grid, search);
  best.offer(model.labels());
  // However few the sweeps, ICM gets the last.
  while (progress.share() < kCoolingShare && search.iteration() + 1 < search.iteration_limit() &&
         search.next_iteration()) {
    model.sample(cooling.temperature(std::min(progress.share() / kCoolingShare, 1.0)), draws_of(search));
    if (best.is_due()) best.offer(model.labels());
  }
  best.offer(model.labels());
  model.set_labels(best.labels());
  return descend(model, best, search);
}

template <class Cost>
GridResult solve_by_gibbs(const Grid<Cost>& grid, Search& search) {
  search.begin(Method::kGibbs, kDefaultSweeps);
  return search.options().task == Task::kMap ? find_best_sample(grid, search) : sample_marginals(grid, search);
}

template GridResult solve_by_icm(const Grid<std::int32_t>&, Search&);
template GridResult solve_by_icm(const Grid<float>&, Search&);
template GridResult solve_by_annealing(const Grid<std::int32_t>&, Search&);
template GridResult solve_by_annealing(const Grid<float>&, Search&);
template GridResult solve_by_gibbs(const Grid<std::int32_t>&, Search&);
template GridResult solve_by_gibbs(const Grid<float>&, Search&);

}  // namespace julesz
