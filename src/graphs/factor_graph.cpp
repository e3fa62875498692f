#include <fmt/format.h>

#include "graphs/model.hpp"
#include "julesz/errors.hpp"

namespace julesz {
namespace {

void validate_factor(const FactorGraph& graph, int index, std::vector<int>& last_factor) {
  const Factor& factor = graph.factors[index];
  for (const int variable : factor.variables) {
    if (variable < 0 || variable >= std::ssize(graph.labels)) {
      throw InvalidArgument(fmt::format("factor {} names variable {}, but the variables are 0 to {}", index, variable,
                                        graph.labels.size() - 1));
    }
    if (std::exchange(last_factor[variable], index) == index) {
      throw InvalidArgument(fmt::format("factor {} names variable {} twice", index, variable));
    }
  }
  const double entries = graphs::count_entries(factor.variables, graph.labels);
  if (entries != static_cast<double>(factor.costs.size())) {
    throw InvalidArgument(
        fmt::format("factor {} has {} costs, but its variables need {}", index, factor.costs.size(), entries));
  }
  if (entries > std::numeric_limits<int>::max()) {
    throw InvalidArgument(fmt::format("factor {} has 2^31 costs or more", index));
  }
  for (const double cost : factor.costs) {
    if (std::abs(cost) <= kMaxGraphCost || cost == graphs::kInfinity) continue;
    throw InvalidArgument(fmt::format("factor {} holds {}; costs lie within {:g} of 0, or are +infinity", index,
                                      std::isnan(cost) ? "NaN" : fmt::to_string(cost), kMaxGraphCost));
  }
}

void validate_label(const FactorGraph& graph, std::string_view source, ObservedLabel observation) {
  const auto [variable, label] = observation;
  if (label >= 0 && label < graph.labels[variable]) return;
  throw InvalidArgument(fmt::format("{} gives variable {} label {}, but its labels are 0 to {}", source, variable,
                                    label, graph.labels[variable] - 1));
}

}  // namespace

void validate(const FactorGraph& graph) {
  if (graph.labels.empty() || graph.labels.size() > kMaxGraphVariables) {
    throw InvalidArgument(
        fmt::format("a factor graph must have 1 to {} variables, not {}", kMaxGraphVariables, graph.labels.size()));
  }
  for (int variable = 0; const int labels : graph.labels) {
    if (labels < 1 || labels > kMaxGraphLabels) {
      throw InvalidArgument(
          fmt::format("variable {} must have 1 to {} labels, not {}", variable, kMaxGraphLabels, labels));
    }
    ++variable;
  }
  std::vector<int> last_factor(graph.labels.size(), -1);
  for (int index = 0; index < std::ssize(graph.factors); ++index) validate_factor(graph, index, last_factor);
  for (const ObservedLabel& observation : graph.evidence) {
    if (observation.variable < 0 || observation.variable >= std::ssize(graph.labels)) {
      throw InvalidArgument(fmt::format("the evidence names variable {}, but the variables are 0 to {}",
                                        observation.variable, graph.labels.size() - 1));
    }
    validate_label(graph, "the evidence", observation);
  }
}

void graphs::validate_labelling(const FactorGraph& graph, std::span<const std::int32_t> labels) {
  if (labels.size() != graph.labels.size()) {
    throw InvalidArgument(
        fmt::format("the labelling has {} labels, for {} variables", labels.size(), graph.labels.size()));
  }
  for (int variable = 0; const int label : labels) validate_label(graph, "the labelling", {variable++, label});
}

double energy_of(const FactorGraph& graph, std::span<const std::int32_t> labels) {
  validate(graph);
  graphs::validate_labelling(graph, labels);
  for (const auto [variable, label] : graph.evidence) {
    if (labels[variable] != label) return graphs::kInfinity;
  }
  return graphs::sum_of_factors(graph.factors, graph.labels, labels);
}

}  // namespace julesz
