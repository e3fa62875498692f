#include <fmt/format.h>

#include "graphs/plaquettes.hpp"
#include "graphs/solvers.hpp"
#include "julesz/errors.hpp"

namespace julesz {
namespace graphs {
namespace {

std::optional<EliminationPlan> plan_for(const Model& model, std::span<const int> hint, std::size_t graph_variables) {
  const std::vector<int> numbers = ranks_in(model.sources(), graph_variables);
  std::vector<int> order;
  for (const int source : hint) {
    if (numbers[source] >= 0) order.push_back(numbers[source]);
  }
  return plan_elimination(model, order);
}

/// Elimination has no answer until it ends, so under a time limit it must be expected to finish.
bool can_eliminate(const Job& job, const std::optional<EliminationPlan>& plan) {
  constexpr double kEntriesPerSecond = 1e8;
  const double limit = job.search.options().time_limit.count();
  if (plan && limit > 0 && plan->cluster_entries > limit * kEntriesPerSecond) return false;
  try {
    reserve_for_elimination(job, plan);
    return true;
  } catch (const OutOfMemory&) {
    return false;
  }
}

void approximate_marginals(Job& job) {
  propagate_beliefs(job);
  if (job.search.so_far().converged || job.search.out_of_time() || !job.model.is_pairwise() ||
      std::ranges::max(job.model.counts()) > kMaxPlaquetteLabels) {
    return;
  }
  try {
    propagate_on_plaquettes(job);
  } catch (const OutOfMemory&) {
    // BP's answer stands, and says that it has not converged.
  }
}

void approximate_map(Job& job) {
  const auto goes_on = [&] {
    job.offer(descend(job.model, job.best));
    return job.search.so_far().gap().value_or(kInfinity) > job.search.options().gap && !job.search.out_of_time();
  };
  if (job.model.is_pairwise()) {
    reweight_trees(job);
    if (!goes_on()) return;
  }
  propagate_beliefs(job);
  if (goes_on()) anneal(job, job.best);
}

void run_method(Job& job, Method method, const std::function<std::optional<EliminationPlan>()>& make_plan) {
  if ((method == Method::kTrws || method == Method::kGbp) && !job.model.is_pairwise()) {
    throw InvalidArgument(fmt::format("{} needs factors of at most two variables; use bp", name_of(method)));
  }
  switch (method) {
    case Method::kAuto: {
      const std::optional<EliminationPlan> plan = make_plan();
      if (can_eliminate(job, plan)) return eliminate(job, *plan);
      return job.wants_marginals() ? approximate_marginals(job) : approximate_map(job);
    }
    case Method::kExact: {
      const std::optional<EliminationPlan> plan = make_plan();
      reserve_for_elimination(job, plan);
      return eliminate(job, *plan);
    }
    case Method::kIcm:
      return iterate_conditional_modes(job);
    case Method::kAnneal:
      return anneal(job, first_labelling(job));
    case Method::kGibbs:
      return sample_gibbs(job);
    case Method::kMeanField:
      return fit_mean_field(job);
    case Method::kBp:
      return propagate_beliefs(job);
    case Method::kGbp:
      return propagate_on_plaquettes(job);
    case Method::kTrws:
      return reweight_trees(job);
    default:
      throw InvalidArgument(
          fmt::format("{} needs a grid model; for a factor graph use trws, bp, anneal or exact", name_of(method)));
  }
}

}  // namespace

GraphSolution solve(Scheduler& scheduler, const FactorGraph& graph, Search& search, Method method,
                    std::span<const int> hint) {
  const Model model(scheduler, graph);
  Job job{scheduler, model, search};
  if (const std::span<const std::int32_t> start = search.options().start; !start.empty()) {
    validate_labelling(graph, start);
    job.start = model.labels_from_graph(start);
  }
  run_method(job, method, [&] { return plan_for(model, hint, graph.labels.size()); });

  GraphSolution solution;
  if (job.wants_marginals()) {
    solution.marginals = model.marginals_for_graph(job.marginals);
    job.offer(model.likeliest_labels(std::move(job.marginals)));
    // Messages can settle on a model that forbids everything, which a search may be able to show.
    if (search.so_far().method != Method::kExact) make_feasible(model, job.best);
  }
  solution.labels = model.labels_for_graph(job.best);
  return solution;
}

}  // namespace graphs

GraphSolution solve(Context& context, const FactorGraph& graph, const SolveOptions& options) {
  Search search(context.scheduler(), options);
  GraphSolution solution = graphs::solve(context.scheduler(), graph, search, options.method);
  static_cast<SolveSummary&>(solution) = search.finish();
  return solution;
}

}  // namespace julesz
