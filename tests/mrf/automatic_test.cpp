#include <gtest/gtest.h>

#include "mrf/models.hpp"

namespace julesz::testing {
namespace {

class Automatic : public ::testing::Test {
 protected:
  GridSolution run(const TestModel<std::int32_t>& model, const SolveOptions& options = {}) {
    GridSolution solution = solve(context_, model.view(), options);
    EXPECT_EQ(solution.energy, model.energy(solution.labels));
    return solution;
  }

 private:
  Context context_{{.device = "cpu"}};
};

TEST_F(Automatic, SmallModelsAreSolvedExactly) {
  const auto model = random_model(1, {3, 3}, potts_costs(3, -6), 20, 8);
  const Enumerated exact = enumerate(model);
  EXPECT_EQ(run(model).energy, exact.least_energy);
  EXPECT_NEAR(run(model, {.task = Task::kMarginals}).log_z.value(), exact.log_z, 1e-7);
}

TEST_F(Automatic, EachKindOfModelGetsItsMethod) {
  constexpr Size kSize{40, 33};
  EXPECT_EQ(run(random_model(1, kSize, potts_costs(2, 5))).method, Method::kCut);
  EXPECT_EQ(run(random_model(2, kSize, potts_costs(3, 5))).method, Method::kTrws);
  EXPECT_EQ(run(random_model(3, kSize, potts_costs(3, 5), 20, 8)).method, Method::kExpansion);
  EXPECT_EQ(run(random_model(4, kSize, potts_costs(3, -5), 20, 8)).method, Method::kAnneal);
  EXPECT_EQ(run(random_model(5, kSize, potts_costs(3, 1)), {.task = Task::kMarginals}).method, Method::kBp);
}

TEST_F(Automatic, AConstantAddedToTheCostsDoesNotStopItEarly) {
  auto model = random_model(1, {40, 33}, potts_costs(4, 5));
  const double plain = run(model).energy;
  for (std::int32_t& cost : model.unary) cost += 1'000'000;
  EXPECT_NEAR(run(model).energy - 1e6 * 40 * 33, plain, 0.001 * plain);
}

TEST_F(Automatic, ASpinGlassGetsBetterLabelsThanTrwsDecodes) {
  auto model = random_model(1, {30, 30}, potts_costs(2, 10), 2);
  std::mt19937 random(2);
  for (auto& weights : model.weights) weights = random_costs<std::int32_t>(random, std::ssize(weights), -3, 3);
  const GridSolution alone = run(model, {.method = Method::kTrws});
  const GridSolution chosen = run(model);
  EXPECT_LT(chosen.energy, alone.energy);
  EXPECT_EQ(chosen.lower_bound, alone.lower_bound);
}

}  // namespace
}  // namespace julesz::testing
