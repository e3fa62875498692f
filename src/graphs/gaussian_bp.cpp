// Weiss and Freeman 2001.
#include "julesz/gaussian_bp.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "graphs/sparse_matrix.hpp"
#include "julesz/errors.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {
namespace graphs {
namespace {

/// exp(-precision x^2 / 2 + pull x).
struct Bell {
  double precision = 0;
  double pull = 0;
};

/// A forest is solved by one pass to its roots and one back. Otherwise, colours give the threads most to share.
std::vector<int> visiting_order(const Neighbours& graph) {
  DisjointSets trees(static_cast<int>(graph.size()));
  for (int vertex = 0; vertex < std::ssize(graph); ++vertex) {
    for (const int neighbour : graph[vertex]) {
      if (neighbour < vertex && !trees.join(neighbour, vertex)) return colour_order(graph);
    }
  }
  return breadth_first_order(graph);
}

class GaussianMessages {
 public:
  GaussianMessages(const Workers& workers, const SparseMatrix& a, std::span<const double> b)
      : workers_(workers),
        order_(visiting_order(a.columns)),
        a_(a.permuted(order_)),
        sweep_(workers, a_.columns, [this](int row) { return 2.0 + static_cast<double>(a_.columns[row].size()); }),
        messages_(a_.values.size()) {
    for (int row = 0; const int source : order_) {
      b_.push_back(b[source]);
      beliefs_.push_back({a_.diagonal[row], b[source]});
      for (const int column : a_.columns[row]) edges_.push_back({column, static_cast<int>(a_.find(column, row))});
      ++row;
    }
    means_.resize(b.size());
    earlier_precisions_ = a_.diagonal;
  }

  void iterate() {
    for (const Way way : {Way::kBackward, Way::kForward}) {
      sweep_.run<bool>(way, [&](int row, bool /*scratch*/) { visit(row, way); });
    }
  }

  /// The largest |Ax - b|, and the largest relative change in a precision since the last call.
  std::pair<double, double> measure() {
    const double change = largest([this](int row) {
      const auto [precision, pull] = beliefs_[row];
      means_[row] = pull / precision;
      if (!(precision > 0) || !std::isfinite(1 / precision) ||
          !(std::abs(means_[row]) < kMaxGraphCost * kMaxGraphCost)) {
        throw InvalidArgument("Gaussian BP broke down: A is not positive definite, or is far from diagonally dominant");
      }
      return std::abs(std::exchange(earlier_precisions_[row], precision) / precision - 1);
    });
    const double residual = largest([this](int row) {
      double sum = a_.diagonal[row] * means_[row] - b_[row];
      for (std::int64_t edge = a_.starts[row]; edge < a_.starts[row + 1]; ++edge) {
        sum += a_.values[edge] * means_[edges_[edge].column];
      }
      return std::abs(sum);
    });
    return {residual, change};
  }

  void write(GaussianSolution& solution) const {
    solution.means.resize(order_.size());
    solution.variances.resize(order_.size());
    for (int row = 0; const int source : order_) {
      solution.means[source] = means_[row];
      solution.variances[source] = 1 / beliefs_[row++].precision;
    }
  }

 private:
  struct Edge {
    int column;
    int reverse;
  };

  /// Renews the messages from the neighbours that this pass has visited.
  void visit(int row, Way way) {
    Bell belief{a_.diagonal[row], b_[row]};
    for (std::int64_t edge = a_.starts[row]; edge < a_.starts[row + 1]; ++edge) {
      const auto [column, reverse] = edges_[edge];
      if ((column < row) == (way == Way::kForward)) {
        const double gain = -a_.values[edge] / (beliefs_[column].precision - messages_[reverse].precision);
        messages_[edge] = {gain * a_.values[edge], gain * (beliefs_[column].pull - messages_[reverse].pull)};
      }
      belief.precision += messages_[edge].precision;
      belief.pull += messages_[edge].pull;
    }
    beliefs_[row] = belief;
  }

  double largest(const auto& measure_row) const {
    constexpr std::int64_t kRowsPerTask = 1 << 13;
    std::vector<double> parts(1 + order_.size() / kRowsPerTask);
    workers_.for_each_range(std::ssize(order_), kRowsPerTask, [&](std::int64_t begin, std::int64_t end) {
      double most = 0;
      for (auto row = static_cast<int>(begin); row < end; ++row) most = std::max(most, measure_row(row));
      parts[begin / kRowsPerTask] = most;
    });
    return std::ranges::max(parts);
  }

  const Workers& workers_;
  std::vector<int> order_;
  SparseMatrix a_;
  Sweep sweep_;
  std::vector<Bell> messages_;  ///< To each entry's row, from its column.
  std::vector<Edge> edges_;
  std::vector<double> b_;
  std::vector<Bell> beliefs_;
  std::vector<double> means_;
  std::vector<double> earlier_precisions_;
};

/// Returns the largest |b|.
double check(const GaussianModel& model, const GaussianOptions& options) {
  constexpr std::size_t kMostEntries = 1 << 30;
  if (options.iterations < 1)
    throw InvalidArgument(fmt::format("iterations must be 1 or more, not {}", options.iterations));
  if (!(options.tolerance >= 0) || std::isinf(options.tolerance)) {
    throw InvalidArgument(fmt::format("the tolerance must be finite and 0 or more, not {}", options.tolerance));
  }
  if (model.b.empty() || model.b.size() > kMaxGraphVariables || model.a.size() > kMostEntries) {
    throw InvalidArgument(fmt::format("b must have 1 to {} values and A at most {} entries, not {} and {}",
                                      kMaxGraphVariables, kMostEntries, model.b.size(), model.a.size()));
  }
  double largest = 0;
  for (std::size_t index = 0; const double value : model.b) {
    if (!(std::abs(value) <= kMaxGraphCost)) {
      throw InvalidArgument(fmt::format("b holds {} at {}; values lie within {:g} of 0", value, index, kMaxGraphCost));
    }
    largest = std::max(largest, std::abs(value));
    ++index;
  }
  return largest;
}

}  // namespace
}  // namespace graphs

GaussianSolution solve(Context& context, const GaussianModel& model, const GaussianOptions& options) {
  constexpr std::int64_t kBytesPerRow = 220;
  constexpr std::int64_t kBytesPerEntry = 64;
  // Measuring costs nearly as much as iterating.
  constexpr std::int64_t kIterationsPerMeasure = 8;
  const auto start = std::chrono::steady_clock::now();
  const double largest_b = graphs::check(model, options);
  Scheduler& scheduler = context.scheduler();
  scheduler.begin_job(fmt::format("Gaussian BP on {} variables", model.b.size()),
                      {.host = std::ssize(model.b) * kBytesPerRow + std::ssize(model.a) * kBytesPerEntry});
  graphs::GaussianMessages messages(
      scheduler.workers(), graphs::SparseMatrix::from_entries(static_cast<int>(model.b.size()), model.a), model.b);

  GaussianSolution solution;
  while (!solution.converged && solution.iterations < options.iterations) {
    scheduler.checkpoint(static_cast<double>(solution.iterations) / static_cast<double>(options.iterations));
    const std::int64_t batch = std::clamp<std::int64_t>(solution.iterations / 2, 1, kIterationsPerMeasure);
    for (const std::int64_t end = std::min(solution.iterations + batch, options.iterations); solution.iterations < end;
         ++solution.iterations) {
      messages.iterate();
    }
    const auto [residual, change] = messages.measure();
    solution.residual = largest_b > 0 ? residual / largest_b : residual;
    solution.converged = std::max(solution.residual, change) <= options.tolerance;
  }
  messages.write(solution);
  solution.elapsed = std::chrono::steady_clock::now() - start;
  return solution;
}

}  // namespace julesz
