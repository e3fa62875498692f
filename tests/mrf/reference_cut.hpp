// A plain maximum flow on explicit arcs, by shortest augmenting paths. It shares nothing with the engine's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "mrf/models.hpp"

namespace julesz::testing {

class ReferenceFlow {
 public:
  explicit ReferenceFlow(int nodes) : arcs_from_(nodes) {}

  void add_arc(int from, int to, std::int64_t capacity) {
    arcs_from_[from].push_back(static_cast<int>(arcs_.size()));
    arcs_.push_back({to, capacity});
    arcs_from_[to].push_back(static_cast<int>(arcs_.size()));
    arcs_.push_back({from, 0});
  }

  /// 1 for each node that the source reaches once the flow is greatest.
  std::vector<std::int32_t> source_side(int source, int sink) {
    while (search(source, sink)) {
      next_arc_.assign(arcs_from_.size(), 0);
      while (push(source, sink, INT64_MAX) > 0) {
      }
    }
    std::vector<std::int32_t> side(depths_.size());
    std::ranges::transform(depths_, side.begin(), [](int depth) { return depth > 0 ? 1 : 0; });
    return side;
  }

 private:
  struct Arc {
    int to;
    std::int64_t room;
  };

  bool search(int source, int sink) {
    depths_.assign(arcs_from_.size(), 0);
    depths_[source] = 1;
    std::vector<int> queue{source};
    for (std::size_t next = 0; next < queue.size(); ++next) {
      for (const int index : arcs_from_[queue[next]]) {
        const auto [to, room] = arcs_[index];
        if (room == 0 || depths_[to] > 0) continue;
        depths_[to] = depths_[queue[next]] + 1;
        queue.push_back(to);
      }
    }
    return depths_[sink] > 0;
  }

  std::int64_t push(int node, int sink, std::int64_t most) {
    if (node == sink) return most;
    for (std::size_t& next = next_arc_[node]; next < arcs_from_[node].size(); ++next) {
      const int index = arcs_from_[node][next];
      const auto [to, room] = arcs_[index];
      if (room == 0 || depths_[to] != depths_[node] + 1) continue;
      if (const std::int64_t sent = push(to, sink, std::min(most, room)); sent > 0) {
        arcs_[index].room -= sent;
        arcs_[index ^ 1].room += sent;
        return sent;
      }
    }
    return 0;
  }

  std::vector<Arc> arcs_;
  std::vector<std::vector<int>> arcs_from_;
  std::vector<int> depths_;
  std::vector<std::size_t> next_arc_;
};

/// The best labelling with the fewest ones, for two labels, no negative costs and a table whose diagonal is 0.
inline std::vector<std::int32_t> reference_cut(const TestModel<std::int32_t>& model) {
  const int width = model.size.width;
  const auto sites = static_cast<int>(model.size.area());
  ReferenceFlow flow(sites + 2);
  const auto add_edge = [&](int kind, int index, int first, int second) {
    const std::int64_t weight = model.weights[kind].empty() ? (kind < 2 ? 1 : 0) : model.weights[kind][index];
    flow.add_arc(first, second, weight * model.pairwise[2]);
    flow.add_arc(second, first, weight * model.pairwise[1]);
  };
  for (int site = 0; site < sites; ++site) {
    flow.add_arc(sites, site, model.unary[2 * site]);
    flow.add_arc(site, sites + 1, model.unary[2 * site + 1]);
    const int y = site / width;
    const bool right = site % width + 1 < width;
    const bool down = site + width < sites;
    if (right) add_edge(0, site - y, site, site + 1);
    if (down) add_edge(1, site, site, site + width);
    if (right && down) {
      add_edge(2, site - y, site, site + width + 1);
      add_edge(3, site - y, site + 1, site + width);
    }
  }
  std::vector<std::int32_t> labels = flow.source_side(sites, sites + 1);
  labels.resize(sites);
  return labels;
}

}  // namespace julesz::testing
