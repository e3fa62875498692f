// ICM, annealing, Gibbs sampling and mean field on grids.
#include <gmock/gmock.h>

#include <map>
#include <numeric>

#include "mrf/local_model.hpp"
#include "mrf/models.hpp"
#include "physics/chi_squared.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using enum Method;
using ::testing::FloatNear;
using ::testing::Pointwise;
using Labels = std::vector<std::int32_t>;

enum Table : std::uint8_t { kRandom, kLinear, kSigned, kForbidding, kLarge };

struct Case {
  Size size;
  int labels;
  Table table;
  int neighbours = 4;
};

template <class Cost>
TestModel<Cost> model_of(const Case& shape, unsigned seed = 1) {
  std::mt19937 random(seed + 100);
  const int labels = shape.labels;
  auto model = random_model<Cost>(seed, shape.size,
                                  shape.table == kLinear ? truncated_linear_costs<Cost>(labels, 2, 5)
                                                         : random_costs<Cost>(random, labels * labels, -2, 5),
                                  20, shape.neighbours);
  if (shape.table == kSigned) {
    for (auto& weights : model.weights) std::ranges::for_each(weights, [](Cost& weight) { weight -= 1; });
  }
  if (shape.table == kForbidding || (shape.table == kLarge && labels > 2)) {
    // Label 0 stays allowed beside anything, so that a conflict can always be mended.
    for (int label = 1; label < labels; ++label) model.pairwise[label * labels + 1] = kForbidden<Cost>;
    for (std::size_t index = 1; index < model.unary.size(); index += 3 * labels) model.unary[index] = kForbidden<Cost>;
  }
  if (shape.table == kLarge && std::is_integral_v<Cost>) {
    for (Cost& cost : model.pairwise) cost += cost == kForbidden<Cost> ? 0 : 700'000'000;
    for (Cost& cost : model.unary) cost += cost == kForbidden<Cost> ? 0 : 2'000'000'000;
  }
  return model;
}

// Between them: every way to look a cost up, both colourings, and odd, narrow and one-site grids.
constexpr Case kCases[] = {{{37, 9}, 2, kRandom},    {{9, 8}, 3, kSigned, 8},      {{1, 35}, 7, kForbidding},
                           {{35, 1}, 4, kRandom, 8}, {{1, 1}, 5, kRandom},         {{4, 3}, 1, kRandom},
                           {{6, 5}, 19, kLinear, 8}, {{5, 4}, 21, kForbidding, 8}, {{8, 5}, 5, kLarge, 8}};

template <class Cost>
void expect_local_minimum(const TestModel<Cost>& model, const GridSolution& solution) {
  const double slack = std::is_integral_v<Cost> ? 0 : 1e-4;
  EXPECT_TRUE(solution.converged);
  ASSERT_LT(solution.energy, HUGE_VAL);
  EXPECT_NEAR(solution.energy, model.energy(solution.labels), slack);
  Labels labels = solution.labels;
  for (std::int32_t& label : labels) {
    const std::int32_t kept = label;
    for (label = 0; label < model.labels; ++label) ASSERT_GE(model.energy(labels), solution.energy - slack);
    label = kept;
  }
}

/// Calls `check(model)` for each case with each type of cost.
void for_each_model(const auto& check) {
  for (const Case& shape : kCases) {
    SCOPED_TRACE(::testing::Message() << shape.size.width << "x" << shape.size.height << "x" << shape.labels);
    check(model_of<std::int32_t>(shape));
    if (shape.table != kLarge) check(model_of<float>(shape));
  }
}

class LocalMethods : public DeviceTest {
 protected:
  /// Mean field is held to equal bytes too, since it does the same float operations in the same order everywhere.
  template <class Cost>
  GridSolution solved(const TestModel<Cost>& model, const SolveOptions& options) {
    std::optional<GridSolution> first;
    same_as_scalar([&](Context& context) {
      const GridSolution solution = solve(context, model.view(), options);
      if (!first) first = solution;
      return std::tuple(solution.labels, solution.marginals, solution.log_z, solution.iterations);
    });
    return *first;
  }
};

TEST_P(LocalMethods, IcmEndsWhereNoSiteCanImprove) {
  for_each_model([&](const auto& model) { expect_local_minimum(model, solved(model, {.method = kIcm})); });
}

TEST_P(LocalMethods, AnnealingEndsWithIcm) {
  for (const Case& shape : {kCases[1], kCases[2]}) {
    const auto model = model_of<float>(shape);
    expect_local_minimum(model, solved(model, {.method = kAnneal, .iterations = 50, .seed = 3}));
  }
}

TEST_P(LocalMethods, MarginalsSumToOneAndLeaveOutForbiddenLabels) {
  for_each_model([&]<class Cost>(const TestModel<Cost>& model) {
    for (const Method method : {kGibbs, kMeanField}) {
      const GridSolution solution =
          solved(model, {.method = method, .task = Task::kMarginals, .iterations = 3, .temperature = 4, .seed = 5});
      ASSERT_EQ(solution.marginals.size(), model.unary.size());
      for (std::size_t site = 0; site < solution.labels.size(); ++site) {
        const auto own = std::span(solution.marginals).subspan(site * model.labels, model.labels);
        ASSERT_NEAR(std::accumulate(own.begin(), own.end(), 0.0), 1, 1e-5);
        ASSERT_EQ(own[solution.labels[site]], std::ranges::max(own));
        ASSERT_TRUE(model.labels == 1 || model.unary[site * model.labels + 1] != kForbidden<Cost> || own[1] == 0);
      }
    }
  });
}

TEST_P(LocalMethods, TakeTheMostLabels) {
  const auto model = model_of<std::int32_t>({{2, 2}, kMaxGridLabels, kLinear});
  expect_local_minimum(model, solved(model, {.method = kIcm}));
  for (const Method method : {kGibbs, kMeanField}) {
    const GridSolution solution = solved(model, {.method = method, .iterations = 1});
    EXPECT_EQ(solution.energy, model.energy(solution.labels));
  }
}

JULESZ_TEST_ON_EVERY_DEVICE(LocalMethods);

class LocalMethodsOnCpu : public ::testing::Test {
 protected:
  Context context_{{.device = "cpu", .threads = 1}};
};

constexpr Case kSmallCases[] = {
    {{3, 2}, 3, kRandom}, {{3, 3}, 2, kSigned, 8}, {{2, 3}, 3, kForbidding, 8}, {{1, 3}, 18, kLinear}};

TEST_F(LocalMethodsOnCpu, ThreadsChangeNothing) {
  Context threaded({.device = "cpu", .threads = 4});
  const auto model = model_of<float>({{131, 70}, 33, kLinear});
  for (const Method method : {kGibbs, kMeanField}) {
    const SolveOptions options{.method = method, .task = Task::kMarginals, .iterations = 3};
    EXPECT_TRUE(solve(threaded, model.view(), options).marginals == solve(context_, model.view(), options).marginals);
  }
}

/// Copies of a model side by side with no edges between them, whose states are independent samples.
TestModel<std::int32_t> side_by_side(const TestModel<std::int32_t>& model, int copies) {
  const auto [width, height] = model.size;
  TestModel<std::int32_t> wide{{width * copies, height}, model.labels, {}, model.pairwise};
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width * copies; ++x) {
      const int own = x % width;
      const auto unary = model.unary.begin() + (y * width + own) * model.labels;
      wide.unary.insert(wide.unary.end(), unary, unary + model.labels);
      for (int kind = 0; kind < 4; ++kind) {
        const int row = kind == 1 ? width : width - 1;
        if (model.weights[kind].empty() && kind != 0) continue;
        if ((kind != 0 && y + 1 == height) || (kind != 1 && x + 1 == width * copies)) continue;
        wide.weights[kind].push_back(own < row ? model.weights[kind][y * row + own] : 0);
      }
    }
  }
  return wide;
}

TEST_F(LocalMethodsOnCpu, GibbsDrawsWholeLabellingsWithTheirExactProbabilities) {
  constexpr int kCopies = 20'000;
  constexpr double kTemperature = 9;
  for (const Case& shape : {kSmallCases[0], kSmallCases[1], kSmallCases[2], Case{{2, 2}, 3, kLarge, 8}}) {
    const auto model = model_of<std::int32_t>(shape);
    const auto wide = side_by_side(model, kCopies);
    const Grid<std::int32_t> grid(context_.scheduler(), wide.view());
    LocalModel<std::int32_t> chain(grid, {});
    for (std::uint64_t step = 0; step < 30; ++step) chain.sample(kTemperature, {7, Purpose::kGridLabels, step});
    const Labels state = context_.scheduler().download(chain.labels());

    const auto [width, height] = model.size;
    std::map<Labels, double> counts;
    Labels labels(model.size.area());
    for (int copy = 0; copy < kCopies; ++copy) {
      for (int site = 0; site < width * height; ++site) {
        labels[site] = state[(site / width * kCopies + copy) * width + site % width];
      }
      ASSERT_LT(model.energy(labels), HUGE_VAL);
      ++counts[labels];
    }
    const double least = enumerate(model).least_energy;
    std::vector<Cell> cells;
    std::ranges::fill(labels, 0);
    for (auto digit = labels.begin(); digit != labels.end();) {
      cells.push_back({std::exp((least - model.energy(labels)) / kTemperature), counts[labels]});
      for (digit = labels.begin(); digit != labels.end() && ++*digit == model.labels; ++digit) *digit = 0;
    }
    EXPECT_LT(std::abs(chi_squared_deviate(cells)), 4) << "table " << int{shape.table};
  }
}

TEST_F(LocalMethodsOnCpu, GibbsFindsTheExactMarginalsAndSaysWhenItHasNot) {
  for (const Case& shape : kSmallCases) {
    const auto model = model_of<float>(shape);
    SolveOptions options{.method = kGibbs, .task = Task::kMarginals, .iterations = 40'000, .temperature = 5};
    const GridSolution solution = solve(context_, model.view(), options);
    EXPECT_TRUE(solution.converged);
    EXPECT_THAT(solution.marginals, Pointwise(FloatNear(0.01F), enumerate(model, 5).marginals));
    options.iterations = 5;
    options.tolerance = 0.001;
    EXPECT_FALSE(solve(context_, model.view(), options).converged);
  }
}

TEST_F(LocalMethodsOnCpu, AnnealingAndTheBestSampleFindOptimaThatIcmMisses) {
  int icm_misses = 0;
  int annealing_misses = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    auto model = model_of<float>(kSmallCases[seed % 4], seed);
    const double least = enumerate(model).least_energy;
    const auto misses = [&](const SolveOptions& options) {
      return model.energy(solve(context_, model.view(), options).labels) > least + 1e-4 ? 1 : 0;
    };
    EXPECT_EQ(misses({.method = kGibbs, .iterations = 3000, .temperature = 4}), 0);
    icm_misses += misses({.method = kIcm});
    annealing_misses += misses({.method = kAnneal});
  }
  EXPECT_GE(icm_misses, 8);
  EXPECT_LE(annealing_misses, 2);
}

TEST_F(LocalMethodsOnCpu, AnnealingFollowsTheScaleOfTheCosts) {
  auto model = model_of<float>({{20, 20}, 5, kLinear});
  const SolveOptions options{.method = kAnneal, .iterations = 100};
  const Labels labels = solve(context_, model.view(), options).labels;
  for (auto* costs : {&model.unary, &model.pairwise})
    std::ranges::for_each(*costs, [](float& cost) { cost *= 0x1p-30F; });
  EXPECT_EQ(solve(context_, model.view(), options).labels, labels);
}

TEST_F(LocalMethodsOnCpu, IcmKeepsAStartThatCannotBeImproved) {
  const TestModel<std::int32_t> flat{{3, 3}, 3, Labels(27), potts_costs(3, 1)};
  const Labels start(9, 2);
  EXPECT_EQ(solve(context_, flat.view(), {.method = kIcm, .start = start}).labels, start);
}

TEST_F(LocalMethodsOnCpu, MeanFieldsBoundRisesAndStaysBelowLogZ) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    const auto model = model_of<float>(kSmallCases[seed % 4], seed);
    double last = -HUGE_VAL;
    for (int sweeps = 1; sweeps < 9; ++sweeps) {
      const double bound =
          *solve(context_, model.view(), {.method = kMeanField, .iterations = sweeps, .temperature = 3}).log_z;
      EXPECT_GT(bound, last - 1e-5);
      last = bound;
    }
    EXPECT_LE(last, enumerate(model, 3).log_z + 1e-5);
  }
}

TEST_F(LocalMethodsOnCpu, MeanFieldSolvesItsEquationsAndReportsTheirFreeEnergy) {
  constexpr double kTemperature = 3;
  for (const Case& shape : {kSmallCases[0], kSmallCases[1], kSmallCases[2], kSmallCases[3]}) {
    const auto model = model_of<std::int32_t>(shape);
    const GridSolution solution =
        solve(context_, model.view(),
              {.method = kMeanField, .task = Task::kMarginals, .temperature = kTemperature, .tolerance = 1e-6});
    ASSERT_TRUE(solution.converged);
    // Expectations under the product of the marginals, by enumeration.
    std::vector<double> energy_given(model.unary.size());
    double free_energy = 0;
    Labels labels(model.size.area());
    for (auto digit = labels.begin(); digit != labels.end();) {
      double probability = 1;
      for (int site = 0; const int label : labels) probability *= solution.marginals[site++ * model.labels + label];
      if (probability > 0) {
        const double energy = model.energy(labels);
        free_energy += probability * (energy + kTemperature * std::log(probability));
        for (int site = 0; const int label : labels)
          energy_given[site++ * model.labels + label] += probability * energy;
      }
      for (digit = labels.begin(); digit != labels.end() && ++*digit == model.labels; ++digit) *digit = 0;
    }
    EXPECT_NEAR(*solution.log_z, -free_energy / kTemperature, 1e-4);
    for (std::size_t index = 0; index < energy_given.size(); ++index) {
      const double belief = solution.marginals[index];
      if (belief == 0) continue;
      const std::size_t top = index - index % model.labels + solution.labels[index / model.labels];
      const double excess = energy_given[index] / belief - energy_given[top] / solution.marginals[top];
      EXPECT_NEAR(belief, solution.marginals[top] * std::exp(-excess / kTemperature), 1e-4);
    }
  }
}

TEST_F(LocalMethodsOnCpu, AModelWithNoAllowedLabellingHasInfiniteEnergyAndNoNan) {
  const TestModel<float> model{{3, 3}, 2, std::vector<float>(18), std::vector(4, kForbidden<float>)};
  for (const Method method : {kIcm, kAnneal})
    EXPECT_EQ(solve(context_, model.view(), {.method = method}).energy, HUGE_VAL);
  for (const Method method : {kGibbs, kMeanField}) {
    const GridSolution solution = solve(context_, model.view(), {.method = method, .task = Task::kMarginals});
    EXPECT_EQ(solution.energy, HUGE_VAL);
    EXPECT_EQ(solution.log_z.value_or(-HUGE_VAL), -HUGE_VAL);
    EXPECT_THAT(solution.marginals, ::testing::Each(FloatNear(0.5F, 0.5F)));
  }
}

}  // namespace
}  // namespace julesz::testing
