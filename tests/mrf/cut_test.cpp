#include <gmock/gmock.h>

#include "mrf/cutter.hpp"
#include "mrf/reference_cut.hpp"
#include "mrf/solvers.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using ::testing::Each;
using ::testing::HasSubstr;
using Labels = std::vector<std::int32_t>;
using Table = std::vector<std::int32_t>;

constexpr std::int32_t kNever = kForbidden<std::int32_t>;
constexpr std::array kSmallSizes = {Size{1, 1}, Size{1, 9}, Size{11, 1}, Size{2, 5}, Size{3, 4}, Size{5, 2}};

/// Of all the ways to give each site its low or its high label, the best, and of those the one with the fewest highs.
template <class Cost>
Labels best_choice(const TestModel<Cost>& model, const Labels& low, const Labels& high) {
  std::pair least{HUGE_VAL, INT32_MAX};
  Labels best;
  Labels labels = low;
  for (unsigned choice = 0; choice < 1U << low.size(); ++choice) {
    for (std::size_t site = 0; site < low.size(); ++site) labels[site] = (choice >> site & 1U ? high : low)[site];
    if (const std::pair score{model.energy(labels), std::popcount(choice)}; score < least) {
      least = score;
      best = labels;
    }
  }
  return best;
}

template <class Cost>
Labels best_expansion(const TestModel<Cost>& model, const Labels& labels, int label) {
  return best_choice(model, labels, Labels(labels.size(), label));
}

template <class Cost>
Labels best_swap(const TestModel<Cost>& model, const Labels& labels, int a, int b) {
  Labels low = labels;
  Labels high = labels;
  std::ranges::replace(low, b, a);
  std::ranges::replace(high, a, b);
  return best_choice(model, low, high);
}

class CutTest : public DeviceTest {
 protected:
  template <class Cost>
  Labels solved(const TestModel<Cost>& model, const SolveOptions& options = {.method = Method::kCut}) {
    return same_as_scalar([&](Context& context) {
      const GridSolution solution = solve(context, model.view(), options);
      const double energy = model.energy(solution.labels);
      EXPECT_TRUE(solution.energy == energy || std::abs(solution.energy - energy) < 1e-13 * std::abs(energy));
      EXPECT_EQ(solution.converged, options.iterations == 0);
      if (options.method == Method::kCut) {
        EXPECT_EQ(solution.lower_bound, solution.energy);
      }
      return solution.labels;
    });
  }

  template <class Cost>
  void expect_best_cut(const TestModel<Cost>& model) {
    const Labels best = best_expansion(model, Labels(model.size.area()), 1);
    if (const Labels labels = solved(model); model.energy(best) < HUGE_VAL) {
      EXPECT_EQ(labels, best);
    }
  }

  Labels moved(const TestModel<std::int32_t>& model, const Labels& start, const Move& move) {
    return same_as_scalar([&](Context& context) {
      const Grid grid(context.scheduler(), model.view());
      const LabelBuffer labels = grid.first_labels(start);
      Cutter(grid).make(move, labels);
      return context.scheduler().download(labels);
    });
  }

  std::string refusal(const TestModel<std::int32_t>& model, Method method) {
    return same_as_scalar([&](Context& context) -> std::string {
      const bool cuttable = can_cut(Grid(context.scheduler(), model.view()));
      try {
        solve(context, model.view(), {.method = method});
      } catch (const InvalidArgument& error) {
        EXPECT_FALSE(cuttable);
        return error.what();
      }
      EXPECT_EQ(cuttable, model.labels <= 2);
      return "accepted";
    });
  }
};

TEST_P(CutTest, CutIsTheBestLabellingWithTheFewestOnes) {
  const std::array tables = {Table{0, 2, 2, 0},           Table{3, 9, -2, 1},          Table{0, kNever, 1, 0},
                             Table{1, kNever, kNever, 0}, Table{kNever, kNever, 1, 4}, Table{-1, 2, 0, 3}};
  for (unsigned seed = 0; seed < 108; ++seed) {
    auto model = random_model(seed, kSmallSizes[(seed + seed / 6) % 6], tables[seed % 6], 12, 8 - seed / 6 % 3 * 4);
    if (seed % 5 == 0) model.unary[seed % model.unary.size()] = kNever;
    SCOPED_TRACE(seed);
    expect_best_cut(model);
  }
}

TEST_P(CutTest, CostsMaySpanAllOfInt32) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    std::mt19937 random(seed);
    // The first is the largest that takes 32-bit flows.
    const std::int32_t most = seed % 2 == 0 ? 2'796'202 : (kNever - 1) / 3;
    auto model = random_model(
        seed, {3, 4}, seed % 4 < 2 ? Table{-most, most, most, -most} : Table{most, most, 1 - most / 2, -most}, 1, 8);
    model.unary = random_costs<std::int32_t>(random, 24, seed % 2 == 0 ? -8.0 * most : INT32_MIN,
                                             seed % 2 == 0 ? 8.0 * most : kNever - 1);
    model.unary[4] = INT32_MIN;
    model.unary[5] = kNever - 1;
    model.unary[20] = kNever;
    expect_best_cut(model);
  }
  // A difference of 1 decides this, beside costs that floats could not tell apart.
  const TestModel<std::int32_t> close{{2, 1}, 2, {kNever - 1, 0, 0, kNever - 2}, potts_costs(2, kNever - 1)};
  EXPECT_THAT(solved(close), Each(1));
}

TEST_P(CutTest, FloatCostsAreCutAtAnyScale) {
  for (unsigned seed = 0; seed < 48; ++seed) {
    const float scale = std::array{1.0F, 1e-25F, 1e20F}[seed % 3];
    const std::vector table = {0.1F * scale, seed % 2 == 0 ? 0.7F * scale : HUGE_VALF, 0.3F * scale, -0.2F * scale};
    auto model = random_model(seed, kSmallSizes[1 + seed % 5], table, 4 * scale, seed % 4 < 2 ? 4 : 8);
    model.unary[3] = seed % 4 == 0 ? 1e29F : HUGE_VALF;
    SCOPED_TRACE(seed);
    expect_best_cut(model);
  }
}

TEST_P(CutTest, CutMatchesAPlainMaximumFlow) {
  struct Case {
    Size size;
    int neighbours;
    double most_unary;
    int scale = 1;
  };
  std::vector<Case> cases = {{{75, 67}, 4, 25}, {{45, 44}, 8, 60, 1 << 24}, {{1, 70}, 0, 4},
                             {{150, 2}, 8, 9},  {{1500, 3}, 0, 1, 100},     {{60, 60}, 0, 3, 30}};
  // These are large enough to be split into bands and strips.
  if (GetParam() == list_instruction_sets().front())
    cases.insert(cases.end(), {{{201, 170}, 8, 90}, {{9000, 5}, 4, 30}});
  for (unsigned seed = 0; const auto& [size, neighbours, most_unary, scale] : cases) {
    const auto model = random_model(++seed, size, Table{0, 3 * scale, 2 * scale, 0}, most_unary * scale, neighbours);
    EXPECT_EQ(solved(model), reference_cut(model)) << "case " << seed;
  }
}

TEST_P(CutTest, FlowFollowsAWindingPathToItsBottleneck) {
  constexpr Size kSize{40, 7};
  TestModel<std::int32_t> model{
      kSize, 2, Table(2 * kSize.area()), potts_costs(2, 1), {Table(39 * 7, 9), Table(40 * 6)}};
  for (int y = 0; y < 6; ++y) model.weights[1][y * 40 + (y % 2 == 0 ? 39 : 0)] = y == 4 ? 8 : 9;
  model.unary.front() = model.unary.back() = kNever;
  Labels expected(kSize.area());
  std::fill_n(expected.begin(), 5 * 40, 1);
  EXPECT_EQ(solved(model), expected);
}

TEST_P(CutTest, AMoveIsTheBestOfItsKind) {
  // The second is a metric but for symmetry, and the last is no metric.
  const std::array tables = {truncated_linear_costs(3, 2, 3), Table{0, 1, 3, 4, 0, 2, 2, 3, 0}, potts_costs(3, 1 << 28),
                             Table{1, 2, kNever, 3, 0, 1, 9, 1, -1}};
  for (unsigned seed = 0; seed < 60; ++seed) {
    std::mt19937 random(seed);
    const auto model = random_model(seed, kSmallSizes[5 - seed % 5], tables[seed % 4], seed % 4 == 2 ? 2e9 : 15,
                                    seed % 3 == 0 ? 4 : 8);
    const Labels start = random_costs<std::int32_t>(random, model.size.area(), 0, 2);
    const auto label = static_cast<int>(seed % 3);
    const Labels expanded = moved(model, start, {.kind = Move::kExpansion, .second = label});
    EXPECT_LE(model.energy(expanded), model.energy(start));
    if (seed % 4 < 3) {
      EXPECT_EQ(expanded, best_expansion(model, start, label)) << seed;
    }
    if (const Labels best = best_swap(model, start, label / 2, 2); model.energy(best) < HUGE_VAL) {
      EXPECT_EQ(moved(model, start, {Move::kSwap, label / 2, 2}), best) << seed;
    }
  }
}

TEST_P(CutTest, NoMoveImprovesTheResult) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    auto model = random_model(seed, {3, 3}, truncated_linear_costs(4, 1.5F, 3.5F), 12, seed % 2 == 0 ? 8 : 4);
    model.unary[seed] = HUGE_VALF;
    const Labels expanded = solved(model, {.method = Method::kExpansion});
    for (int label = 0; label < 4; ++label) EXPECT_EQ(best_expansion(model, expanded, label), expanded);

    model.pairwise = truncated_quadratic_costs(4, 0.7F, 5.0F);
    const Labels swapped = solved(model, {.method = Method::kSwap});
    for (int b = 1; b < 4; ++b) {
      for (int a = 0; a < b; ++a) EXPECT_EQ(best_swap(model, swapped, a, b), swapped);
    }
  }
}

TEST_P(CutTest, SkippingTurnsChangesNothing) {
  constexpr int kLabels = 6;
  constexpr std::array kOrder = {0, 4, 2, 1, 5, 3};
  const auto model = random_model(5, {131, 4}, truncated_quadratic_costs(kLabels, 1, 12), 30, 8);
  std::mt19937 random(1);
  const Labels start = random_costs<std::int32_t>(random, model.size.area(), 0, 1);
  Context context({.device = "cpu"});
  const Grid grid(context.scheduler(), model.view());
  for (const Method method : {Method::kExpansion, Method::kSwap}) {
    const LabelBuffer labels = grid.first_labels(start);
    std::vector<Labels> after_cycles = {{}, start};
    while (after_cycles.back() != after_cycles.end()[-2]) {
      for (int a = 0; a < (method == Method::kSwap ? kLabels : 1); ++a) {
        for (int b = method == Method::kSwap ? a + 1 : 0; b < kLabels; ++b) {
          const double before = grid.energy(labels);
          const auto [first, second] = std::minmax(kOrder[a], kOrder[b]);
          Cutter(grid).make({method == Method::kSwap ? Move::kSwap : Move::kExpansion, first, second}, labels);
          ASSERT_LE(grid.energy(labels), before);
        }
      }
      after_cycles.push_back(context.scheduler().download(labels));
    }
    EXPECT_EQ(solved(model, {.method = method, .iterations = 1, .start = start}), after_cycles[2]);
    EXPECT_EQ(solved(model, {.method = method, .start = start}), after_cycles.back());
  }
}

TEST_P(CutTest, OneLabelNeedsNoChoice) {
  for (const Method method : {Method::kCut, Method::kExpansion, Method::kSwap}) {
    EXPECT_EQ(solved(random_model(1, {3, 2}, Table{5}), {.method = method}), Labels(6));
  }
}

TEST_P(CutTest, CostsThatNoCutExpressesAreRefused) {
  auto model = random_model(1, {3, 3}, Table{2, 0, 1, 0});
  EXPECT_THAT(refusal(model, Method::kCut), HasSubstr("cut needs submodular costs"));
  // Negative weights turn the same table into an attractive one, unless they are mixed with positive ones.
  for (auto& weights : model.weights) std::ranges::transform(weights, weights.begin(), std::negate{});
  EXPECT_EQ(refusal(model, Method::kCut), "accepted");
  expect_best_cut(model);
  model.weights[0][0] = 1;
  EXPECT_THAT(refusal(model, Method::kCut), HasSubstr("submodular"));

  EXPECT_THAT(refusal(random_model(1, {3, 3}, Table{kNever, 1, 1, 0}), Method::kCut), HasSubstr("submodular"));
  model = random_model(1, {3, 3}, Table{0, 1, 2, 1, 0, 1, 2, 1, 3});
  EXPECT_THAT(refusal(model, Method::kCut), HasSubstr("two labels, not 3"));
  EXPECT_THAT(refusal(model, Method::kSwap), HasSubstr("V(1,1) + V(2,2) exceeds V(1,2) + V(2,1)"));
}

JULESZ_TEST_ON_EVERY_DEVICE(CutTest);

TEST(Cut, RefusesWhatItCannotHold) {
  constexpr Size kSize{1500, 1500};
  TestModel<std::int32_t> model{kSize, 2, Table(2 * kSize.area()), {0, kNever, kNever - 1, 0}};
  Context context({.device = "cpu"});
  EXPECT_THROW(solve(context, model.view(), {.method = Method::kCut}), InvalidArgument);

  model.pairwise = potts_costs(2, 1);
  Context tight({.device = "cpu", .memory_limit = 24 * kSize.area()});
  EXPECT_THROW(solve(tight, model.view(), {.method = Method::kCut}), OutOfMemory);
  Context enough({.device = "cpu", .memory_limit = 48 * kSize.area()});
  EXPECT_EQ(solve(enough, model.view(), {.method = Method::kCut}).energy, 0);
}

TEST(Cut, TakesCancellation) {
  std::atomic<bool> cancel = false;
  Context context({.device = "cpu", .cancel = &cancel});
  const auto model = random_model(1, {20, 20}, potts_costs(2, 9));
  const Grid grid(context.scheduler(), model.view());
  const Cutter cutter(grid);
  cancel = true;
  EXPECT_THROW(std::ignore = cutter.cut(), Cancelled);
  cancel = false;
  EXPECT_EQ(context.scheduler().download(cutter.cut()), reference_cut(model));
}

}  // namespace
}  // namespace julesz::testing
