#include "graphs/shares.hpp"

namespace julesz::graphs {

std::vector<double> edge_appearances(const Model& model) {
  constexpr int kFewestForests = 16;
  std::vector<double> uses(model.factors().size());
  std::vector<int> edges(uses.size());
  std::iota(edges.begin(), edges.end(), 0);
  std::vector<int> taken;
  std::vector<int> left;
  int forests = 0;
  for (; forests < kFewestForests || (!edges.empty() && uses[edges[0]] == 0); ++forests) {
    model.workers().throw_if_cancelled();
    DisjointSets trees(model.variables());
    taken.clear();
    left.clear();
    for (const int edge : edges) {
      const std::vector<int>& ends = model.factors()[edge].variables;
      (trees.join(ends[0], ends[1]) ? taken : left).push_back(edge);
    }
    for (const int edge : taken) ++uses[edge];
    std::ranges::merge(left, taken, edges.begin(), [&](int first, int second) { return uses[first] < uses[second]; });
  }
  for (double& share : uses) share /= forests;
  return uses;
}

std::vector<double> chain_shares(const Model& model) {
  std::vector<double> shares(model.variables());
  for (int variable = 0; double& share : shares) {
    const std::span<const Link> links = model.links(variable++);
    const auto later = std::ranges::count(links, 0, &Link::position);
    share = 1 / static_cast<double>(std::max({later, std::ssize(links) - later, std::ptrdiff_t{1}}));
  }
  return shares;
}

}  // namespace julesz::graphs
