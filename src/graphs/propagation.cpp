// BP, TRW-S (Kolmogorov 2006) and tree-reweighted BP (Wainwright, Jaakkola and Willsky 2005).
#include "graphs/messages.hpp"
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

/// How often each edge is in a spanning forest, when each forest prefers the edges that those before it used least.
std::vector<double> edge_appearances(const Model& model) {
  constexpr int kFewestForests = 16;
  std::vector<double> uses(model.factors().size());
  std::vector<int> edges(uses.size());
  std::iota(edges.begin(), edges.end(), 0);
  std::vector<int> taken;
  std::vector<int> left;
  int forests = 0;
  for (; forests < kFewestForests || (!edges.empty() && uses[edges[0]] == 0); ++forests) {
    model.workers().throw_if_cancelled();
    DisjointSets trees(model.variables());
    taken.clear();
    left.clear();
    for (const int edge : edges) {
      const std::vector<int>& ends = model.factors()[edge].variables;
      (trees.join(ends[0], ends[1]) ? taken : left).push_back(edge);
    }
    for (const int edge : taken) ++uses[edge];
    std::ranges::merge(left, taken, edges.begin(), [&](int first, int second) { return uses[first] < uses[second]; });
  }
  for (double& share : uses) share /= forests;
  return uses;
}

std::vector<double> chain_shares(const Model& model) {
  std::vector<double> shares(model.variables());
  for (int variable = 0; double& share : shares) {
    const std::span<const Link> links = model.links(variable++);
    const auto later = std::ranges::count(links, 0, &Link::position);
    share = 1 / static_cast<double>(std::max({later, std::ssize(links) - later, std::ptrdiff_t{1}}));
  }
  return shares;
}

void find_marginals(Job& job, std::vector<double> factor_shares) {
  Messages messages = start_messages(job, {job.temperature(), damping_for(job.model), std::move(factor_shares)});
  while (job.search.next_iteration()) {
    if (messages.iterate() <= job.tolerance(kTolerance)) job.search.converge();
  }
  job.marginals = messages.marginals();
  job.search.set_log_z(0 - messages.free_energy() / job.temperature());
}

void find_labels(Job& job, Messages::Rule rule) {
  // TRW-S's messages may wander on after its bound has stopped.
  constexpr int kPatience = 50;
  const bool has_bound = !rule.variable_shares.empty();
  const double tolerance = job.tolerance(kTolerance);
  Messages messages = start_messages(job, std::move(rule));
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
  job.search.begin(Method::kTrws, kIterations);
  if (job.wants_marginals()) {
    find_marginals(job, edge_appearances(job.model));
  } else {
    find_labels(job, {.variable_shares = chain_shares(job.model)});
  }
}

}  // namespace julesz::graphs
