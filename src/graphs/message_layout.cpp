// Where `Messages` keeps its messages and tables.
#include "graphs/messages.hpp"

namespace julesz::graphs {

Messages::Messages(const Model& model, Rule rule, const std::function<double(int, int)>& start)
    : model_(model),
      rule_(std::move(rule)),
      loops_(table_loops(model.workers())),
      sweep_(model.sweep(/*whole_tables=*/true)),
      first_routes_{0},
      first_places_{0},
      beliefs_(model.unary().size()),
      movements_(model.variables()),
      bound_terms_(model.variables()) {
  std::size_t labels = 0;
  std::size_t entries = Rows::kAlignment;
  for (const Factor& factor : model.factors()) {
    for (const int variable : factor.variables) labels += model.counts()[variable];
    entries += factor.variables.size() == 2 ? factor.costs.size() : 0;
    first_places_.push_back(first_places_.back() + std::ssize(factor.variables));
  }
  model.reserve("message passing", static_cast<double>((labels + 2 * entries) * sizeof(double)));
  messages_.reserve(labels);
  lay_out(start);
  tables_.emplace(2 * entries);
  write_tables();
}

void Messages::lay_out(const std::function<double(int, int)>& start) {
  places_.resize(first_places_.back());
  for (int variable = 0; variable < model_.variables(); ++variable) {
    for (const Link& link : model_.links(variable)) {
      places_[first_places_[link.factor] + link.position] = std::ssize(messages_);
      for (int label = 0; label < model_.counts()[variable]; ++label) messages_.push_back(start(variable, label));
    }
  }
  routes_.reserve(places_.size());
  for (int variable = 0; variable < model_.variables(); ++variable) {
    model_.workers().throw_if_cancelled();
    for (const Link& link : model_.links(variable)) {
      const std::vector<int>& scope = model_.factors()[link.factor].variables;
      const std::int64_t* places = &places_[first_places_[link.factor]];
      const bool is_edge = scope.size() == 2;
      routes_.push_back({places[link.position], is_edge ? places[1 - link.position] : 0, 0,
                         is_edge ? scope[1 - link.position] : -1, variable != scope.front(), variable != scope.back()});
    }
    first_routes_.push_back(std::ssize(routes_));
    gather_belief(variable);
  }
}

void Messages::write_tables() {
  std::int64_t written = 0;
  for (const Way way : {Way::kBackward, Way::kForward}) {
    for (int step = 0; step < model_.variables(); ++step) {
      model_.workers().throw_if_cancelled();
      const int variable = way == Way::kForward ? step : model_.variables() - 1 - step;
      for (std::int64_t next = first_routes_[variable]; const Link& link : model_.links(variable)) {
        Route& route = routes_[next++];
        if (route.source < 0 || route.has_earlier != (way == Way::kForward)) continue;
        route.table = written;
        written += write_table(link, tables_->data() + written);
      }
    }
  }
  std::fill_n(tables_->data() + written, Rows::kAlignment, 0);
}

std::int64_t Messages::write_table(const Link& link, double* table) const {
  const Factor& edge = model_.factors()[link.factor];
  const int targets = model_.counts()[edge.variables[link.position]];
  const int sources = model_.counts()[edge.variables[1 - link.position]];
  for (int source = 0; source < sources; ++source) {
    for (int target = 0; target < targets; ++target) {
      table[source * targets + target] =
          edge.costs[link.position == 0 ? target * sources + source : source * targets + target];
    }
  }
  if (rule_.temperature > 0) to_probabilities({table, edge.costs.size()}, rule_.temperature * share(link.factor));
  return std::ssize(edge.costs);
}

}  // namespace julesz::graphs
