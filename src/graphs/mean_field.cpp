#include "graphs/solvers.hpp"

namespace julesz::graphs {
namespace {

class MeanField {
 public:
  explicit MeanField(const Job& job)
      : model_(job.model),
        temperature_(job.temperature()),
        sweep_(model_.sweep(/*whole_tables=*/true)),
        beliefs_(model_.unary()),
        changes_(model_.variables()) {
    // Any weight on a forbidden entry costs infinitely much, so such a model starts from one allowed labelling.
    const Labels allowed = model_.forbids() ? first_labelling(job) : Labels{};
    for (int variable = 0; variable < model_.variables(); ++variable) {
      const std::span<double> belief = model_.part(beliefs_, variable);
      for (int label = 0; double& cost : belief) {
        cost += allowed.empty() ? job.lean(variable, label) : label == allowed[variable] ? 0 : kInfinity;
        ++label;
      }
      to_probabilities(belief, temperature_);
    }
  }

  /// Returns the largest change in a probability.
  double iterate() {
    sweep_.run<Scratch>(Way::kForward, [this](int variable, Scratch& scratch) {
      const auto unary = model_.part(model_.unary(), variable);
      scratch.costs.assign_range(unary);
      for (const Link& link : model_.links(variable)) add_expected_costs(link, scratch);
      changes_[variable] = 0;
      if (std::ranges::min(scratch.costs) == kInfinity) return;
      to_probabilities(scratch.costs, temperature_);
      for (int label = 0; double& belief : model_.part(beliefs_, variable)) {
        const double fresh = scratch.costs[label++];
        changes_[variable] = std::max(changes_[variable], std::abs(fresh - std::exchange(belief, fresh)));
      }
    });
    return changes_.empty() ? 0 : std::ranges::max(changes_);
  }

  [[nodiscard]] double free_energy() const {
    double total = model_.constant();
    Scratch scratch;
    for (int variable = 0; variable < model_.variables(); ++variable) {
      const auto unary = model_.part(model_.unary(), variable);
      scratch.costs.assign_range(unary);
      for (const Link& link : model_.links(variable)) {
        if (link.position == 0) add_expected_costs(link, scratch);
      }
      total += free_energy_of(model_.part(beliefs_, variable), scratch.costs, temperature_);
    }
    return total;
  }

  [[nodiscard]] const std::vector<double>& beliefs() const { return beliefs_; }

 private:
  struct Scratch {
    std::vector<double> costs;
    std::vector<double> weights;
  };

  void add_expected_costs(const Link& link, Scratch& scratch) const {
    const Factor& factor = model_.factors()[link.factor];
    const auto term = [&](int position, int label) {
      return position == link.position ? 1 : model_.part(beliefs_, factor.variables[position])[label];
    };
    outer_sum(factor.variables, model_.counts(), 1.0, term, scratch.weights, std::multiplies{});
    for_each_entry(std::ssize(factor.costs), link.stride, static_cast<int>(scratch.costs.size()),
                   [&](std::int64_t entry, int label) {
                     if (scratch.weights[entry] > 0)
                       scratch.costs[label] += scratch.weights[entry] * factor.costs[entry];
                   });
  }

  const Model& model_;
  double temperature_;
  Sweep sweep_;
  std::vector<double> beliefs_;
  std::vector<double> changes_;
};

}  // namespace

void fit_mean_field(Job& job) {
  job.search.begin(Method::kMeanField, 1000);
  MeanField field(job);
  Labels labels;
  while (job.search.next_iteration()) {
    if (field.iterate() <= job.tolerance(1e-8)) job.search.converge();
    if (!job.wants_marginals()) job.offer(labels = job.model.likeliest_labels(field.beliefs()));
  }
  if (const double free_energy = field.free_energy(); free_energy < kInfinity) {
    job.search.set_log_z(0 - free_energy / job.temperature());
  }
  if (job.wants_marginals()) {
    job.marginals = field.beliefs();
  } else {
    offer_a_feasible_labelling(job, labels);
  }
}

}  // namespace julesz::graphs
