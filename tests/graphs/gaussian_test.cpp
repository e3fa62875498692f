#include <atomic>

#include "graphs/graphs.hpp"
#include "julesz/gaussian_bp.hpp"

namespace julesz::testing {
namespace {

using ::testing::HasSubstr;

struct System {
  std::vector<MatrixEntry> a;
  std::vector<double> b;

  [[nodiscard]] GaussianSolution solve(Context& context = cpu(), const GaussianOptions& options = {}) const {
    return julesz::solve(context, GaussianModel{a, b}, options);
  }

  [[nodiscard]] std::vector<double> times(const std::vector<double>& x) const {
    std::vector<double> product(b.size());
    for (const auto [row, column, value] : a) product[row] += value * x[column];
    return product;
  }

  /// The diagonal of A's inverse, by Gauss-Jordan elimination in place.
  [[nodiscard]] std::vector<double> variances() const {
    std::vector<std::vector<double>> dense(b.size(), std::vector<double>(b.size()));
    for (const auto [row, column, value] : a) dense[row][column] += value;
    for (std::size_t pivot = 0; pivot < b.size(); ++pivot) {
      const double scale = std::exchange(dense[pivot][pivot], 1);
      for (double& value : dense[pivot]) value /= scale;
      for (std::size_t row = 0; row < b.size(); ++row) {
        const double factor = row == pivot ? 0 : std::exchange(dense[row][pivot], 0);
        for (std::size_t column = 0; column < b.size(); ++column) dense[row][column] -= factor * dense[pivot][column];
      }
    }
    std::vector<double> diagonal(b.size());
    for (std::size_t row = 0; row < b.size(); ++row) diagonal[row] = dense[row][row];
    return diagonal;
  }
};

/// Diagonally dominant, with couplings from -1 to `highest`.
System random_system(Dice& dice, int size, const std::vector<std::vector<int>>& edges, double highest) {
  System system;
  for (const std::vector<int>& edge : edges) {
    const double coupling = dice.uniform(-1, highest);
    for (const int end : {0, 1}) {
      system.a.push_back({edge[end], edge[1 - end], coupling});
      system.a.push_back({edge[end], edge[end], std::abs(coupling)});
    }
  }
  for (int row = 0; row < size; ++row) {
    system.a.push_back({row, row, dice.uniform(0.01, 0.2)});
    system.b.push_back(dice.normal(1));
  }
  return system;
}

TEST(GaussianBp, IsExactOnTreesAtOnce) {
  Dice dice(1);
  for (const int size : {1, 2, 60}) {
    const std::vector<int> names = dice.shuffled(size);
    std::vector<std::vector<int>> edges;
    for (int child = 1; child < size; ++child) edges.push_back({names[dice.below(child)], names[child]});
    const System system = random_system(dice, size, edges, 1);
    const GaussianSolution solution = system.solve();
    EXPECT_TRUE(solution.converged);
    EXPECT_LE(solution.iterations, 2);
    EXPECT_LE(worst_error(system.times(solution.means), system.b), 1e-12);
    EXPECT_LE(worst_error(solution.variances, system.variances()), 1e-12);
  }
}

TEST(GaussianBp, MeansSolveLoopySystemsAtAnyThreadCount) {
  Dice dice(2);
  Context single({.device = "cpu", .threads = 1});
  const System system = random_system(dice, 121 * 121, grid_edges(121, 121, true), 1);
  const GaussianSolution solution = system.solve();
  EXPECT_TRUE(solution.converged);
  EXPECT_LE(worst_error(system.times(solution.means), system.b), 1e-6);
  EXPECT_TRUE(system.solve(single).means == solution.means);

  const GaussianSolution early = system.solve(cpu(), {.iterations = 5});
  EXPECT_FALSE(early.converged);
  EXPECT_EQ(early.iterations, 5);
  EXPECT_NEAR(early.residual * worst_error(system.b, std::vector<double>(system.b.size())),
              worst_error(system.times(early.means), system.b), 1e-12);
}

TEST(GaussianBp, VariancesAreTooSmallOnAttractiveLoops) {
  Dice dice(3);
  const System system = random_system(dice, 49, grid_edges(7, 7), -0.1);
  EXPECT_THAT(system.solve().variances, ::testing::Pointwise(::testing::Lt(), system.variances()));
}

TEST(GaussianBp, BadSystemsAreNamed) {
  const auto refusal = [](const System& system) { return failure_of([&] { return system.solve(); }); };
  EXPECT_THAT(refusal({}), HasSubstr("b must have 1 to"));
  EXPECT_THAT(refusal({{{0, 1, 1}}, {1}}), HasSubstr("an entry at (0, 1), but b has 1 values"));
  EXPECT_THAT(refusal({{{0, 0, NAN}}, {1}}), HasSubstr("A holds nan at (0, 0)"));
  EXPECT_THAT(refusal({{{0, 0, 1}}, {HUGE_VAL}}), HasSubstr("b holds inf at 0"));
  EXPECT_THAT(refusal({{{0, 0, 1}}, {1, 1}}), HasSubstr("positive diagonal, but has 0 at (1, 1)"));
  EXPECT_THAT(refusal({{{0, 0, 1}, {1, 1, 1}, {0, 1, 0.5}}, {1, 1}}), HasSubstr("must be symmetric"));
  for (const double coupling : {1.0, 2.0}) {
    EXPECT_THAT(refusal({{{0, 0, 1}, {1, 1, 1}, {0, 1, coupling}, {1, 0, coupling}}, {1, 1}}), HasSubstr("broke down"));
  }
  const System good{{{0, 0, 1}}, {1}};
  EXPECT_THAT(failure_of([&] { return good.solve(cpu(), {.iterations = 0}); }), HasSubstr("iterations"));
  const std::atomic<bool> cancel = true;
  Context cancelled({.device = "cpu", .cancel = &cancel});
  EXPECT_THROW(static_cast<void>(good.solve(cancelled)), Cancelled);
}

}  // namespace
}  // namespace julesz::testing
