// Bucket elimination (Dechter 1999). Costs go up the tree as logarithms, and probabilities come down it, so nothing
// that matters can underflow.
#include <fmt/format.h>

#include "graphs/cluster.hpp"
#include "graphs/solvers.hpp"
#include "runtime/host_memory.hpp"

namespace julesz::graphs {
namespace {

/// Variables are numbered here by the step that eliminates them.
class Buckets {
 public:
  Buckets(Job& job, const EliminationPlan& plan)
      : job_(job),
        model_(job.model),
        plan_(plan),
        tables_(plan.order.size()),
        children_(plan.order.size()),
        store_(static_cast<std::int64_t>(plan.message_entries) + 1) {
    for (const int variable : plan.order) counts_.push_back(model_.counts()[variable]);
    const std::vector<int> steps = ranks_in(plan.order, plan.order.size());
    factors_.reserve(plan.order.size() + model_.factors().size());
    for (int step = 0; const int variable : plan.order) {
      const auto unary = model_.part(model_.unary(), variable);
      factors_.push_back({{step++}, {unary.begin(), unary.end()}});
    }
    for (const Factor& factor : model_.factors()) factors_.push_back(renumbered(factor, steps));
    for (Factor& factor : factors_) tables_[factor.variables[0]].push_back({factor.variables, factor.costs.data()});

    double* next = store_.data();
    for (int step = 0; const std::vector<int>& scope : plan.scopes) {
      messages_.push_back({scope, next});
      next += static_cast<std::int64_t>(count_entries(scope, counts_));
      if (!scope.empty()) {
        tables_[scope[0]].push_back(messages_.back());
        children_[scope[0]].push_back(step);
      }
      ++step;
    }
  }

  /// Returns the soft minimum of the energy.
  double go_up(double temperature) {
    double total = model_.constant();
    for (int step = 0; step < std::ssize(counts_); ++step) {
      cluster(step).eliminate(temperature, messages_[step].entries);
      if (messages_[step].scope.empty()) total += messages_[step].entries[0];
    }
    if (total == kInfinity) model_.refuse_as_impossible();
    return total;
  }

  /// After going up at a temperature of 0.
  [[nodiscard]] Labels decode() const {
    Labels labels(counts_.size());
    std::vector<double> costs;
    for (auto step = static_cast<int>(counts_.size()) - 1; step >= 0; --step) {
      costs.assign(counts_[step], 0);
      for (const TableView& table : tables_[step]) {
        std::int64_t entry = 0;
        for (const int later : table.scope.subspan(1)) entry = entry * counts_[later] + labels[plan_.order[later]];
        const std::int64_t stride = stride_of(step, table.scope, counts_);
        for (int label = 0; label < counts_[step]; ++label) costs[label] += table.entries[label * stride + entry];
      }
      labels[plan_.order[step]] = cheapest(costs);
    }
    return labels;
  }

  /// After going up at the same temperature. Each message is replaced by the distribution of its scope.
  std::vector<double> go_down(double temperature) {
    std::vector<double> marginals(model_.unary().size());
    const HostArray<double> joint(static_cast<std::int64_t>(plan_.largest_cluster) + 1);
    for (auto step = static_cast<int>(counts_.size()) - 1; step >= 0; --step) {
      if (messages_[step].scope.empty()) messages_[step].entries[0] = 1;
      const Cluster here = cluster(step);
      here.distribute(temperature, messages_[step].entries, joint.data());
      here.project(joint.data(), {std::span(&step, 1), model_.part(marginals, plan_.order[step]).data()});
      for (const int child : children_[step]) here.project(joint.data(), messages_[child]);
    }
    return marginals;
  }

 private:
  [[nodiscard]] Factor renumbered(const Factor& factor, std::span<const int> steps) const {
    std::vector<int> as_stored = factor.variables;
    for (int& variable : as_stored) variable = steps[variable];
    Factor sorted{as_stored};
    std::ranges::sort(sorted.variables);
    sorted.costs.reserve(factor.costs.size());
    for (const int entry : entries_in(as_stored, sorted.variables, counts_))
      sorted.costs.push_back(factor.costs[entry]);
    return sorted;
  }

  /// Every job makes two passes.
  Cluster cluster(int step) {
    constexpr double kReports = 256;
    const double share = work_done_ / (2 * plan_.cluster_entries);
    if (share >= next_report_) {
      job_.scheduler.checkpoint(share);
      next_report_ = share + 1 / kReports;
    }
    work_done_ += counts_[step] * count_entries(plan_.scopes[step], counts_);
    return {model_.workers(), counts_, step, plan_.scopes[step], tables_[step]};
  }

  Job& job_;
  const Model& model_;
  const EliminationPlan& plan_;
  std::vector<int> counts_;
  std::vector<Factor> factors_;
  std::vector<std::vector<TableView>> tables_;
  std::vector<std::vector<int>> children_;
  HostArray<double> store_;
  std::vector<TableView> messages_;
  double work_done_ = 0;
  double next_report_ = 0;
};

}  // namespace

void reserve_for_elimination(const Job& job, const std::optional<EliminationPlan>& plan) {
  if (!plan) {
    throw OutOfMemory(fmt::format("not enough memory: exact elimination needs a table of more than {}",
                                  describe_bytes(static_cast<std::int64_t>(kLargestTable) * sizeof(double))));
  }
  const double entries = plan->message_entries + (job.wants_marginals() ? plan->largest_cluster : 0);
  job.model.reserve("exact elimination", entries * sizeof(double) + static_cast<double>(job.model.table_bytes()));
}

void eliminate(Job& job, const EliminationPlan& plan) {
  job.search.begin(Method::kExact, 1);
  job.search.next_iteration();
  Buckets buckets(job, plan);
  job.search.set_log_z(0 - buckets.go_up(job.temperature()) / job.temperature());
  if (job.wants_marginals()) {
    job.marginals = buckets.go_down(job.temperature());
  } else {
    buckets.go_up(0);
    job.offer(buckets.decode());
    job.search.raise_bound(job.search.so_far().energy);
  }
  job.search.converge();
}

}  // namespace julesz::graphs
