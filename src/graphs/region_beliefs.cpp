#include "graphs/region_beliefs.hpp"

#include <fmt/format.h>

#include "julesz/errors.hpp"

namespace julesz::graphs {

RegionBeliefs::RegionBeliefs(const Model& model, double temperature, const std::function<double(int, int)>& start)
    : model_(model),
      temperature_(temperature),
      loops_(table_loops(model.workers())),
      regions_(find_regions(model)),
      sweep_(make_sweep()) {
  assign_costs();
  beliefs_ = costs_;
  DisjointSets joined(static_cast<int>(regions_.outer.size()));
  for (const Overlap& overlap : regions_.overlaps) {
    Inner& inner = inner_.emplace_back();
    for (const int region : overlap.regions) {
      inner.projections.push_back(projection(regions_.outer[region], overlap.variables));
      has_loops_ |= region != overlap.regions[0] && !joined.join(region, overlap.regions[0]);
    }
    const auto term = [&](int position, int label) { return start(overlap.variables[position], label); };
    outer_sum(overlap.variables, model.counts(), 0.0, term, inner.belief);
    inner.sent.resize(inner.belief.size());
  }
}

void RegionBeliefs::assign_costs() {
  constexpr double kBytesPerRegion = 1500;
  double bytes = 0;
  for (const std::vector<int>& scope : regions_.outer) {
    const double entries = count_entries(scope, model_.counts());
    if (scope.size() == 4 && entries > std::pow(kMaxPlaquetteLabels, 4)) {
      const int most =
          model_.counts()[std::ranges::max(scope, {}, [&](int member) { return model_.counts()[member]; })];
      throw InvalidArgument(fmt::format("gbp takes at most {} labels, not {}; use bp", kMaxPlaquetteLabels, most));
    }
    bytes += kBytesPerRegion + 2 * sizeof(double) * entries;
  }
  model_.reserve("gbp", bytes);

  // Each cost goes to the first region that holds it.
  const std::span<const Factor> edges = model_.factors();
  std::vector<bool> is_assigned(edges.size());
  for (int region = 0; const std::vector<int>& scope : regions_.outer) {
    model_.workers().throw_if_cancelled();
    const auto term = [&](int position, int label) {
      return regions_.holders[scope[position]][0] == region ? model_.part(model_.unary(), scope[position])[label] : 0;
    };
    std::vector<double>& costs = costs_.emplace_back();
    outer_sum(scope, model_.counts(), 0.0, term, costs);
    for (std::size_t second = 1; second < scope.size(); ++second) {
      for (std::size_t first = 0; first < second; ++first) {
        const std::vector<int> ends = {scope[first], scope[second]};
        const auto edge = std::ranges::lower_bound(edges, ends, {}, &Factor::variables);
        if (edge == edges.end() || edge->variables != ends || is_assigned[edge - edges.begin()]) continue;
        is_assigned[edge - edges.begin()] = true;
        for (double* cost = costs.data(); const int entry : entries_in(ends, scope, model_.counts())) {
          *cost++ += edge->costs[entry];
        }
      }
    }
    if (std::ranges::min(costs) == kInfinity) model_.refuse_as_impossible();
    ++region;
  }
}

const RegionBeliefs::Projection* RegionBeliefs::projection(std::span<const int> outer, std::span<const int> inner) {
  std::vector<int> shape;
  std::vector<int> rest;
  for (const int variable : outer) {
    const bool is_inner = std::ranges::binary_search(inner, variable);
    shape.push_back(is_inner ? model_.counts()[variable] : -model_.counts()[variable]);
    if (!is_inner) rest.push_back(variable);
  }
  const auto [place, is_new] = projections_.try_emplace(shape);
  if (is_new) {
    Projection& made = place->second;
    made = {static_cast<int>(count_entries(rest, model_.counts())),
            Rows::pitch_for(static_cast<int>(count_entries(inner, model_.counts()))),
            entries_in(inner, outer, model_.counts()), entries_in(rest, outer, model_.counts())};
    for (int entry = 0; int& cell : made.cells) cell = cell * made.pitch + made.columns[entry++];
  }
  return &place->second;
}

Sweep RegionBeliefs::make_sweep() const {
  // It is enough that each overlap waits for the one before it in each of its regions.
  Neighbours earlier(regions_.overlaps.size());
  std::vector<int> last(regions_.outer.size(), -1);
  for (int index = 0; const Overlap& overlap : regions_.overlaps) {
    for (const int region : overlap.regions) {
      if (const int before = std::exchange(last[region], index); before >= 0) earlier[index].push_back(before);
    }
    ++index;
  }
  return {model_.workers(), earlier, [this](int index) {
            const std::vector<int>& regions = regions_.overlaps[index].regions;
            return static_cast<double>(regions.size()) *
                   (50 + 2 * count_entries(regions_.outer[regions[0]], model_.counts()));
          }};
}

void RegionBeliefs::agree(int index, Scratch& scratch) {
  const Overlap& overlap = regions_.overlaps[index];
  Inner& inner = inner_[index];
  const std::size_t entries = inner.belief.size();
  const std::size_t regions = overlap.regions.size();
  scratch.marginals.resize(regions * entries);
  scratch.target.assign(entries, 0);
  for (std::size_t place = 0; place < regions; ++place) {
    const Projection& projection = *inner.projections[place];
    scratch.rows.resize(static_cast<std::size_t>(projection.rows) * projection.pitch);
    for (int entry = 0; const double cost : beliefs_[overlap.regions[place]])
      scratch.rows[projection.cells[entry++]] = cost;
    loops_.soft_min({scratch.rows.data(), projection.rows, projection.pitch}, temperature_);
    for (std::size_t entry = 0; entry < entries; ++entry) {
      scratch.target[entry] += scratch.marginals[place * entries + entry] = scratch.rows[entry];
    }
  }

  // Without loops the plain update is BP on a junction tree, which needs no anchor.
  const double tangent = has_loops_ ? std::max(-overlap.counting_number, 0) : 0;
  const double weight = static_cast<double>(regions) + overlap.counting_number + tangent;
  for (std::size_t entry = 0; double& cost : scratch.target) {
    if (cost < kInfinity) cost = (cost - inner.sent[entry] + tangent * inner.anchor[entry]) / weight;
    ++entry;
  }
  if (std::ranges::min(scratch.target) == kInfinity) model_.refuse_as_impossible();
  lower_to_zero(scratch.target);
  const double ceiling = model_.ceiling(temperature_);
  const double unit = model_.unit(temperature_);
  for (std::size_t entry = 0; double& cost : scratch.target) {
    if (cost < kInfinity) cost = std::min(cost, ceiling);
    inner.belief[entry++] = cost;
  }

  for (std::size_t place = 0; place < regions; ++place) {
    const std::span<double> change(&scratch.marginals[place * entries], entries);
    const double level = lower_to_zero(change);
    for (std::size_t entry = 0; entry < entries; ++entry) {
      const double cost = inner.belief[entry];
      inner.moved = std::max(inner.moved, movement(change[entry], cost, unit));
      if (cost < kInfinity) inner.sent[entry] += cost - change[entry];
      change[entry] = cost < kInfinity ? cost - change[entry] - level : kInfinity;
    }
    std::vector<double>& belief = beliefs_[overlap.regions[place]];
    loops_.add(change.data(), inner.projections[place]->columns.data(), static_cast<int>(belief.size()), belief.data());
  }
}

double RegionBeliefs::iterate(int passes) {
  for (Inner& inner : inner_) {
    inner.anchor = inner.belief;
    inner.moved = 0;
  }
  for (int pass = 0; pass < 2 * passes; ++pass) {
    sweep_.run<Scratch>(pass % 2 == 0 ? Way::kBackward : Way::kForward,
                        [this](int index, Scratch& scratch) { agree(index, scratch); });
  }
  return inner_.empty() ? 0 : std::ranges::max_element(inner_, {}, &Inner::moved)->moved / model_.unit(temperature_);
}

Labels RegionBeliefs::decode() const {
  // Each variable takes its best label in each of its regions, given the labels before it.
  Labels labels(model_.variables());
  std::vector<double> costs;
  for (int variable = 0; variable < model_.variables(); ++variable) {
    const int count = model_.counts()[variable];
    costs.assign(count, 0);
    for (const int region : regions_.holders[variable]) {
      const std::span<const int> scope = regions_.outer[region];
      const std::int64_t row = entry_of({scope.begin(), std::ranges::find(scope, variable)}, model_.counts(), labels);
      const std::int64_t stride = stride_of(variable, scope, model_.counts());
      for (int label = 0; label < count; ++label) {
        costs[label] += std::ranges::min(std::span(beliefs_[region]).subspan((row * count + label) * stride, stride));
      }
    }
    labels[variable] = cheapest(costs);
  }
  return labels;
}

std::vector<double> RegionBeliefs::marginals() const {
  std::vector<double> marginals(model_.unary().size());
  std::vector<double> joint;
  for (int variable = 0; variable < model_.variables(); ++variable) {
    const int region = regions_.holders[variable][0];
    joint = beliefs_[region];
    to_probabilities(joint, temperature_);
    const std::span<double> marginal = model_.part(marginals, variable);
    for_each_entry(std::ssize(joint), stride_of(variable, regions_.outer[region], model_.counts()),
                   model_.counts()[variable], [&](std::int64_t entry, int label) { marginal[label] += joint[entry]; });
  }
  return marginals;
}

double RegionBeliefs::free_energy() const {
  std::vector<double> odds;
  const auto term = [&](const std::vector<double>& belief, std::span<const double> costs) {
    odds = belief;
    to_probabilities(odds, temperature_);
    return free_energy_of(odds, costs, temperature_);
  };
  double total = model_.constant();
  for (std::size_t region = 0; region < beliefs_.size(); ++region) total += term(beliefs_[region], costs_[region]);
  for (std::size_t index = 0; const Inner& inner : inner_) {
    total += regions_.overlaps[index++].counting_number * term(inner.belief, std::vector<double>(inner.belief.size()));
  }
  return total;
}

}  // namespace julesz::graphs
