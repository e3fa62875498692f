// ICM, annealing and Gibbs sampling, which move one variable at a time.
#include <atomic>

#include "graphs/solvers.hpp"
#include "kernels/random/draws.hpp"

namespace julesz::graphs {
namespace {

// In place of infinity, so that a move from a forbidden labelling breaks as few constraints as it can.
constexpr double kViolation = kMaxGraphCost * 1e50;

class Walker {
 public:
  Walker(const Model& model, Labels labels)
      : model_(model), sweep_(model.sweep(/*whole_tables=*/false)), labels_(std::move(labels)) {}

  [[nodiscard]] const Labels& labels() const { return labels_; }

  /// One sweep of ICM. True if a label changed.
  bool improve() {
    std::atomic<bool> changed = false;
    sweep_.run<std::vector<double>>(Way::kForward, [&](int variable, std::vector<double>& costs) {
      find_costs(variable, costs);
      const std::int32_t best = cheapest(costs);
      // A gain within rounding could be undone by the next move, for ever.
      if (costs[labels_[variable]] - costs[best] <= 1e-13 * std::abs(costs[best])) return;
      labels_[variable] = best;
      changed.store(true, std::memory_order_relaxed);
    });
    return changed;
  }

  /// One sweep of Gibbs sampling. It adds each conditional distribution to `totals`, unless that is null.
  void sample(double temperature, const Search& search, std::vector<double>* totals) {
    const Draws draws{search.options().seed, Purpose::kGraphGibbs, static_cast<std::uint64_t>(search.iteration())};
    sweep_.run<std::vector<double>>(Way::kForward, [&](int variable, std::vector<double>& odds) {
      find_costs(variable, odds);
      to_probabilities(odds, temperature);
      double left = uniform_between(draws.at(variable).words[0], 0, 1);
      for (int label = 0; left > 0 && label < std::ssize(odds); left -= odds[label++]) {
        if (odds[label] > 0) labels_[variable] = label;
      }
      if (totals == nullptr) return;
      const std::span<double> total = model_.part(*totals, variable);
      std::ranges::transform(total, odds, total.begin(), std::plus{});
    });
  }

  /// For each variable that has one, the cost of the cheapest move uphill, in rising order.
  [[nodiscard]] std::vector<double> barriers() const {
    std::vector<double> barriers;
    std::vector<double> costs;
    for (int variable = 0; variable < model_.variables(); ++variable) {
      find_costs(variable, costs);
      lower_to_zero(costs);
      std::erase_if(costs, [&](double rise) { return rise <= 1e-9 * model_.unit(0) || rise > model_.spread(); });
      if (!costs.empty()) barriers.push_back(std::ranges::min(costs));
    }
    std::ranges::sort(barriers);
    return barriers;
  }

 private:
  void find_costs(int variable, std::vector<double>& costs) const {
    const auto unary = model_.part(model_.unary(), variable);
    costs.assign_range(unary);
    for (const Link& link : model_.links(variable)) {
      const Factor& factor = model_.factors()[link.factor];
      std::int64_t entry = entry_of(factor.variables, model_.counts(), labels_) - labels_[variable] * link.stride;
      for (double& cost : costs) cost += std::min(factor.costs[std::exchange(entry, entry + link.stride)], kViolation);
    }
  }

  const Model& model_;
  Sweep sweep_;
  Labels labels_;
};

}  // namespace

Labels descend(const Model& model, Labels labels) {
  constexpr int kMostSweeps = 100;
  Walker walker(model, std::move(labels));
  for (int sweep = 0; sweep < kMostSweeps && walker.improve();) ++sweep;
  return walker.labels();
}

void iterate_conditional_modes(Job& job) {
  job.search.begin(Method::kIcm, 1000);
  Walker walker(job.model, first_labelling(job));
  while (job.search.next_iteration()) {
    if (!walker.improve()) job.search.converge();
    job.offer(walker.labels());
  }
}

void anneal(Job& job, Labels labels) {
  job.search.begin(Method::kAnneal, job.patient_iterations());
  Walker walker(job.model, descend(job.model, std::move(labels)));
  job.offer(walker.labels());
  // From where most variables can leave a local minimum to where few can.
  const std::vector<double> barriers = walker.barriers();
  const double hot = barriers.empty() ? 1 : barriers[barriers.size() * 3 / 4] / 2;
  const double cold = barriers.empty() ? 1 : barriers[barriers.size() / 10] / 8;
  const auto sweeps = static_cast<double>(job.search.iteration_limit());
  while (job.search.next_iteration()) {
    walker.sample(hot * std::pow(cold / hot, static_cast<double>(job.search.iteration()) / sweeps), job.search,
                  nullptr);
    job.offer(walker.labels());
  }
  job.offer(descend(job.model, job.best));
  job.offer(descend(job.model, walker.labels()));
  if (job.search.iteration() == job.search.iteration_limit()) job.search.converge();
}

void sample_gibbs(Job& job) {
  job.search.begin(Method::kGibbs, job.patient_iterations());
  Walker walker(job.model, first_labelling(job));
  if (!job.wants_marginals()) {
    job.offer(walker.labels());
    while (job.search.next_iteration()) {
      walker.sample(job.temperature(), job.search, nullptr);
      job.offer(walker.labels());
    }
    return;
  }

  // The first fifth is burn-in, and the rest is counted in two halves. A run that is cut short uses what it has.
  const std::int64_t burn_in = job.search.iteration_limit() / 5;
  const std::int64_t middle = burn_in + (job.search.iteration_limit() - burn_in) / 2;
  std::vector<double> totals(job.model.unary().size());
  std::vector<double> first_half;
  std::int64_t counted = 0;
  while (job.search.next_iteration()) {
    if (job.search.iteration() == burn_in + 1) {
      std::ranges::fill(totals, 0);
      counted = 0;
    }
    walker.sample(job.temperature(), job.search, &totals);
    ++counted;
    if (job.search.iteration() == middle) first_half = totals;
  }
  const auto early = static_cast<double>(middle - burn_in);
  const auto late = static_cast<double>(job.search.iteration() - middle);
  double disagreement = early > 0 && late > 0 ? 0 : kInfinity;
  for (std::size_t index = 0; index < first_half.size() && late > 0; ++index) {
    disagreement =
        std::max(disagreement, std::abs(first_half[index] / early - (totals[index] - first_half[index]) / late));
  }
  if (disagreement <= job.tolerance(0.05)) job.search.converge();
  for (double& total : totals) total /= static_cast<double>(counted);
  job.marginals = std::move(totals);
}

}  // namespace julesz::graphs
