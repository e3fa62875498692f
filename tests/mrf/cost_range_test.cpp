// Models whose costs span more than a float can hold.
#include <numeric>

#include "mrf/models.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using enum Method;
using CostRangeTest = DeviceTest;

TEST_P(CostRangeTest, HugeCostsThatMeanNeverDoNotSpoilTrws) {
  for (const float never : {kForbidden<float>, 1e9F}) {
    auto model = random_model(1, {4, 2}, truncated_linear_costs(4, 0.2F, 9.0F), 1);
    std::ranges::replace_if(model.pairwise, [](float cost) { return cost > 0.3; }, never);
    model.weights = {};
    std::fill_n(model.unary.begin() + 1, 3, 1e9F);
    std::fill_n(model.unary.end() - 4, 3, 1e9F);
    const double optimum = enumerate(model).least_energy;
    const GridSolution found = solve(context(), model.view(), {.method = kTrws});
    EXPECT_NEAR(found.energy, optimum, 0.01);
    EXPECT_LE(found.lower_bound.value(), optimum + 1e-6);
    EXPECT_GE(found.lower_bound.value(), optimum - 0.05);
  }
}

TEST_P(CostRangeTest, HugeCostsActAsInfiniteOnesInBp) {
  const auto solve_with = [&](float never) {
    auto model = random_model(1, {9, 8}, truncated_linear_costs(6, 2.0F, 99.0F));
    std::ranges::replace_if(model.pairwise, [](float cost) { return cost > 2; }, never);
    return solve(context(), model.view(), {.method = kBp, .iterations = 30}).energy;
  };
  const double expected = solve_with(kForbidden<float>);
  EXPECT_NEAR(solve_with(1e9), expected, 0.01 * expected);
}

TEST_P(CostRangeTest, AHugeWeightDoesNotSpoilTheCut) {
  auto model = random_model(2, {4, 3}, potts_costs(2, 0.1F), 1);
  model.weights[0][4] = 1e20F;
  const GridSolution found = solve(context(), model.view(), {.method = kCut});
  EXPECT_NEAR(found.energy, enumerate(model).least_energy, 1e-9);
  EXPECT_EQ(found.lower_bound, found.energy);
}

TEST_P(CostRangeTest, MarginalsOfTiedLargeCostsSumToOne) {
  auto model = random_model(3, {5, 4}, potts_costs(3, 1), 2);
  for (auto* costs : {&model.unary, &model.pairwise}) {
    for (std::int32_t& cost : *costs) cost *= 100'000'000;
  }
  const GridSolution found = solve(context(), model.view(), {.method = kBp, .task = Task::kMarginals, .iterations = 9});
  for (auto site = found.marginals.begin(); site != found.marginals.end(); site += 3) {
    EXPECT_NEAR(std::accumulate(site, site + 3, 0.0), 1, 1e-6);
  }
}

TEST_P(CostRangeTest, AConstantInTheTableOnlyShiftsMeanField) {
  auto model = random_model(4, {5, 4}, potts_costs(3, 2), 4);
  const SolveOptions options{.method = kMeanField, .task = Task::kMarginals};
  const GridSolution plain = solve(context(), model.view(), options);
  const double before = model.energy(plain.labels);
  for (std::int32_t& cost : model.pairwise) cost += 100'000'000;
  const GridSolution raised = solve(context(), model.view(), options);
  EXPECT_EQ(raised.marginals, plain.marginals);
  EXPECT_NEAR(raised.log_z.value() + model.energy(plain.labels), plain.log_z.value() + before, 1e-4);
}

TEST_P(CostRangeTest, ForbiddenLabelsNeverCountAsConverged) {
  // Each 2 x 2 block would need four colours.
  auto model = random_model(5, {3, 3}, std::vector<float>{HUGE_VALF, 0, 0, HUGE_VALF}, 1, 8);
  EXPECT_FALSE(solve(context(), model.view(), {.method = kIcm}).converged);
}

JULESZ_TEST_ON_EVERY_DEVICE(CostRangeTest);

}  // namespace
}  // namespace julesz::testing
