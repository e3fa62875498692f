#include "graphs/messages.hpp"

namespace julesz::graphs {
namespace {

/// out[i] = the `fold`, over j, of `combine(table entry for i and j, in[j])`. Out's variable is first or second.
template <class Combine, class Fold>
void multiply(const double* table, std::span<const double> in, bool out_is_first, std::span<double> out,
              Combine combine, Fold fold) {
  if (out_is_first) {
    for (std::size_t j = 0; j < in.size(); ++j) {
      for (std::size_t i = 0; i < out.size(); ++i) out[i] = fold(out[i], combine(table[i * in.size() + j], in[j]));
    }
    return;
  }
  for (const double value : in) {
    for (double& sum : out) sum = fold(sum, combine(*table++, value));
  }
}

}  // namespace

Messages::Messages(const Model& model, Rule rule, const std::function<double(int, int)>& start)
    : model_(model),
      rule_(std::move(rule)),
      sweep_(model.sweep(/*whole_tables=*/true)),
      beliefs_(model.unary().size()),
      movements_(model.variables()),
      bound_terms_(model.variables()) {
  double labels = 0;
  for (const Factor& factor : model.factors()) {
    for (const int variable : factor.variables) labels += model.counts()[variable];
  }
  model.reserve("message passing", labels * sizeof(double) + static_cast<double>(model.table_bytes()));
  messages_.reserve(static_cast<std::size_t>(labels));
  for (int index = 0; const Factor& factor : model.factors()) {
    model.workers().throw_if_cancelled();
    starts_.push_back(std::ssize(messages_));
    for (const int variable : factor.variables) {
      for (int label = 0; label < model.counts()[variable]; ++label) messages_.push_back(start(variable, label));
    }
    if (rule_.temperature > 0) to_probabilities(weights_.emplace_back(factor.costs), rule_.temperature * share(index));
    ++index;
  }
  for (int variable = 0; variable < model.variables(); ++variable) gather_belief(variable);
}

std::int64_t Messages::start_of(int factor, int position) const {
  std::int64_t start = starts_[factor];
  for (int before = 0; before < position; ++before) {
    start += model_.counts()[model_.factors()[factor].variables[before]];
  }
  return start;
}

double Messages::cavity(int factor, int position, int label) const {
  const int variable = model_.factors()[factor].variables[position];
  return share(factor, variable) * model_.part(beliefs_, variable)[label] -
         messages_[start_of(factor, position) + label];
}

void Messages::gather_belief(int variable) {
  const std::span<double> belief = model_.part(beliefs_, variable);
  std::ranges::copy(model_.part(model_.unary(), variable), belief.begin());
  for (const Link& link : model_.links(variable)) {
    for (const double* message = &messages_[start_of(link.factor, link.position)]; double& cost : belief) {
      cost += *message++;
    }
  }
}

bool Messages::send_along_edge(const Link& link, Scratch& scratch) const {
  // Terms that underflowed are negligible beside a sum this large.
  constexpr double kSmallestSum = 1e-280;
  const Factor& factor = model_.factors()[link.factor];
  const int other = 1 - link.position;
  scratch.cavity.resize(model_.counts()[factor.variables[other]]);
  for (int label = 0; double& cost : scratch.cavity) cost = cavity(link.factor, other, label++);
  if (rule_.temperature == 0) {
    std::ranges::fill(scratch.fresh, kInfinity);
    multiply(factor.costs.data(), scratch.cavity, other == 1, scratch.fresh, std::plus{},
             [](double least, double cost) { return std::min(least, cost); });
    return true;
  }
  const double temperature = rule_.temperature * share(link.factor);
  to_probabilities(scratch.cavity, temperature);
  std::ranges::fill(scratch.fresh, 0);
  multiply(weights_[link.factor].data(), scratch.cavity, other == 1, scratch.fresh, std::multiplies{}, std::plus{});
  if (std::ranges::min(scratch.fresh) < kSmallestSum) return false;
  for (double& sum : scratch.fresh) sum = -temperature * std::log(sum);
  return true;
}

void Messages::send_through_table(const Link& link, Scratch& scratch) const {
  const Factor& factor = model_.factors()[link.factor];
  const auto term = [&](int position, int label) {
    return position == link.position ? 0 : cavity(link.factor, position, label);
  };
  outer_sum(factor.variables, model_.counts(), 0.0, term, scratch.table);
  const std::int64_t period = link.stride * std::ssize(scratch.fresh);
  for (std::int64_t label = 0; double& cost : scratch.fresh) {
    scratch.cavity.clear();
    for (std::int64_t run = link.stride * label++; run < std::ssize(factor.costs); run += period) {
      for (std::int64_t entry = run; entry < run + link.stride; ++entry) {
        scratch.cavity.push_back(factor.costs[entry] + scratch.table[entry]);
      }
    }
    cost = soft_min(scratch.cavity, rule_.temperature * share(link.factor));
  }
}

void Messages::visit(int variable, Way way, Scratch& scratch) {
  const double ceiling = model_.ceiling(rule_.temperature);
  const double unit = model_.unit(rule_.temperature);
  double taken_off = 0;
  double moved = way == Way::kForward ? movements_[variable] : 0;
  int earlier = 0;
  scratch.fresh.resize(model_.counts()[variable]);
  for (const Link& link : model_.links(variable)) {
    const auto arity = std::ssize(model_.factors()[link.factor].variables);
    earlier += link.position > 0 ? 1 : 0;
    // A message has news only if this pass has visited another of its factor's variables.
    if (link.position == (way == Way::kForward ? 0 : arity - 1)) continue;
    if (arity > 2 || !send_along_edge(link, scratch)) send_through_table(link, scratch);
    taken_off += lower_to_zero(scratch.fresh);
    for (double* message = &messages_[start_of(link.factor, link.position)]; const double fresh : scratch.fresh) {
      const double target = std::min(fresh, ceiling);
      moved = std::max(moved, movement(*message, target, unit));
      *message = rule_.damping * *message + (1 - rule_.damping) * target;
      ++message;
    }
  }
  gather_belief(variable);
  movements_[variable] = moved;
  if (way == Way::kBackward && !rule_.variable_shares.empty()) {
    // What the messages were lowered by is the least of each edge with its share of a belief. This is the share left.
    const double kept = 1 - earlier * rule_.variable_shares[variable];
    bound_terms_[variable] = taken_off + kept * std::ranges::min(model_.part(beliefs_, variable));
  }
}

double Messages::iterate() {
  for (const Way way : {Way::kBackward, Way::kForward}) {
    sweep_.run<Scratch>(way, [&](int variable, Scratch& scratch) { visit(variable, way, scratch); });
  }
  return movements_.empty() ? 0 : std::ranges::max(movements_);
}

double Messages::lower_bound() const {
  return std::accumulate(bound_terms_.begin(), bound_terms_.end(), model_.constant());
}

Labels Messages::decode() const {
  Labels labels(model_.variables());
  sweep_.run<Scratch>(Way::kForward, [&](int variable, Scratch& scratch) {
    const auto unary = model_.part(model_.unary(), variable);
    scratch.fresh.assign(unary.begin(), unary.end());
    for (const Link& link : model_.links(variable)) {
      if (link.position == 0) {
        for (const double* message = &messages_[starts_[link.factor]]; double& cost : scratch.fresh) cost += *message++;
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
