#include "graphs/model.hpp"

#include <fmt/format.h>

#include "graphs/domains.hpp"
#include "julesz/errors.hpp"

namespace julesz::graphs {
namespace {

/// The model, and the arrays by variable, label and link that any solver keeps.
std::int64_t bytes_for(const FactorGraph& graph) {
  constexpr std::int64_t kPerVariable = 400;
  constexpr std::int64_t kPerLabel = 48;
  constexpr std::int64_t kPerLink = 160;
  std::int64_t bytes = 0;
  for (const int labels : graph.labels) bytes += kPerVariable + kPerLabel * labels;
  for (const Factor& factor : graph.factors) {
    bytes += std::ssize(factor.costs) * std::int64_t{sizeof(double)} + std::ssize(factor.variables) * kPerLink;
  }
  return bytes;
}

}  // namespace

Model::Model(Scheduler& scheduler, const FactorGraph& graph) : scheduler_(scheduler), graph_(graph) {
  validate(graph);
  bytes_ = bytes_for(graph);
  scheduler.begin_job(fmt::format("a factor graph of {} variables", graph.labels.size()), {.host = bytes_});
  keep_possible_labels();
  number_variables();
  restrict_factors();
  if (constant_ == kInfinity) refuse_as_impossible();
  survey();
}

void Model::keep_possible_labels() {
  Domains domains(workers(), graph_.labels, graph_.factors);
  for (const auto [variable, label] : graph_.evidence) domains.fix(variable, label);
  if (!domains.propagate()) refuse_as_impossible();
  kept_.resize(graph_.labels.size());
  for (int variable = 0; variable < std::ssize(kept_); ++variable) {
    kept_[variable].reserve(domains.size(variable));
    for (int label = 0; label < graph_.labels[variable]; ++label) {
      if (domains.allows(variable, label)) kept_[variable].push_back(label);
    }
  }
}

void Model::number_variables() {
  const auto is_open = [this](int variable) { return kept_[variable].size() > 1; };
  std::vector<Factor> scopes;
  for (const Factor& factor : graph_.factors) {
    if (factor.variables.size() < 2) continue;
    std::ranges::copy_if(factor.variables, std::back_inserter(scopes.emplace_back().variables), is_open);
  }
  const Neighbours joined = neighbours_of(static_cast<int>(kept_.size()), scopes);
  std::ranges::copy_if(breadth_first_order(joined), std::back_inserter(sources_), is_open);
  neighbours_ = renumber(joined, sources_);
  for (const int source : sources_) counts_.push_back(static_cast<int>(kept_[source].size()));
  first_ = first_labels(counts_);
}

void Model::restrict_factors() {
  const std::vector<int> numbers = ranks_in(sources_, kept_.size());
  std::vector<std::pair<std::vector<int>, const Factor*>> by_scope;
  for (const Factor& factor : graph_.factors) {
    std::vector<int>& scope = by_scope.emplace_back(factor.variables, &factor).first;
    for (int& variable : scope) variable = numbers[variable];
    std::erase(scope, -1);
    std::ranges::sort(scope);
  }
  std::ranges::sort(by_scope);

  unary_.resize(first_.back());
  std::vector<std::int64_t> entries;
  for (const auto& [scope, factor] : by_scope) {
    workers().throw_if_cancelled();
    const auto offset = [&](int source, int label) {
      return kept_[source][label] * stride_of(source, factor->variables, graph_.labels);
    };
    std::int64_t start = 0;
    for (const int source : factor->variables) start += numbers[source] < 0 ? offset(source, 0) : 0;
    const auto term = [&](int position, int label) { return offset(sources_[scope[position]], label); };
    outer_sum(scope, counts_, start, term, entries);
    if (scope.size() > 1 && (factors_.empty() || factors_.back().variables != scope)) {
      factors_.push_back({scope, std::vector<double>(entries.size())});
    }
    double* sum = scope.empty()       ? &constant_
                  : scope.size() == 1 ? &unary_[first_[scope[0]]]
                                      : &factors_.back().costs[0];
    for (const std::int64_t entry : entries) *sum++ += factor->costs[entry];
  }
}

void Model::survey() {
  const auto add_range = [this](std::span<const double> costs) {
    const double least = std::ranges::min(costs);
    double most = least;
    for (const double cost : costs) {
      forbids_ |= cost == kInfinity;
      most = std::max(most, cost == kInfinity ? least : cost);
    }
    spread_ += most - least;
  };
  links_.resize(counts_.size());
  for (int variable = 0; variable < variables(); ++variable) add_range(part(unary_, variable));
  for (int index = 0; const Factor& factor : factors_) {
    add_range(factor.costs);
    for (int position = 0; const int variable : factor.variables) {
      links_[variable].push_back({index, position++, stride_of(variable, factor.variables, counts_)});
    }
    ++index;
  }
}

bool Model::is_pairwise() const {
  return std::ranges::all_of(factors_, [](const Factor& factor) { return factor.variables.size() == 2; });
}

std::int64_t Model::table_bytes() const {
  std::int64_t entries = 0;
  for (const Factor& factor : factors_) entries += std::ssize(factor.costs);
  return entries * std::int64_t{sizeof(double)};
}

double Model::energy(std::span<const std::int32_t> labels) const {
  double sum = constant_;
  for (int variable = 0; variable < variables(); ++variable) sum += unary_[first_[variable] + labels[variable]];
  return sum + sum_of_factors(factors_, counts_, labels);
}

Labels Model::cheapest_labels(std::span<const double> costs) const {
  Labels labels(variables());
  for (int variable = 0; variable < variables(); ++variable) labels[variable] = cheapest(part(costs, variable));
  return labels;
}

Labels Model::likeliest_labels(std::vector<double> probabilities) const {
  for (double& probability : probabilities) probability = -probability;
  return cheapest_labels(probabilities);
}

Sweep Model::sweep(bool whole_tables) const {
  return {workers(), neighbours_, [&](int variable) {
            double work = 10.0 * counts_[variable];
            for (const Link& link : links_[variable]) {
              work += 10.0 + static_cast<double>(whole_tables ? factors_[link.factor].costs.size() : counts_[variable]);
            }
            return work;
          }};
}

void Model::reserve(std::string_view method, double bytes) const {
  constexpr double kBeyondAnyMachine = 0x1p60;
  scheduler_.begin_job(method, {.host = bytes_ + static_cast<std::int64_t>(std::min(bytes, kBeyondAnyMachine))});
}

void Model::refuse_as_impossible() const {
  throw InvalidArgument(graph_.evidence.empty()
                            ? "the model forbids every labelling"
                            : "the evidence is impossible: the model forbids every labelling that agrees with it");
}

Labels Model::labels_from_graph(std::span<const std::int32_t> labels) const {
  Labels own = cheapest_labels(unary_);
  for (int variable = 0; const int source : sources_) {
    const auto found = std::ranges::find(kept_[source], labels[source]);
    if (found != kept_[source].end()) own[variable] = static_cast<std::int32_t>(found - kept_[source].begin());
    ++variable;
  }
  return own;
}

Labels Model::labels_for_graph(std::span<const std::int32_t> labels) const {
  Labels all;
  for (const std::vector<int>& kept : kept_) all.push_back(kept[0]);
  for (int variable = 0; const int source : sources_) all[source] = kept_[source][labels[variable++]];
  return all;
}

std::vector<double> Model::marginals_for_graph(std::span<const double> marginals) const {
  const std::vector<std::int64_t> first = first_labels(graph_.labels);
  std::vector<double> all(first.back());
  for (std::size_t source = 0; source < kept_.size(); ++source) all[first[source] + kept_[source][0]] = 1;
  for (std::size_t next = 0; const int source : sources_) {
    for (const int label : kept_[source]) all[first[source] + label] = marginals[next++];
  }
  return all;
}

}  // namespace julesz::graphs
