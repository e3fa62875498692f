// What every method owes its caller.
#include <atomic>

#include "graphs/graphs.hpp"

namespace julesz::testing {
namespace {

using ::testing::HasSubstr;
using enum Method;

constexpr std::array kMapMethods = {kIcm, kAnneal, kGibbs, kMeanField, kBp, kGbp, kTrws, kExact};
constexpr std::array kMarginalMethods = {kGibbs, kMeanField, kBp, kGbp, kTrws, kExact};

/// Neighbours in a random graph must differ. It has a solution unless `planted` is false.
FactorGraph colouring(unsigned seed, int variables, int edges, bool planted = true) {
  Dice dice(seed);
  FactorGraph graph = loose_variables(dice, {.variables = variables, .fewest_labels = 3});
  while (edges > 0) {
    const int first = dice.below(variables);
    const int second = dice.below(variables);
    if (planted ? first % 3 == second % 3 : first == second) continue;
    graph.factors.push_back({{first, second}, {HUGE_VAL, 0, 0, 0, HUGE_VAL, 0, 0, 0, HUGE_VAL}});
    --edges;
  }
  return graph;
}

TEST(GraphSolve, EveryMethodGivesAnAllowedLabellingOrSaysThatThereIsNone) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    FactorGraph graph = random_graph(seed, {.fewest_labels = 2, .factors = 14, .forbidden = 0.1 * (seed % 4)});
    if (seed % 3 == 0) graph.evidence = {{4, 1}};
    const double least = brute_force(graph).least_energy;
    for (const Method method : kMapMethods) {
      SCOPED_TRACE(std::string(name_of(method)) + " " + std::to_string(seed));
      if (least == HUGE_VAL) {
        EXPECT_THAT(failure_of([&] { map_by(method, graph, {.iterations = 100}); }),
                    HasSubstr(seed % 3 == 0 ? "the evidence is impossible" : "forbids every labelling"));
        continue;
      }
      const GraphSolution solution = map_by(method, graph, {.iterations = 100});
      EXPECT_EQ(solution.method, method);
      EXPECT_NEAR(solution.energy, plain_energy(graph, solution.labels), 1e-9);
      EXPECT_NEAR(solution.energy, energy_of(graph, solution.labels), 1e-9);
      EXPECT_LE(solution.lower_bound.value_or(least), least + 1e-9);
    }
  }
}

TEST(GraphSolve, HardZerosAndExtremeCostsLeaveDistributions) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    FactorGraph graph = random_grid(seed, 3, 3, {.fewest_labels = 3, .forbidden = 0.25});
    if (seed % 4 == 1) graph = colouring(seed, 9, 16);
    for (Factor& factor : graph.factors) {
      for (double& cost : factor.costs) cost *= seed % 4 == 2 ? 1e90 : 1;
    }
    const double temperature = std::array{1.0, 1e-6, 1e12}[seed % 3];
    for (const Method method : kMarginalMethods) {
      SCOPED_TRACE(std::string(name_of(method)) + " " + std::to_string(seed));
      const GraphSolution solution = marginals_by(method, graph, {.iterations = 300, .temperature = temperature});
      EXPECT_TRUE(std::isfinite(solution.log_z.value_or(method == kGibbs ? 0 : NAN)));
      EXPECT_GE(std::ranges::min(solution.marginals), 0);
      EXPECT_NEAR(std::accumulate(solution.marginals.begin(), solution.marginals.end(), 0.0), 9, 1e-9);
    }
  }
}

TEST(GraphSolve, LocalMovesEndInMinima) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph graph = random_graph(seed, {.fewest_labels = 2, .factors = 14, .most_arity = 3});
    const double least = brute_force(graph).least_energy;
    EXPECT_NEAR(map_by(kAnneal, graph, {.iterations = 2000}).energy, least, 1e-9);
    EXPECT_NEAR(map_by(kGibbs, graph, {.iterations = 2000, .temperature = 3}).energy, least, 1e-9);

    const std::vector<std::int32_t> start(graph.labels.size(), 1);
    const GraphSolution icm = map_by(kIcm, graph, {.start = start});
    EXPECT_LE(icm.energy, plain_energy(graph, start) + 1e-9);
    for (std::size_t variable = 0; variable < start.size(); ++variable) {
      std::vector<std::int32_t> moved = icm.labels;
      for (moved[variable] = 0; moved[variable] < graph.labels[variable]; ++moved[variable]) {
        EXPECT_GE(plain_energy(graph, moved), icm.energy - 1e-9);
      }
    }
    EXPECT_EQ(map_by(kIcm, graph, {.start = map_by(kExact, graph).labels}).iterations, 1);
  }
}

TEST(GraphSolve, ModelsWithNothingToDecideAreSolved) {
  const FactorGraph graph{{1, 2, 3}, {{{0, 1}, {1, 2}}, {{2}, {HUGE_VAL, 4, HUGE_VAL}}}, {{1, 1}}};
  for (const Method method : kMapMethods) EXPECT_EQ(map_by(method, graph, {.iterations = 9}).energy, 6);
  for (const Method method : kMarginalMethods) {
    const GraphSolution solution = marginals_by(method, graph, {.iterations = 9});
    EXPECT_THAT(solution.marginals, ::testing::ElementsAre(1, 0, 1, 0, 1, 0));
    EXPECT_EQ(solution.log_z.value_or(-6), -6);
    EXPECT_NEAR(marginals_by(method, {{5}}, {.iterations = 9}).marginals[4], 0.2, 1e-12);
  }
}

TEST(GraphSolve, AutoApproximatesWhatDoesNotFit) {
  Context tight({.device = "cpu", .memory_limit = 400'000});
  Dice dice(1);
  const auto weak = [&] { return dice.normal(0.3); };
  const FactorGraph torus = ising(8, 8, true, weak, weak);
  EXPECT_THAT(failure_of<OutOfMemory>([&] { solve(tight, torus, {.method = kExact}); }),
              ::testing::ContainsRegex("exact elimination needs [0-9.]+ .iB"));
  const GraphSolution beliefs = solve(tight, torus, {.task = Task::kMarginals});
  EXPECT_EQ(beliefs.method, kBp);
  EXPECT_NEAR(beliefs.log_z.value(), marginals_by(kAuto, torus).log_z.value(), 0.2);
  const GraphSolution best = solve(tight, torus, {.iterations = 1000});
  EXPECT_NEAR(best.energy, map_by(kAuto, torus).energy, 0.1);
  EXPECT_LE(best.lower_bound.value(), best.energy);

  const auto strong = [&] { return dice.normal(4); };
  const FactorGraph glass = ising(8, 8, true, strong, weak);
  EXPECT_EQ(solve(tight, glass, {.task = Task::kMarginals, .iterations = 100}).method, kGbp);
}

TEST(GraphSolve, AutoSearchesForAnAllowedLabelling) {
  const FactorGraph graph = colouring(2, 300, 700);
  EXPECT_THAT(failure_of<OutOfMemory>([&] { map_by(kExact, graph); }), HasSubstr("exact elimination needs"));
  EXPECT_LT(plain_energy(graph, map_by(kAuto, graph, {.iterations = 20}).labels), HUGE_VAL);
  EXPECT_EQ(failure_of([] { marginals_by(kAuto, colouring(3, 100, 900, false), {.iterations = 20}); }),
            "the model forbids every labelling");
}

TEST(GraphSolve, ResultsDependOnNeitherThreadsNorInstructionSet) {
  const FactorGraph narrow = random_graph(1, {20, 2, 2, 120});
  const FactorGraph wide = random_graph(2, {1200, 2, 5, 1600});
  Context scalar({.device = "cpu", .threads = 1, .instruction_set = "scalar"});
  for (const Method method : kMarginalMethods) {
    const SolveOptions options{.method = method, .task = Task::kMarginals, .iterations = 3};
    const GraphSolution expected = solve(scalar, method == kExact ? narrow : wide, options);
    for (const std::string& set : list_instruction_sets()) {
      Context context({.device = "cpu", .instruction_set = set});
      const GraphSolution solution = solve(context, method == kExact ? narrow : wide, options);
      EXPECT_TRUE(solution.marginals == expected.marginals && solution.log_z == expected.log_z)
          << name_of(method) << set;
    }
  }
  EXPECT_NE(map_by(kGibbs, wide, {.iterations = 3, .seed = 1}).labels, map_by(kGibbs, wide, {.iterations = 3}).labels);
}

TEST(GraphSolve, RunsStopWhenTheyAreTold) {
  const FactorGraph graph = random_grid(1, 6, 6, {.fewest_labels = 3, .deviation = 3});
  std::atomic<bool> cancel = false;
  Context context({.device = "cpu", .progress = [&](double) { cancel = true; }, .cancel = &cancel});
  for (const Method method : kMapMethods) {
    cancel = false;
    EXPECT_THROW(solve(context, graph, {.method = method}), Cancelled) << name_of(method);
  }
  for (const Method method : {kGibbs, kMeanField, kBp, kGbp, kTrws}) {
    const GraphSolution solution = marginals_by(method, graph, {.time_limit = Seconds(1e-9)});
    EXPECT_FALSE(solution.converged) << name_of(method);
    EXPECT_NEAR(std::accumulate(solution.marginals.begin(), solution.marginals.end(), 0.0), 36, 1e-9);
  }
}

TEST(GraphSolve, BadModelsAreNamed) {
  const auto refusal = [](const FactorGraph& graph, const SolveOptions& options = {}) {
    return failure_of([&] { solve(cpu(), graph, options); });
  };
  EXPECT_THAT(refusal({}), HasSubstr("variables, not 0"));
  EXPECT_THAT(refusal({{2, 0}}), HasSubstr("variable 1 must have 1 to"));
  EXPECT_EQ(refusal({{2}, {{{1}, {0, 0}}}}), "factor 0 names variable 1, but the variables are 0 to 0");
  EXPECT_EQ(refusal({{2}, {{{0, 0}, {0, 0, 0, 0}}}}), "factor 0 names variable 0 twice");
  EXPECT_EQ(refusal({{2}, {{{0}, {0}}}}), "factor 0 has 1 costs, but its variables need 2");
  EXPECT_THAT(refusal({{2}, {{{0}, {0, NAN}}}}), HasSubstr("factor 0 holds NaN"));
  EXPECT_THAT(refusal({{2}, {{{0}, {0, -HUGE_VAL}}}}), HasSubstr("factor 0 holds -inf"));
  EXPECT_THAT(refusal({{2}, {}, {{1, 0}}}), HasSubstr("the evidence names variable 1"));
  EXPECT_THAT(refusal({{2}, {}, {{0, 2}}}), HasSubstr("gives variable 0 label 2"));
  EXPECT_THAT(refusal({{2}, {}, {{0, 0}, {0, 1}}}), HasSubstr("the evidence is impossible"));
  EXPECT_EQ(refusal({{2}, {{{}, {HUGE_VAL}}}}), "the model forbids every labelling");
  EXPECT_THAT(refusal({{2}}, {.start = std::array{2}}), HasSubstr("gives variable 0 label 2"));
  EXPECT_THAT(refusal({{2}}, {.start = std::array{0, 0}}), HasSubstr("has 2 labels, for 1 variables"));
  EXPECT_THAT(refusal({{2}}, {.method = kCut}), HasSubstr("cut needs a grid model"));
  EXPECT_THAT(refusal({{2, 2, 2}, {{{0, 1, 2}, std::vector<double>(8)}}}, {.method = kTrws}),
              HasSubstr("trws needs factors of at most two variables"));
  EXPECT_THAT(refusal(random_grid(1, 2, 2, {.fewest_labels = 9, .most_labels = 9}), {.method = kGbp}),
              HasSubstr("at most 8 labels, not 9"));
}

}  // namespace
}  // namespace julesz::testing
