// Plain graphs, and orders in which to visit their vertices.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include "julesz/factor_graph.hpp"
#include "runtime/workers.hpp"

namespace julesz::graphs {

/// Each vertex's neighbours, in rising order.
using Neighbours = std::vector<std::vector<int>>;

void sort_uniquely(std::vector<int>& list);

/// Joins the variables that share a factor.
Neighbours neighbours_of(int variables, std::span<const Factor> factors);

/// One component after another, each from its first vertex.
std::vector<int> breadth_first_order(const Neighbours& graph);

/// Colour by colour, under a greedy colouring.
std::vector<int> colour_order(const Neighbours& graph);

/// Where each vertex comes in `order`, and -1 for those that it leaves out.
std::vector<int> ranks_in(std::span<const int> order, std::size_t vertices);

/// The part of a graph that `order` names, numbered in that order.
Neighbours renumber(const Neighbours& graph, std::span<const int> order);

class DisjointSets {
 public:
  explicit DisjointSets(int items) : parents_(items) { std::iota(parents_.begin(), parents_.end(), 0); }

  /// False if they were in one set already.
  bool join(int first, int second) {
    first = root(first);
    second = root(second);
    parents_[std::max(first, second)] = std::min(first, second);
    return first != second;
  }

 private:
  int root(int item) {
    while (parents_[item] != item) item = parents_[item] = parents_[parents_[item]];
    return item;
  }

  std::vector<int> parents_;
};

/// Whether the bipartite graph of variables and factors has no cycle.
bool is_forest(int variables, std::span<const Factor> factors);

enum class Way : std::uint8_t { kForward, kBackward };

/// Visits a graph's vertices with the effect of doing so one by one in order. Runs of vertices that no edge joins go
/// to different threads, so a visit may write what is its own and read what is its neighbours'.
class Sweep {
 public:
  /// `work` gives the nanoseconds that a visit takes, roughly.
  Sweep(const Workers& workers, const Neighbours& graph, const std::function<double(int)>& work);

  /// `visit(vertex, scratch)`. Throws Cancelled.
  template <class Scratch, class Visit>
  void run(Way way, const Visit& visit) const {
    for_each_run(way, [&](std::int64_t begin, std::int64_t end) {
      Scratch scratch{};
      for (std::int64_t step = begin; step < end; ++step) {
        visit(static_cast<int>(way == Way::kForward ? step : begin + end - 1 - step), scratch);
      }
    });
  }

 private:
  struct Run {
    int begin;
    int end;
  };

  void for_each_run(Way way, const Workers::RangeBody& body) const;

  const Workers& workers_;
  std::vector<std::vector<Run>> waves_;
};

}  // namespace julesz::graphs
