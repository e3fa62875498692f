// BP, TRW-S (Kolmogorov 2006) and tree-reweighted BP (Wainwright, Jaakkola and Willsky 2005).
#include "graphs/messages.hpp"
#include "graphs/shares.hpp"
#include "graphs/solvers.hpp"

namespace julesz::graphs {
namespace {

constexpr double kTolerance = 1e-8;
constexpr std::int64_t kIterations = 1000;

/// Without loops, one undamped iteration is exact.
double damping_for(const Model& model) { return is_forest(model.variables(), model.factors()) ? 0 : 0.5; }

Messages start_messages(const Job& job, Messages::Rule rule) {
  return {job.model, std::move(rule), [&](int variable, int label) { return job.lean(variable, label); }};
}

void find_marginals(Job& job, std::vector<double> factor_shares) {
  Messages messages = start_messages(job, {job.temperature(), damping_for(job.model), std::move(factor_shares)});
  while (job.search.next_iteration()) {
    if (messages.iterate() <= job.tolerance(kTolerance)) job.search.converge();
  }
  job.marginals = messages.marginals();
  job.search.set_log_z(0 - messages.free_energy() / job.temperature());
}

double sum_of_least_costs(const Model& model) {
  double sum = model.constant();
  for (int variable = 0; variable < model.variables(); ++variable)
    sum += std::ranges::min(model.part(model.unary(), variable));
  for (const Factor& factor : model.factors()) sum += std::ranges::min(factor.costs);
  return sum;
}

void find_labels(Job& job, Messages::Rule rule) {
  // TRW-S's messages may wander on after its bound has stopped.
  constexpr int kPatience = 50;
  const bool has_bound = !rule.variable_shares.empty();
  const double tolerance = job.tolerance(kTolerance);
  Messages messages = start_messages(job, std::move(rule));
  job.search.set_floor(sum_of_least_costs(job.model));
  Labels labels;
  double earlier_bound = -kInfinity;
  while (job.search.next_iteration()) {
    if (messages.iterate() <= tolerance) job.search.converge();
    labels = messages.decode();
    job.offer(labels);
    if (!has_bound) continue;
    const double bound = messages.lower_bound();
    job.search.raise_bound(bound);
    if (job.search.iteration() % kPatience != 0) continue;
    if (bound - std::exchange(earlier_bound, bound) <= tolerance * job.model.unit(0)) job.search.converge();
  }
  offer_a_feasible_labelling(job, labels);
}

}  // namespace

void propagate_beliefs(Job& job) {
  job.search.begin(Method::kBp, kIterations);
  if (job.wants_marginals()) {
    find_marginals(job, {});
  } else {
    find_labels(job, {.damping = damping_for(job.model)});
  }
}

void reweight_trees(Job& job) {
  job.search.begin(Method::kTrws, job.patient_iterations());
  if (job.wants_marginals()) {
    find_marginals(job, edge_appearances(job.model));
  } else {
    find_labels(job, {.variable_shares = chain_shares(job.model)});
  }
}

}  // namespace julesz::graphs
