// Grids that are solved as factor graphs.
#include "graphs/graphs.hpp"
#include "mrf/models.hpp"
#include "mrf/via_graph.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using ::testing::HasSubstr;

class GridRouteTest : public DeviceTest {};

TEST_P(GridRouteTest, ExactMatchesEnumeration) {
  std::mt19937 random(1);
  for (const Size size : {Size{1, 1}, Size{1, 5}, Size{4, 2}}) {
    for (const int neighbours : {0, 4, 8}) {
      auto model = random_model(2, size, random_costs<std::int32_t>(random, 9, -3, 3), 9, neighbours);
      model.unary[1] = model.pairwise[5] = kForbidden<std::int32_t>;
      const Enumerated truth = enumerate(model, 4);
      const auto exact = [&](Context& context, Task task) {
        return solve(context, model.view(), {.method = Method::kExact, .task = task, .temperature = 4});
      };
      const auto labels = same_as_scalar([&](Context& context) { return exact(context, Task::kMap).labels; });
      EXPECT_EQ(model.energy(labels), truth.least_energy);
      const GridSolution solution = exact(cpu(), Task::kMarginals);
      EXPECT_NEAR(solution.log_z.value(), truth.log_z, 1e-10);
      EXPECT_LE(worst_error(solution.marginals, truth.marginals), 1e-7);
    }
  }
}

JULESZ_TEST_ON_EVERY_DEVICE(GridRouteTest);

TEST(GridRoute, AFactorGraphHasItsGridsEnergy) {
  std::mt19937 random(2);
  auto model = random_model(3, {7, 5}, random_costs<float>(random, 16, -2, 2), 5, 8);
  const auto labels = random_costs<std::int32_t>(random, 35, 0, 3);
  EXPECT_NEAR(plain_energy(to_factor_graph(model.view()), labels), model.energy(labels), 1e-10);
  model.unary.pop_back();
  EXPECT_THAT(failure_of([&] { to_factor_graph(model.view()); }), HasSubstr("unary has 139 values"));
}

TEST(GridRoute, PlaquettesSolveALadderAndTreesBoundIt) {
  std::mt19937 random(3);
  for (const int neighbours : {4, 8}) {
    const auto model = random_model(4, {4, 2}, random_costs<float>(random, 9, -1, 1), 2, neighbours);
    const Enumerated truth = enumerate(model);
    const GridSolution solution = solve(cpu(), model.view(), {.method = Method::kGbp, .task = Task::kMarginals});
    EXPECT_NEAR(solution.log_z.value(), truth.log_z, 1e-7);
    EXPECT_LE(worst_error(solution.marginals, truth.marginals), 1e-7);
    EXPECT_GT(solve(cpu(), model.view(), {.method = Method::kTrws, .task = Task::kMarginals}).log_z, truth.log_z);
  }
}

TEST(GridRoute, EliminationStaysWithinItsEstimate) {
  for (const Size size : {Size{60, 10}, Size{10, 60}}) {
    const auto model = random_model(5, size, potts_costs(2, 1.0F), 2, 8);
    const auto bytes = static_cast<std::int64_t>(8 * elimination_work(size, 2, true));
    Context tight({.device = "cpu", .memory_limit = bytes});
    EXPECT_TRUE(solve(tight, model.view(), {.method = Method::kExact}).converged);
  }
}

TEST(GridRoute, LargeGridsAreRefused) {
  const auto exact = [](Size size, int labels) {
    const auto model = random_model(6, size, potts_costs(labels, 1.0F));
    return failure_of<OutOfMemory>([&] { solve(cpu(), model.view(), {.method = Method::kExact}); });
  };
  EXPECT_THAT(exact({100, 100}, 16), HasSubstr("exact elimination of a 100x100 grid with 16 labels"));
  EXPECT_THAT(exact({100, 100}, 2), HasSubstr("exact elimination needs"));
  const auto model = random_model(7, {40, 40}, potts_costs(256, 1.0F));
  EXPECT_THAT(failure_of([&] { solve(cpu(), model.view(), {.method = Method::kGbp}); }), HasSubstr("at most 8 labels"));
  EXPECT_THAT(failure_of([&] { solve(cpu(), model.view(), {.method = Method::kTrws, .task = Task::kMarginals}); }),
              HasSubstr("too large for marginals by trws"));
}

}  // namespace
}  // namespace julesz::testing
