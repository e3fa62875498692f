#include <gmock/gmock.h>

#include <numeric>

#include "julesz/errors.hpp"
#include "mrf/models.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using enum Method;
using enum Schedule;
using ::testing::DoubleNear;
using ::testing::Pointwise;

/// One of each shape that has its own code.
template <class Cost>
std::vector<std::vector<Cost>> tables(int labels) {
  std::mt19937 random(labels);
  std::vector<Cost> raised = truncated_linear_costs<Cost>(labels, 3, 5);
  for (Cost& cost : raised) cost -= 7;
  return {potts_costs<Cost>(labels, 5),
          raised,
          truncated_quadratic_costs<Cost>(labels, 2, 11),
          truncated_linear_costs<Cost>(labels, 1, 90),
          truncated_quadratic_costs<Cost>(labels, 1, 30),
          random_costs<Cost>(random, std::int64_t{labels} * labels, -4, 9)};
}

/// Viterbi's answer for a single row or column, or with `temperature` the forward algorithm's free energy.
template <class Cost>
double solve_chain(const TestModel<Cost>& model, double temperature = 0) {
  const auto combine = [&](double a, double b) {
    return std::min(a, b) - (temperature > 0 ? temperature * std::log1p(std::exp(-std::abs(a - b) / temperature)) : 0);
  };
  const int labels = model.labels;
  std::vector<double> best(model.unary.begin(), model.unary.begin() + labels);
  for (int site = 1; site < model.size.area(); ++site) {
    const double weight = model.weights[model.size.width == 1 ? 1 : 0][site - 1];
    std::vector<double> next(labels, HUGE_VAL);
    for (int a = 0; a < labels; ++a) {
      for (int b = 0; b < labels; ++b) {
        next[b] = combine(next[b], best[a] + weight * model.pairwise[a * labels + b] + model.unary[site * labels + b]);
      }
    }
    best = next;
  }
  return std::accumulate(best.begin(), best.end(), HUGE_VAL, combine);
}

/// TRW-S as published, with a message each way. The bound is that of the last forward pass.
double textbook_trws_bound(const TestModel<std::int32_t>& model, int iterations) {
  const auto [width, height] = model.size;
  const int labels = model.labels;
  // From the right, below, the left and above.
  std::vector into(4, std::vector<double>(model.unary.size()));
  double bound = 0;
  for (int pass = 0; pass < 2 * iterations - 1; ++pass) {
    const int sign = pass % 2 == 0 ? 1 : -1;
    bound = 0;
    for (int turn = 0; turn < width * height; ++turn) {
      const int site = sign > 0 ? turn : width * height - 1 - turn;
      for (const int axis : {0, 1}) {
        const int side = axis + 1 - sign;
        std::vector<double> cavity;
        for (int at = site * labels; at < (site + 1) * labels; ++at) {
          cavity.push_back((model.unary[at] + into[0][at] + into[1][at] + into[2][at] + into[3][at]) / 2 -
                           into[side][at]);
        }
        if (axis == 0 ? turn % width + 1 == width : turn / width + 1 == height) {
          bound += std::ranges::min(cavity);
          continue;
        }
        const int other = site + sign * (axis == 0 ? 1 : width);
        const double weight = model.weights[axis][std::min(site, other) - (axis == 0 ? site / width : 0)];
        bound += std::ranges::min(cavity);
        for (int b = 0; b < labels; ++b) {
          double least = HUGE_VAL;
          for (int a = 0; a < labels; ++a) {
            least = std::min(least, cavity[a] + weight * model.pairwise[sign > 0 ? a * labels + b : b * labels + a]);
          }
          into[side ^ 2][other * labels + b] = least - std::ranges::min(cavity);
        }
      }
    }
  }
  return bound;
}

class MessagesTest : public DeviceTest {
 protected:
  /// Whole costs give the scalar CPU's labels and bound.
  template <class Cost>
  GridSolution run(const TestModel<Cost>& model, const SolveOptions& options) {
    GridSolution solution;
    if (std::is_integral_v<Cost> && options.task == Task::kMap) {
      same_as_scalar([&](Context& context) {
        solution = solve(context, model.view(), options);
        return std::tuple(solution.labels, solution.lower_bound, solution.iterations, solution.converged);
      });
    } else {
      solution = solve(context(), model.view(), options);
    }
    const double energy = model.energy(solution.labels);
    EXPECT_TRUE(solution.energy == energy || std::abs(solution.energy - energy) < 1e-6)
        << solution.energy << " " << energy;
    return solution;
  }
};

TEST_P(MessagesTest, ChainsAreSolvedExactly) {
  unsigned seed = 0;
  for (const int labels : {1, 2, 3, 7, 20, 70, 257}) {
    for (const auto& table : tables<std::int32_t>(labels)) {
      SCOPED_TRACE(++seed);
      const int length = labels > 50 ? 2 : 35;
      const auto model = random_model(seed, seed % 2 == 0 ? Size{length, 1} : Size{1, length}, table, 10 + 3 * labels);
      EXPECT_EQ(run(model, {.method = kBp, .iterations = 2}).energy, solve_chain(model));
      const GridSolution soft =
          run(model, {.method = kBp, .task = Task::kMarginals, .iterations = 2, .temperature = 3});
      EXPECT_NEAR(soft.log_z.value(), -solve_chain(model, 3) / 3, 2e-4);
    }
  }
}

TEST_P(MessagesTest, SumProductGivesAChainsMarginalsOnEitherSchedule) {
  unsigned seed = 0;
  for (const Schedule schedule : {kSweep, kCheckerboard}) {
    for (const auto& table : tables<float>(6)) {
      SCOPED_TRACE(++seed);
      auto model = random_model(seed, seed % 2 == 0 ? Size{5, 1} : Size{1, 5}, table);
      model.unary[8] = kForbidden<float>;
      // At the lowest temperature the potentials themselves would underflow.
      const double temperature = seed % 3 == 0 ? 0.1 : 5;
      const Enumerated exact = enumerate(model, temperature);
      const GridSolution found =
          run(model, {.method = kBp, .task = Task::kMarginals, .temperature = temperature, .schedule = schedule});
      EXPECT_TRUE(found.converged);
      EXPECT_THAT(std::vector<double>(found.marginals.begin(), found.marginals.end()),
                  Pointwise(DoubleNear(1e-4), exact.marginals));
      EXPECT_EQ(found.marginals[8], 0);
      EXPECT_NEAR(found.log_z.value(), exact.log_z, 1e-3);
      EXPECT_NEAR(run(model, {.method = kBp, .schedule = schedule}).energy, enumerate(model).least_energy, 1e-4);
    }
  }
}

TEST_P(MessagesTest, TheBoundAndTheEnergyEncloseTheOptimum) {
  unsigned seed = 0;
  const auto check = [&](auto model, double rounding) {
    SCOPED_TRACE(seed);
    model.unary[4] = kForbidden<typename decltype(model.unary)::value_type>;
    if (seed % 6 == 0) model.weights[1][2] = -3;
    const double optimum = enumerate(model).least_energy;
    const GridSolution found = run(model, {.method = kTrws, .iterations = 30, .gap = 0});
    EXPECT_LE(found.lower_bound.value(), optimum + rounding);
    EXPECT_GE(found.lower_bound.value(), optimum - 2);
    EXPECT_LE(found.energy, optimum + 5);
  };
  for (const auto& table : tables<std::int32_t>(4)) check(random_model(++seed, {3, 3}, table), 0);
  for (const auto& table : tables<float>(4)) check(random_model(++seed, {2, 4}, table), 1e-4);
}

TEST_P(MessagesTest, TrwsSolvesAttractiveBinaryModels) {
  for (const int scale : {1, 100'000}) {
    const auto model = random_model(scale, {4, 4}, potts_costs(2, 4 * scale), 20.0 * scale);
    const double optimum = enumerate(model).least_energy;
    const GridSolution found = solve(context(), model.view(), {.method = kTrws, .gap = 1e-7});
    EXPECT_EQ(found.energy, optimum);
    EXPECT_NEAR(found.lower_bound.value(), optimum, 1e-6 * optimum);
    EXPECT_TRUE(found.converged);
  }
}

// These grids span several bands, and one starts from a coarser grid.
TEST_P(MessagesTest, WideGridsFollowRasterOrderInEveryLayout) {
  unsigned seed = 0;
  for (const auto& table : tables<std::int32_t>(11)) {
    SCOPED_TRACE(++seed);
    const auto model = random_model(seed, {5, 139}, table, 40);
    // Unary costs are cut off where they are hopeless, which is above all of these.
    EXPECT_NEAR(run(model, {.method = kTrws, .iterations = 3}).lower_bound.value(), textbook_trws_bound(model, 3), 2);
    run(model, {.method = kBp, .iterations = 3, .schedule = seed % 2 == 0 ? kCheckerboard : kSweep});
  }
  const auto model = random_model(seed, {33, 67}, potts_costs(3, 9));
  const GridSolution found = run(model, {.method = kTrws, .iterations = 4});
  EXPECT_GT(found.lower_bound.value(), textbook_trws_bound(model, 1));
}

TEST_P(MessagesTest, LoopyMarginalsAgreeAcrossSchedulesAndDevices) {
  const auto model = random_model(1, {6, 37}, truncated_linear_costs(3, 0.2F, 0.3F), 3);
  Context one_thread({.device = "cpu", .threads = 1});
  const GridSolution sweeps = solve(one_thread, model.view(), {.method = kBp, .task = Task::kMarginals});
  const GridSolution colours = run(model, {.method = kBp, .task = Task::kMarginals, .schedule = kCheckerboard});
  EXPECT_THAT(colours.marginals, Pointwise(::testing::FloatNear(1e-4), sweeps.marginals));
  EXPECT_NEAR(colours.log_z.value(), sweeps.log_z.value(), 1e-3);
}

TEST_P(MessagesTest, ForbiddenPairsAreNeverChosen) {
  auto model = random_model(1, {3, 3}, truncated_linear_costs(4, 1.0F, 9.0F));
  std::ranges::replace_if(model.pairwise, [](float cost) { return cost > 1; }, kForbidden<float>);
  std::fill_n(model.unary.begin(), 3, kForbidden<float>);
  model.weights[0][3] = 0;
  const Enumerated exact = enumerate(model, 4);
  EXPECT_NEAR(run(model, {.method = kTrws}).energy, exact.least_energy, 1e-4);
  const GridSolution soft = run(model, {.method = kBp, .task = Task::kMarginals, .temperature = 4});
  EXPECT_THAT(std::vector<double>(soft.marginals.begin(), soft.marginals.end()),
              Pointwise(DoubleNear(0.1), exact.marginals));

  std::fill_n(model.unary.begin() + 5, 3, kForbidden<float>);
  EXPECT_THROW(run(model, {.method = kTrws}), InvalidArgument);
  EXPECT_THROW(run(model, {.method = kBp, .task = Task::kMarginals}), InvalidArgument);
}

JULESZ_TEST_ON_EVERY_DEVICE(MessagesTest);

}  // namespace
}  // namespace julesz::testing
