#include "graphs/messages.hpp"

namespace julesz::graphs {
namespace {

/// The first `size` items of a buffer that only grows, and that a vector may overrun.
std::span<double> room_for(int size, std::vector<double>& buffer) {
  if (std::ssize(buffer) < size + Rows::kAlignment) buffer.resize(size + Rows::kAlignment);
  return std::span(buffer).first(size);
}

/// With two labels at each end, a vector would only add delay, and one exponential and one logarithm are enough.
bool send_between_bits(const EdgeMessage& message, double temperature) {
  const double* table = message.table;
  const double* source = message.source;
  if (temperature == 0) {
    for (const int label : {0, 1})
      message.target[label] = std::min(table[label] + source[0], table[2 + label] + source[1]);
    return true;
  }
  const int likely = source[1] < source[0] ? 2 : 0;
  const double odds = std::exp(-std::abs(source[1] - source[0]) / temperature);
  const double first = table[likely] + odds * table[2 - likely];
  const double second = table[likely + 1] + odds * table[3 - likely];
  if (std::min(first, second) < EdgeMessage::kSmallestSum) return false;
  message.target[0] = 0;
  message.target[1] = temperature * std::log(first / second);
  return true;
}

}  // namespace

double Messages::cavity(int factor, int position, int label) const {
  const int variable = model_.factors()[factor].variables[position];
  return share(factor, variable) * model_.part(beliefs_, variable)[label] -
         messages_[places_[first_places_[factor] + position] + label];
}

void Messages::gather_belief(int variable) {
  const std::span<double> belief = model_.part(beliefs_, variable);
  const std::span<const Route> all = routes(variable);
  const double* first = all.empty() ? nullptr : &messages_[all[0].message];
  for (std::size_t label = 0; double cost : model_.part(model_.unary(), variable)) {
    for (std::size_t route = 0; route < all.size(); ++route) cost += first[route * belief.size() + label];
    belief[label++] = cost;
  }
}

bool Messages::send_along_edge(const Route& route, int factor, std::span<double> fresh, Scratch& scratch) const {
  const int labels = model_.counts()[route.source];
  const std::span<double> source = room_for(labels, scratch.terms);
  const double* belief = model_.part(beliefs_, route.source).data();
  const double* reply = &messages_[route.reply];
  const double part = share(factor, route.source);
  for (int label = 0; label < labels; ++label) source[label] = part * belief[label] - reply[label];
  const EdgeMessage message{tables_->data() + route.table, source.data(), labels, fresh.data(),
                            static_cast<int>(fresh.size())};
  if (labels == 2 && fresh.size() == 2) return send_between_bits(message, rule_.temperature * share(factor));
  if (rule_.temperature > 0) return loops_.sum_product(message, rule_.temperature * share(factor));
  loops_.min_sum(message);
  return true;
}

void Messages::send_through_table(const Link& link, std::span<double> fresh, Scratch& scratch) const {
  const Factor& factor = model_.factors()[link.factor];
  const auto term = [&](int position, int label) {
    return position == link.position ? 0 : cavity(link.factor, position, label);
  };
  outer_sum(factor.variables, model_.counts(), 0.0, term, scratch.table);
  const std::span<double> terms = room_for(static_cast<int>(factor.costs.size() / fresh.size()), scratch.terms);
  const std::int64_t period = link.stride * std::ssize(fresh);
  for (std::int64_t label = 0; double& cost : fresh) {
    double* next = terms.data();
    for (std::int64_t run = link.stride * label++; run < std::ssize(factor.costs); run += period) {
      for (std::int64_t entry = run; entry < run + link.stride; ++entry)
        *next++ = factor.costs[entry] + scratch.table[entry];
    }
    cost = soft_min(terms, rule_.temperature * share(link.factor));
  }
}

void Messages::visit(int variable, Way way, Scratch& scratch) {
  const double ceiling = model_.ceiling(rule_.temperature);
  const double unit = model_.unit(rule_.temperature);
  const double damping = rule_.damping;
  const std::span<double> fresh = room_for(model_.counts()[variable], scratch.fresh);
  double taken_off = 0;
  double moved = way == Way::kForward ? movements_[variable] : 0;
  int earlier = 0;
  for (const Link* next = model_.links(variable).data(); const Route& route : routes(variable)) {
    const Link& link = *next++;
    earlier += route.has_earlier ? 1 : 0;
    // A message has news only if this pass has visited another of its factor's variables.
    if (!(way == Way::kForward ? route.has_earlier : route.has_later)) continue;
    if (route.source < 0 || !send_along_edge(route, link.factor, fresh, scratch))
      send_through_table(link, fresh, scratch);
    const double least = least_of(fresh);
    taken_off += least;
    for (double* message = &messages_[route.message]; const double cost : fresh) {
      const double target = std::min(cost - least, ceiling);
      moved = std::max(moved, movement(*message, target, unit));
      *message = damping * *message + (1 - damping) * target;
      ++message;
    }
  }
  gather_belief(variable);
  movements_[variable] = moved;
  if (way == Way::kBackward && !rule_.variable_shares.empty()) {
    // What the messages were lowered by is the least of each edge with its share of a belief. This is the share left.
    const double kept = 1 - earlier * rule_.variable_shares[variable];
    bound_terms_[variable] = taken_off + kept * least_of(model_.part(beliefs_, variable));
  }
}

double Messages::iterate() {
  for (const Way way : {Way::kBackward, Way::kForward}) {
    sweep_.run<Scratch>(way, [&](int variable, Scratch& scratch) { visit(variable, way, scratch); });
  }
  return movements_.empty() ? 0 : std::ranges::max(movements_) / model_.unit(rule_.temperature);
}

double Messages::lower_bound() const {
  return std::accumulate(bound_terms_.begin(), bound_terms_.end(), model_.constant());
}

Labels Messages::decode() const {
  Labels labels(model_.variables());
  sweep_.run<Scratch>(Way::kForward, [&](int variable, Scratch& scratch) {
    const auto unary = model_.part(model_.unary(), variable);
    scratch.fresh.assign_range(unary);
    for (const Link* next = model_.links(variable).data(); const Route& route : routes(variable)) {
      const Link& link = *next++;
      if (route.source >= 0 || !route.has_earlier) {
        const double* row = route.has_earlier ? tables_->data() + route.table + labels[route.source] * std::ssize(unary)
                                              : &messages_[route.message];
        for (double& cost : scratch.fresh) cost += *row++;
        continue;
      }
      const Factor& factor = model_.factors()[link.factor];
      const std::span<const int> scope = factor.variables;
      const auto term = [&](int later, int label) { return cavity(link.factor, link.position + 1 + later, label); };
      outer_sum(scope.subspan(link.position + 1), model_.counts(), 0.0, term, scratch.table);
      const std::int64_t row = entry_of(scope.first(link.position), model_.counts(), labels);
      for (const double* entry = &factor.costs[row * std::ssize(unary) * link.stride]; double& cost : scratch.fresh) {
        double least = kInfinity;
        for (const double rest : scratch.table) least = std::min(least, rest + *entry++);
        cost += least;
      }
    }
    labels[variable] = cheapest(scratch.fresh);
  });
  return labels;
}

std::vector<double> Messages::marginals() const {
  std::vector<double> marginals = beliefs_;
  for (int variable = 0; variable < model_.variables(); ++variable) {
    to_probabilities(model_.part(marginals, variable), rule_.temperature);
  }
  return marginals;
}

std::vector<double> Messages::factor_belief(int factor) const {
  const auto term = [&](int position, int label) { return cavity(factor, position, label); };
  std::vector<double> belief;
  outer_sum(model_.factors()[factor].variables, model_.counts(), 0.0, term, belief);
  std::ranges::transform(belief, model_.factors()[factor].costs, belief.begin(), std::plus{});
  return belief;
}

double Messages::free_energy() const {
  double total = model_.constant();
  for (int factor = 0; factor < std::ssize(model_.factors()); ++factor) {
    model_.workers().throw_if_cancelled();
    total += soft_min(factor_belief(factor), rule_.temperature * share(factor));
  }
  for (int variable = 0; variable < model_.variables(); ++variable) {
    double counting_number = 1;
    for (const Link& link : model_.links(variable)) counting_number -= share(link.factor);
    total += counting_number * soft_min(model_.part(beliefs_, variable), rule_.temperature);
  }
  return total;
}

}  // namespace julesz::graphs
