#include "graphs/neighbours.hpp"

#include <algorithm>

namespace julesz::graphs {

void sort_uniquely(std::vector<int>& list) {
  std::ranges::sort(list);
  list.erase(std::unique(list.begin(), list.end()), list.end());
}

Neighbours neighbours_of(int variables, std::span<const Factor> factors) {
  Neighbours graph(variables);
  for (const Factor& factor : factors) {
    for (const int variable : factor.variables) {
      std::ranges::remove_copy(factor.variables, std::back_inserter(graph[variable]), variable);
    }
  }
  for (std::vector<int>& list : graph) sort_uniquely(list);
  return graph;
}

std::vector<int> breadth_first_order(const Neighbours& graph) {
  std::vector<int> order;
  std::vector<bool> seen(graph.size());
  const auto reach = [&](int vertex) {
    if (!seen[vertex]) order.push_back(vertex);
    seen[vertex] = true;
  };
  std::size_t next = 0;
  for (int root = 0; root < std::ssize(graph); ++root) {
    for (reach(root); next < order.size(); ++next) std::ranges::for_each(graph[order[next]], reach);
  }
  return order;
}

std::vector<int> colour_order(const Neighbours& graph) {
  std::vector<int> colours(graph.size());
  std::vector<int> barred_for(graph.size() + 1, -1);
  for (int vertex = 0; vertex < std::ssize(graph); ++vertex) {
    for (const int neighbour : graph[vertex]) {
      if (neighbour < vertex) barred_for[colours[neighbour]] = vertex;
    }
    while (barred_for[colours[vertex]] == vertex) ++colours[vertex];
  }
  std::vector<int> order(graph.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](int vertex) { return colours[vertex]; });
  return order;
}

std::vector<int> ranks_in(std::span<const int> order, std::size_t vertices) {
  std::vector<int> ranks(vertices, -1);
  for (int rank = 0; const int vertex : order) ranks[vertex] = rank++;
  return ranks;
}

Neighbours renumber(const Neighbours& graph, std::span<const int> order) {
  const std::vector<int> ranks = ranks_in(order, graph.size());
  Neighbours renumbered;
  renumbered.reserve(order.size());
  for (const int vertex : order) {
    std::vector<int>& list = renumbered.emplace_back(graph[vertex]);
    for (int& neighbour : list) neighbour = ranks[neighbour];
    std::erase(list, -1);
    std::ranges::sort(list);
  }
  return renumbered;
}

bool is_forest(int variables, std::span<const Factor> factors) {
  DisjointSets trees(variables);
  for (const Factor& factor : factors) {
    for (std::size_t position = 1; position < factor.variables.size(); ++position) {
      if (!trees.join(factor.variables[0], factor.variables[position])) return false;
    }
  }
  return true;
}

Sweep::Sweep(const Workers& workers, const Neighbours& graph, const std::function<double(int)>& work)
    : workers_(workers) {
  constexpr double kNanosecondsPerRun = 20'000;
  std::vector<int> wave_of(graph.size());
  for (int begin = 0, end = 0; begin < std::ssize(graph); begin = end) {
    int wave = 0;
    for (double total = 0; end < std::ssize(graph) && total < kNanosecondsPerRun; total += work(end++)) {
      for (const int neighbour : graph[end]) {
        if (neighbour < begin) wave = std::max(wave, wave_of[neighbour] + 1);
      }
    }
    std::fill(wave_of.begin() + begin, wave_of.begin() + end, wave);
    if (wave == std::ssize(waves_)) waves_.emplace_back();
    waves_[wave].push_back({begin, end});
  }
}

void Sweep::for_each_run(Way way, const Workers::RangeBody& body) const {
  for (std::size_t step = 0; step < waves_.size(); ++step) {
    const std::vector<Run>& wave = waves_[way == Way::kForward ? step : waves_.size() - 1 - step];
    workers_.for_each_range(std::ssize(wave), 1,
                            [&](std::int64_t run, std::int64_t /*end*/) { body(wave[run].begin, wave[run].end); });
  }
}

}  // namespace julesz::graphs
