#include "graphs/plaquettes.hpp"

#include <array>
#include <map>
#include <set>

namespace julesz::graphs {
namespace {

using Pair = std::pair<int, int>;
using Cycle = std::array<int, 4>;

class PlaquetteFinder {
 public:
  explicit PlaquetteFinder(const Model& model) : model_(model), graph_(model.neighbours()) {
    regions_.holders.resize(graph_.size());
    // Blocks with both diagonals come first, since the other cycles of an eight-neighbour grid would exclude them.
    for (const int chords : {2, 1, 0}) {
      for (int lowest = 0; lowest < std::ssize(graph_); ++lowest) take_cycles(lowest, chords);
    }
    for (const Factor& edge : model.factors()) {
      if (!sharers_.contains({edge.variables[0], edge.variables[1]})) add(edge.variables);
    }
    for (int variable = 0; variable < std::ssize(graph_); ++variable) {
      if (regions_.holders[variable].empty()) add({variable});
    }
  }

  Regions finish() && {
    std::vector<std::vector<int>> pairs_of(graph_.size());
    for (auto& [pair, sharers] : sharers_) {
      if (sharers.size() < 2) continue;
      for (const int end : {pair.first, pair.second})
        pairs_of[end].push_back(static_cast<int>(regions_.overlaps.size()));
      regions_.overlaps.push_back({{pair.first, pair.second}, sharers, 1 - static_cast<int>(sharers.size())});
    }
    for (int variable = 0; variable < std::ssize(graph_); ++variable) add_overlap(variable, pairs_of[variable]);
    std::ranges::sort(regions_.overlaps, {}, &Overlap::variables);
    return std::move(regions_);
  }

 private:
  [[nodiscard]] bool are_joined(int first, int second) const {
    return std::ranges::binary_search(graph_[first], second);
  }

  [[nodiscard]] std::span<const int> sharers(int first, int second) const {
    const auto found = sharers_.find(std::minmax(first, second));
    return found == sharers_.end() ? std::span<const int>() : found->second;
  }

  [[nodiscard]] bool has_room(int first, int second) const { return sharers(first, second).size() < 2; }

  /// The neighbours above `lowest`. Only a hub's first few are tried, which keeps the search linear.
  [[nodiscard]] std::span<const int> above(int vertex, int lowest) const {
    constexpr std::size_t kMost = 12;
    const std::span<const int> all(std::ranges::upper_bound(graph_[vertex], lowest), graph_[vertex].end());
    return all.first(std::min(all.size(), kMost));
  }

  void take_cycles(int lowest, int chords) {
    model_.workers().throw_if_cancelled();
    for (const int left : above(lowest, lowest)) {
      for (const int right : above(lowest, left)) {
        for (const int far : above(left, lowest)) {
          if (!are_joined(right, far) || are_joined(left, right) + are_joined(lowest, far) != chords) continue;
          const Cycle cycle = {lowest, left, far, right};
          if (fits(cycle)) take(cycle);
        }
      }
    }
  }

  [[nodiscard]] bool fits(const Cycle& cycle) const {
    for (int corner = 0; corner < 4; ++corner) {
      const int next = cycle[(corner + 1) % 4];
      if (!has_room(cycle[corner], next) || chords_.contains(std::minmax(cycle[corner], next))) return false;
      for (const int region : sharers(cycle[corner], next)) {
        if (std::ranges::binary_search(regions_.outer[region], cycle[(corner + 2) % 4])) return false;
      }
    }
    return has_room(cycle[0], cycle[2]) && has_room(cycle[1], cycle[3]);
  }

  void take(Cycle cycle) {
    chords_.insert(std::minmax(cycle[0], cycle[2]));
    chords_.insert(std::minmax(cycle[1], cycle[3]));
    std::ranges::sort(cycle);
    for (int second = 1; second < 4; ++second) {
      for (int first = 0; first < second; ++first) {
        sharers_[{cycle[first], cycle[second]}].push_back(static_cast<int>(regions_.outer.size()));
      }
    }
    add({cycle.begin(), cycle.end()});
  }

  void add(std::vector<int> scope) {
    for (const int variable : scope) regions_.holders[variable].push_back(static_cast<int>(regions_.outer.size()));
    regions_.outer.push_back(std::move(scope));
  }

  /// Unless it would add no entropy, and its pairs already make its regions agree.
  void add_overlap(int variable, std::span<const int> pairs) {
    const std::vector<int>& holders = regions_.holders[variable];
    const auto place = [&](int region) {
      return static_cast<int>(std::ranges::lower_bound(holders, region) - holders.begin());
    };
    DisjointSets agreeing(static_cast<int>(holders.size()));
    bool has_loop = false;
    for (const int pair : pairs) {
      has_loop |= !agreeing.join(place(regions_.overlaps[pair].regions[0]), place(regions_.overlaps[pair].regions[1]));
    }
    const auto counting_number = static_cast<int>(1 - std::ssize(holders) + std::ssize(pairs));
    if (counting_number != 0 || has_loop) regions_.overlaps.push_back({{variable}, holders, counting_number});
  }

  const Model& model_;
  const Neighbours& graph_;
  std::map<Pair, std::vector<int>> sharers_;  ///< The plaquettes that hold both of a pair: one or two.
  std::set<Pair> chords_;
  Regions regions_;
};

}  // namespace

Regions find_regions(const Model& model) { return PlaquetteFinder(model).finish(); }

}  // namespace julesz::graphs
