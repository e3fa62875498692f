// What is known of the approximations where they are not exact.
#include "graphs/graphs.hpp"
#include "graphs/messages.hpp"
#include "graphs/shares.hpp"

namespace julesz::testing {
namespace {

TEST(FreeEnergies, MeanFieldAndTreeReweightingEncloseLogZ) {
  for (unsigned seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const Recipe recipe{.fewest_labels = 2, .factors = 14, .forbidden = seed % 4 == 3 ? 0.05 : 0};
    const FactorGraph graph = seed % 2 == 0 ? random_grid(seed, 3, 3, recipe) : random_graph(seed, recipe);
    const double log_z = brute_force(graph, 1.3).log_z;
    const GraphSolution upper = marginals_by(Method::kTrws, graph, {.temperature = 1.3});
    ASSERT_TRUE(upper.converged);
    EXPECT_GE(upper.log_z.value(), log_z - 1e-9);
    EXPECT_LE(upper.log_z.value(), log_z + 2);
    EXPECT_LE(marginals_by(Method::kMeanField, graph, {.temperature = 1.3}).log_z.value(), log_z + 1e-9);
  }
}

TEST(FreeEnergies, MeanFieldsNeverRisesAndIsThatOfItsBeliefs) {
  for (unsigned seed = 0; seed < 20; ++seed) {
    SCOPED_TRACE(seed);
    const FactorGraph graph = random_graph(seed, {.fewest_labels = 2, .most_arity = 3, .forbidden = 0.05 * (seed % 2)});
    GraphSolution solution{{.log_z = -HUGE_VAL}};
    for (int iterations = 1; iterations < 12; ++iterations) {
      const double before = solution.log_z.value();
      solution = marginals_by(Method::kMeanField, graph, {.iterations = iterations});
      EXPECT_GE(solution.log_z.value(), before - 1e-12);
    }
    double free_energy = 0;
    for_each_labelling(graph.labels, [&](const auto& labels) {
      double belief = 1;
      for (std::size_t variable = 0, first = 0; variable < labels.size(); first += graph.labels[variable++]) {
        belief *= solution.marginals[first + labels[variable]];
      }
      if (belief > 0) free_energy += belief * (plain_energy(graph, labels) + std::log(belief));
    });
    EXPECT_NEAR(solution.log_z.value(), -free_energy, 1e-9);
  }
}

// A summary keeps only the best bound and caps it at the energy, so this looks at the messages' own.
TEST(Trws, BoundNeverFallsOrPassesTheOptimum) {
  for (unsigned seed = 0; seed < 60; ++seed) {
    SCOPED_TRACE(seed);
    const Recipe recipe{.fewest_labels = 2, .factors = 18, .forbidden = seed % 4 == 3 ? 0.05 : 0};
    const FactorGraph graph = seed % 2 == 0 ? random_grid(seed, 3, 3, recipe) : random_graph(seed, recipe);
    const double least = brute_force(graph).least_energy;
    const graphs::Model model(cpu().scheduler(), graph);
    graphs::Messages messages(model, {.variable_shares = graphs::chain_shares(model)}, [](int, int) { return 0.0; });
    double bound = -HUGE_VAL;
    for (int iteration = 0; iteration < 30; ++iteration) {
      messages.iterate();
      EXPECT_GE(messages.lower_bound(), bound - 1e-12);
      bound = messages.lower_bound();
      EXPECT_LE(bound, least + 1e-12);
    }
  }
}

double ordering_point(Method method) {
  const std::vector<std::int32_t> up(25, 1);
  double low = 0.2;
  double high = 0.5;
  while (high - low > 0.003) {
    const double coupling = (low + high) / 2;
    const FactorGraph torus = ising(5, 5, true, [&] { return coupling; }, [] { return 0.0; });
    const GraphSolution solution = marginals_by(method, torus, {.iterations = 1000, .tolerance = 1e-5, .start = up});
    (solution.marginals[1] - solution.marginals[0] > 0.05 ? high : low) = coupling;
  }
  ::testing::Test::RecordProperty("coupling", ::testing::PrintToString((low + high) / 2));
  return (low + high) / 2;
}

TEST(OrderingPoint, OfMeanField) { EXPECT_NEAR(ordering_point(Method::kMeanField), 0.25, 0.005); }
TEST(OrderingPoint, OfBethe) { EXPECT_NEAR(ordering_point(Method::kBp), 0.34657, 0.005); }
TEST(OrderingPoint, OfPlaquettes) { EXPECT_NEAR(ordering_point(Method::kGbp), 0.41226, 0.005); }

TEST(Accuracy, PlaquettesBeatBetheWhichBeatsMeanField) {
  const auto median_error = [](Method method) {
    std::vector<double> errors;
    for (unsigned seed = 0; seed < 100; ++seed) {
      Dice dice(seed);
      const auto draw = [&] { return dice.normal(0.5); };
      const FactorGraph graph = ising(4, 4, false, draw, draw);
      const GraphSolution solution = marginals_by(method, graph);
      EXPECT_TRUE(solution.converged);
      errors.push_back(worst_error(solution.marginals, marginals_by(Method::kExact, graph).marginals));
    }
    std::ranges::sort(errors);
    RecordProperty(std::string(name_of(method)), ::testing::PrintToString(errors[50]));
    return errors[50];
  };
  const double bethe = median_error(Method::kBp);
  EXPECT_LT(bethe, median_error(Method::kMeanField));
  EXPECT_LT(10 * median_error(Method::kGbp), bethe);
}

}  // namespace
}  // namespace julesz::testing
