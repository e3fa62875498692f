// The cases in which a method's answer is the true one.
#include <gmock/gmock.h>

#include "graphs/graphs.hpp"
#include "graphs/messages.hpp"
#include "graphs/plaquettes.hpp"

namespace julesz::testing {
namespace {

using ::testing::HasSubstr;

/// Returns whether the model allows any labelling.
bool expect_exact(Method method, const FactorGraph& graph, double tolerance, double temperature = 1) {
  const Truth truth = brute_force(graph, temperature);
  if (truth.least_energy == HUGE_VAL) {
    EXPECT_THAT(failure_of([&] { marginals_by(method, graph); }), HasSubstr("forbids every labelling"));
    EXPECT_THAT(failure_of([&] { map_by(method, graph); }), HasSubstr("forbids every labelling"));
    return false;
  }
  const GraphSolution beliefs = marginals_by(method, graph, {.temperature = temperature});
  EXPECT_TRUE(beliefs.converged);
  EXPECT_NEAR(beliefs.log_z.value(), truth.log_z, tolerance * std::max(1.0, 0.01 / temperature));
  EXPECT_LE(worst_error(beliefs.marginals, truth.marginals), tolerance);
  const GraphSolution best = map_by(method, graph);
  EXPECT_NEAR(best.energy, truth.least_energy, 1e-9);
  EXPECT_NEAR(plain_energy(graph, best.labels), truth.least_energy, 1e-9);
  return true;
}

TEST(Elimination, MatchesEnumerationWithEvidenceAndZeros) {
  int possible = 0;
  for (unsigned seed = 0; seed < 200; ++seed) {
    SCOPED_TRACE(seed);
    FactorGraph graph = random_graph(seed, {.most_labels = 4, .most_arity = 4, .forbidden = 0.08 * (seed % 5)});
    if (seed % 2 == 1) graph.evidence = {{2, graph.labels[2] - 1}, {5, 0}};
    possible += expect_exact(Method::kExact, graph, 1e-11, seed % 3 == 0 ? 1e-3 : 0.7) ? 1 : 0;
  }
  EXPECT_GT(possible, 80);
  EXPECT_LT(possible, 190);
}

TEST(Elimination, MatchesEnumerationWhenTablesSpanManyBlocks) {
  expect_exact(Method::kExact, random_graph(1, {16, 2, 2, 60, 4, 0.5, 0.02}), 1e-11);
  expect_exact(Method::kExact, random_graph(2, {9, 3, 5, 25, 3, 0.5, 0.02}), 1e-11);
  expect_exact(Method::kExact, random_graph(3, {3, 40, 50, 6, 2}), 1e-11);
  FactorGraph wide{.labels = {2, 3000, 2}};
  Dice dice(4);
  add_factor(wide, dice, {0, 1, 2}, {});
  expect_exact(Method::kExact, wide, 1e-11);
}

TEST(Elimination, SolvesALongChainWhosePartitionFunctionOverflows) {
  constexpr int kSpins = 20'000;
  const GraphSolution solution =
      marginals_by(Method::kAuto, ising(kSpins, 1, false, [] { return 3.0; }, [] { return 0.0; }));
  EXPECT_EQ(solution.method, Method::kExact);
  EXPECT_NEAR(solution.log_z.value(), std::log(2) + (kSpins - 1) * std::log(2 * std::cosh(3)), 1e-6);
  EXPECT_LE(worst_error(solution.marginals, std::vector<double>(2 * kSpins, 0.5)), 1e-9);
}

TEST(Elimination, FindsAGoodOrderForAShuffledGrid) {
  Context tight({.device = "cpu", .memory_limit = 16 << 20});
  const FactorGraph graph = random_grid(1, 11, 11, {.fewest_labels = 2, .most_labels = 2});
  EXPECT_EQ(solve(tight, graph).method, Method::kExact);
}

TEST(BeliefPropagation, IsExactOnTrees) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const Recipe recipe{.variables = 9, .most_arity = 2 + static_cast<int>(seed % 3), .forbidden = 0.2 * (seed % 2)};
    const FactorGraph tree = random_tree(seed, recipe);
    const double temperature = seed % 5 == 0 ? 1e-3 : 1;
    expect_exact(Method::kBp, tree, 1e-7, temperature);
    if (recipe.most_arity == 2) expect_exact(Method::kTrws, tree, 1e-7, temperature);
  }
  for (const double temperature : {1.0, 1e-3}) {
    expect_exact(Method::kBp, random_tree(1, {.variables = 4, .fewest_labels = 7, .most_labels = 19}), 1e-7,
                 temperature);
  }
}

TEST(BeliefPropagation, CrossesAChainInOneIteration) {
  FactorGraph chain = ising(500, 1, false, [] { return HUGE_VAL; }, [] { return 0.001; });
  for (Factor& factor : chain.factors) std::ranges::replace(factor.costs, -HUGE_VAL, 0);
  const GraphSolution solution = marginals_by(Method::kBp, chain, {.iterations = 1});
  EXPECT_NEAR(solution.marginals[1], 1 / (1 + std::exp(-1)), 1e-9);
  EXPECT_NEAR(solution.marginals.back(), 1 / (1 + std::exp(-1)), 1e-9);
}

TEST(BeliefPropagation, ReparameterisesALoopyGridAtEveryIteration) {
  const FactorGraph graph = random_grid(5, 3, 3, {.fewest_labels = 2});
  const graphs::Model model(cpu().scheduler(), graph);
  graphs::Messages messages(model, {.temperature = 1, .damping = 0.5}, [](int, int) { return 0.0; });
  for (int iteration = 0; iteration < 4; ++iteration) {
    EXPECT_GT(messages.iterate(), 1e-3);
    const std::vector<double> singles = messages.marginals();
    std::vector<double> log_ratios;
    for_each_labelling({model.counts().begin(), model.counts().end()}, [&](const auto& labels) {
      const auto single = [&](int variable) { return std::log(model.part(singles, variable)[labels[variable]]); };
      double log_ratio = plain_energy(graph, model.labels_for_graph(labels));
      for (int variable = 0; variable < model.variables(); ++variable) log_ratio += single(variable);
      for (int index = 0; const Factor& edge : model.factors()) {
        const int first = edge.variables[0];
        const int second = edge.variables[1];
        log_ratio -= messages.factor_belief(index++)[labels[first] * model.counts()[second] + labels[second]] +
                     single(first) + single(second);
      }
      log_ratios.push_back(log_ratio);
    });
    EXPECT_NEAR(std::ranges::min(log_ratios), std::ranges::max(log_ratios), 1e-10);
  }
}

TEST(GeneralizedBp, IsExactOnLaddersAndTrees) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Recipe recipe{.fewest_labels = 2, .deviation = 1.0 + seed % 3, .forbidden = 0.2 * (seed % 2)};
    expect_exact(Method::kGbp, random_grid(seed, 1 + seed % 5, 2, recipe), 1e-7);
    expect_exact(Method::kGbp, random_tree(seed, recipe), 1e-7);
  }
  expect_exact(Method::kGbp, random_grid(1, 2, 2, {.fewest_labels = 8, .most_labels = 8}), 1e-7);
}

TEST(GeneralizedBp, FindsTheBlocksOfGridsAndTori) {
  const auto census = [](const FactorGraph& graph) {
    const graphs::Regions regions = graphs::find_regions(graphs::Model(cpu().scheduler(), graph));
    const auto count = [&](int number) {
      return std::ranges::count(regions.overlaps, number, &graphs::Overlap::counting_number);
    };
    return std::array{std::ssize(regions.outer), count(-1), count(1), std::ssize(regions.overlaps)};
  };
  const auto one = [] { return 1.0; };
  EXPECT_THAT(census(random_grid(1, 6, 4, {.fewest_labels = 2})), ::testing::ElementsAre(15, 22, 8, 30));
  EXPECT_THAT(census(ising(5, 6, true, one, one)), ::testing::ElementsAre(30, 60, 30, 90));
  FactorGraph eight = ising(6, 4, false, one, one);
  for (int site = 0; site < 18; ++site) {
    if (site % 6 == 5) continue;
    eight.factors.push_back({{site, site + 7}, {0, 1, 1, 0}});
    eight.factors.push_back({{site + 1, site + 6}, {0, 1, 1, 0}});
  }
  EXPECT_THAT(census(eight), ::testing::ElementsAre(15, 22, 8, 30));
}

TEST(Trws, ReachesTheMinimumOfAttractiveBinaryModels) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    SCOPED_TRACE(seed);
    Dice dice(seed);
    const FactorGraph graph =
        ising(4, 3, seed % 2 == 0, [&] { return dice.uniform(); }, [&] { return dice.normal(1); });
    const GraphSolution solution = map_by(Method::kTrws, graph);
    const double least = brute_force(graph).least_energy;
    EXPECT_NEAR(solution.lower_bound.value(), least, 1e-6);
    EXPECT_NEAR(solution.energy, least, 1e-9);
  }
}

TEST(Gibbs, SamplesTheTrueMarginals) {
  for (unsigned seed = 0; seed < 4; ++seed) {
    FactorGraph graph = random_graph(seed, {.fewest_labels = 3, .most_arity = 3, .forbidden = 0.03 * seed});
    graph.evidence = {{3, 1}};
    const GraphSolution solution = marginals_by(Method::kGibbs, graph, {.iterations = 40'000, .temperature = 2});
    EXPECT_TRUE(solution.converged);
    EXPECT_LE(worst_error(solution.marginals, brute_force(graph, 2).marginals), 0.012) << seed;
  }
}

}  // namespace
}  // namespace julesz::testing
