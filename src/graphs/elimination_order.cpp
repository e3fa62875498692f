#include "graphs/elimination_order.hpp"

#include <queue>

#include "kernels/random/draws.hpp"

namespace julesz::graphs {
namespace {

/// Eliminates next the variable whose neighbours lack the fewest edges, and keeps those counts up to date.
class MinFill {
 public:
  explicit MinFill(const Neighbours& graph) : vertices_(graph.size()) {
    for (int vertex = 0; vertex < std::ssize(graph); ++vertex) {
      for (const int neighbour : graph[vertex]) {
        if (neighbour > vertex) join(vertex, neighbour);
      }
    }
  }

  /// Empty if a cluster passes kLargestTable, or their sum passes `most_work`. Each attempt weighs the counts anew.
  std::vector<int> order(const Workers& workers, std::span<const int> counts, int attempt, double most_work) {
    const Draws draws{.purpose = Purpose::kEliminationOrder, .step = static_cast<std::uint64_t>(attempt)};
    for (int index = 0; Vertex& vertex : vertices_) {
      const RandomBlock random = draws.at(index);
      vertex.weight = uniform_between(random.words[0], 1, 1 + 0.3 * (attempt % 3));
      // Of two variables with equal fill, the one with more labels is better gone.
      vertex.offset = uniform_between(random.words[1], 0, 1) - (attempt % 2) * std::log2(counts[index]);
      touch(index++);
    }
    std::vector<int> order;
    for (double work = 0; order.size() < vertices_.size();) {
      workers.throw_if_cancelled();
      const int next = order.emplace_back(take_best());
      const std::vector<int> clique = living_neighbours(next);
      const double entries = counts[next] * count_entries(clique, counts);
      work += entries;
      if (entries > kLargestTable || work > most_work) return {};
      eliminate(next, clique);
    }
    return order;
  }

  /// Roughly in nanoseconds, and the same on every machine.
  [[nodiscard]] double effort() const { return effort_; }

 private:
  struct Vertex {
    std::vector<int> neighbours;  ///< In rising order. Some may be gone.
    int degree = 0;
    std::int64_t fill = 0;
    double weight = 1;
    double offset = 0;
    bool gone = false;
    bool touched = false;

    [[nodiscard]] double score() const { return static_cast<double>(fill) * weight + offset; }
  };

  void touch(int vertex) {
    if (!std::exchange(vertices_[vertex].touched, true)) touched_.push_back(vertex);
  }

  int take_best() {
    for (const int vertex : touched_) {
      vertices_[vertex].touched = false;
      queue_.emplace(vertices_[vertex].score(), vertex);
      effort_ += 100;
    }
    touched_.clear();
    while (true) {
      const auto [score, vertex] = queue_.top();
      queue_.pop();
      if (!vertices_[vertex].gone && score == vertices_[vertex].score()) return vertex;
    }
  }

  const std::vector<int>& living_neighbours(int vertex) {
    std::erase_if(vertices_[vertex].neighbours, [this](int neighbour) { return vertices_[neighbour].gone; });
    return vertices_[vertex].neighbours;
  }

  [[nodiscard]] bool are_joined(int first, int second) {
    effort_ += 10;
    return std::ranges::binary_search(vertices_[first].neighbours, second);
  }

  void join(int first, int second) {
    if (vertices_[first].degree > vertices_[second].degree) std::swap(first, second);
    int shared = 0;
    for (const int neighbour : living_neighbours(first)) {
      if (!are_joined(second, neighbour)) continue;
      ++shared;
      --vertices_[neighbour].fill;
      touch(neighbour);
    }
    for (const auto& [end, other] : {std::pair(first, second), std::pair(second, first)}) {
      Vertex& vertex = vertices_[end];
      vertex.fill += vertex.degree++ - shared;
      vertex.neighbours.insert(std::ranges::lower_bound(vertex.neighbours, other), other);
    }
  }

  void eliminate(int vertex, std::span<const int> clique) {
    for (std::size_t first = 0; first < clique.size(); ++first) {
      for (const int second : clique.first(first)) {
        if (!are_joined(clique[first], second)) join(clique[first], second);
      }
    }
    vertices_[vertex].gone = true;
    for (const int neighbour : clique) {
      vertices_[neighbour].fill -= vertices_[neighbour].degree-- - std::ssize(clique);
      touch(neighbour);
    }
  }

  std::vector<Vertex> vertices_;
  std::vector<int> touched_;
  std::priority_queue<std::pair<double, int>, std::vector<std::pair<double, int>>, std::greater<>> queue_;
  double effort_ = 0;
};

/// Replaces `best` if `order` takes less work.
void consider(const Model& model, std::vector<int> order, std::optional<EliminationPlan>& best) {
  if (std::ssize(order) != model.variables()) return;
  const std::vector<int> steps = ranks_in(order, order.size());
  EliminationPlan plan{.scopes = std::vector<std::vector<int>>(order.size())};
  for (int step = 0; const int variable : order) {
    model.workers().throw_if_cancelled();
    std::vector<int>& scope = plan.scopes[step];
    for (const int neighbour : model.neighbours()[variable]) {
      if (steps[neighbour] > step) scope.push_back(steps[neighbour]);
    }
    sort_uniquely(scope);
    double entries = 1;
    for (const int later : scope) entries *= model.counts()[order[later]];
    plan.message_entries += entries;
    plan.cluster_entries += entries * model.counts()[variable];
    plan.largest_cluster = std::max(plan.largest_cluster, entries * model.counts()[variable]);
    if (plan.largest_cluster > kLargestTable || (best && plan.cluster_entries >= best->cluster_entries)) return;
    if (!scope.empty()) plan.scopes[scope[0]].insert(plan.scopes[scope[0]].end(), scope.begin() + 1, scope.end());
    ++step;
  }
  plan.order = std::move(order);
  best = std::move(plan);
}

/// A graph that can be eliminated within kLargestTable has at most this many edges for each vertex.
bool is_too_dense(const Neighbours& graph) {
  double ends = 0;
  for (const std::vector<int>& list : graph) ends += static_cast<double>(list.size());
  return ends / 2 > std::log2(kLargestTable) * static_cast<double>(graph.size());
}

/// Min-fill would get through most of a huge grid before it failed, but fails as surely on a corner of it.
bool fails_on_a_part(const Model& model) {
  constexpr int kPart = 1 << 12;
  if (model.variables() < 2 * kPart) return false;
  std::vector<int> part(kPart);
  std::iota(part.begin(), part.end(), 0);
  return MinFill(renumber(model.neighbours(), part)).order(model.workers(), model.counts(), 0, kInfinity).empty();
}

}  // namespace

std::optional<EliminationPlan> plan_elimination(const Model& model, std::span<const int> hint) {
  if (is_too_dense(model.neighbours())) return std::nullopt;
  std::optional<EliminationPlan> best;
  // On grids, sweeps beat min-fill: the hint, the breadth-first order backwards, and the graph's own order.
  consider(model, {hint.begin(), hint.end()}, best);
  std::vector<int> sweep(model.variables());
  std::iota(sweep.rbegin(), sweep.rend(), 0);
  consider(model, sweep, best);
  std::ranges::sort(sweep, {}, [&](int variable) { return model.sources()[variable]; });
  consider(model, sweep, best);
  if (fails_on_a_part(model)) return best;

  // In nanoseconds. An entry takes about one, so the search costs a fraction of the elimination.
  constexpr double kEffortPerEntry = 0.5;
  constexpr double kMostEffort = 1e9;
  constexpr double kEffortWithoutAPlan = 5e7;
  const auto worthwhile = [&] {
    return best ? std::min(best->cluster_entries * kEffortPerEntry, kMostEffort) : kEffortWithoutAPlan;
  };
  const MinFill start(model.neighbours());
  double effort = 0;
  for (int attempt = 0; effort < worthwhile(); ++attempt) {
    MinFill search = start;
    consider(model, search.order(model.workers(), model.counts(), attempt, best ? best->cluster_entries : kInfinity),
             best);
    effort += search.effort();
  }
  return best;
}

}  // namespace julesz::graphs
