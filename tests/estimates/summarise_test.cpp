#include <gmock/gmock.h>

#include <cmath>
#include <numbers>
#include <random>

#include "julesz/errors.hpp"
#include "julesz/lattice_statistics.hpp"

namespace julesz {
namespace {

using ::testing::HasSubstr;
using ::testing::IsNan;

constexpr double kBeta = 0.5;
constexpr int kSites = 100;

/// Both quantities are Gaussian AR(1) series of mean 0 and variance 1, with this integrated autocorrelation time.
LatticeRun autoregressive(double time, std::int64_t length, int replicas = 1, std::uint64_t seed = 1) {
  LatticeRun run;
  run.options = {.size = {10, 10}, .betas = {kBeta}, .replicas = replicas};
  std::mt19937_64 generator(seed);
  std::normal_distribution<double> normal;
  const double memory = (2 * time - 1) / (2 * time + 1);
  const double noise = std::sqrt(1 - memory * memory);
  run.series.resize(length * replicas);
  for (std::int64_t i = 0; i < length * replicas; ++i) {
    Observation& now = run.series[i] = {normal(generator), normal(generator)};
    if (i < replicas) continue;
    const Observation& before = run.series[i - replicas];
    now = {memory * before.energy + noise * now.energy, memory * before.magnetisation + noise * now.magnetisation};
  }
  return run;
}

LatticeSummary only_summary(const LatticeRun& run) { return summarise(run).at(0); }

TEST(Summarise, FollowsTheConventionsAndKeepsTemperaturesApart) {
  LatticeRun run;
  run.options = {.size = {5, 2}, .betas = {2, 3}, .replicas = 2};
  run.series = {{-1, 1}, {-2, -1}, {7, 0}, {7, 0}, {-1, 0}, {0, 0}, {7, 0}, {7, 0}};
  const std::vector<LatticeSummary> summaries = summarise(run);
  ASSERT_EQ(summaries.size(), 2);
  EXPECT_EQ(summaries[0].measurements, 2);
  EXPECT_DOUBLE_EQ(summaries[0].energy.mean, -1);
  EXPECT_DOUBLE_EQ(summaries[0].magnetisation.mean, 0.5);
  EXPECT_DOUBLE_EQ(summaries[0].specific_heat.mean, 4 * 10 * 0.5);
  EXPECT_DOUBLE_EQ(summaries[0].susceptibility.mean, 2 * 10 * 0.25);
  EXPECT_DOUBLE_EQ(summaries[0].binder_cumulant.mean, 1 - 0.5 / (3 * 0.25));
  EXPECT_EQ(summaries[1].beta, 3);
  EXPECT_EQ(summaries[1].energy.mean, 7);
  EXPECT_THAT(summaries[1].binder_cumulant.mean, IsNan());
}

TEST(Summarise, FindsKnownAutocorrelationTimes) {
  constexpr std::int64_t kLength = 2'000'000;
  for (const double time : {0.5, 3.0, 40.0, 1000.0}) {
    SCOPED_TRACE(time);
    const LatticeSummary summary = only_summary(autoregressive(time, kLength));
    const double tolerance = 0.05 + 3 * std::sqrt(24 * time / kLength);
    EXPECT_NEAR(summary.energy.autocorrelation_time / time, 1, tolerance);
    EXPECT_NEAR(summary.energy.standard_error / std::sqrt(2 * time / kLength), 1, tolerance / 2);
    // A Gaussian's square has the square of its correlations.
    EXPECT_NEAR(summary.specific_heat.autocorrelation_time / (time / 2 + 1 / (8 * time)), 1, tolerance);
    EXPECT_EQ(summary.warning, "");
  }
}

TEST(Summarise, CountsTimeInSweeps) {
  LatticeRun run = autoregressive(3, 1000);
  const Estimate every_sweep = only_summary(run).energy;
  run.options.measure_every = 10;
  EXPECT_EQ(only_summary(run).energy.autocorrelation_time, 10 * every_sweep.autocorrelation_time);
  EXPECT_EQ(only_summary(run).energy.standard_error, every_sweep.standard_error);
}

TEST(Summarise, ErrorsMatchTheScatterOfRepeatedRuns) {
  constexpr int kRuns = 400;
  const double absolute = std::sqrt(2 / std::numbers::pi);
  const std::pair<Estimate LatticeSummary::*, double> truths[] = {
      {&LatticeSummary::energy, 0},
      {&LatticeSummary::magnetisation, absolute},
      {&LatticeSummary::specific_heat, kBeta * kBeta * kSites},
      {&LatticeSummary::susceptibility, kBeta * kSites * (1 - absolute * absolute)},
      {&LatticeSummary::binder_cumulant, 0}};
  for (const auto& [length, replicas] : {std::pair{8000, 1}, {2000, 4}, {10, 500}, {1, 2000}}) {
    std::vector<LatticeSummary> summaries(kRuns);
    for (int seed = 0; seed < kRuns; ++seed) summaries[seed] = only_summary(autoregressive(4, length, replicas, seed));
    for (const auto& [quantity, truth] : truths) {
      double scatter = 0;
      double claimed = 0;
      for (const LatticeSummary& summary : summaries) {
        scatter += std::pow((summary.*quantity).mean - truth, 2);
        claimed += std::pow((summary.*quantity).standard_error, 2);
      }
      EXPECT_NEAR(std::sqrt(claimed / scatter), 1, 0.12) << length << " x " << replicas << ", truth " << truth;
    }
  }
}

TEST(Summarise, KeepsTinyFluctuationsOfALargeValue) {
  LatticeRun run = autoregressive(3, 10'000);
  const double specific_heat = only_summary(run).specific_heat.mean;
  for (Observation& observation : run.series) observation.energy = -2 + 1e-9 * observation.energy;
  EXPECT_NEAR(only_summary(run).specific_heat.mean * 1e18 / specific_heat, 1, 1e-6);
}

TEST(Summarise, ReplicasThatDisagreeWidenTheErrors) {
  // The smaller offset hides from the window, beneath the fast fluctuations.
  for (const double offset : {0.1, 5.0}) {
    LatticeRun run = autoregressive(0.5, 20'000, 2);
    for (std::size_t i = 0; i < run.series.size(); i += 2) run.series[i].energy += 2 * offset;
    EXPECT_NEAR(only_summary(run).energy.standard_error / offset, 1, 0.15);
  }
}

TEST(Summarise, WarnsOfTooFewAutocorrelationTimes) {
  for (int seed = 0; seed < 100; ++seed) EXPECT_NE(only_summary(autoregressive(100, 1000, 1, seed)).warning, "");
  EXPECT_THAT(only_summary(autoregressive(100, 500, 64)).warning, HasSubstr("autocorrelation times"));
}

TEST(Summarise, SeldomWarnsOfASoundRun) {
  int warnings = 0;
  for (int seed = 0; seed < 500; ++seed) warnings += !only_summary(autoregressive(2, 1000, 1, seed)).warning.empty();
  EXPECT_LE(warnings, 2);
}

TEST(Summarise, WarnsOfDriftWhetherSlowOrBrief) {
  for (const auto& [height, duration] : {std::pair{2.0, 3000.0}, {60.0, 1.0}}) {
    LatticeRun run = autoregressive(2, 10'000);
    for (int i = 0; i < 10'000; ++i) run.series[i].energy += height * std::exp(-i / duration);
    EXPECT_THAT(only_summary(run).warning, HasSubstr("drifting"));
  }
}

TEST(Summarise, AConstantSeriesHasNoKnownError) {
  LatticeRun run = autoregressive(1, 0);
  run.series.assign(999, {-0.1, 0.7});
  const LatticeSummary summary = only_summary(run);
  EXPECT_EQ(summary.energy.mean, -0.1);
  EXPECT_EQ(summary.specific_heat.mean, 0);
  EXPECT_DOUBLE_EQ(summary.binder_cumulant.mean, 2.0 / 3);
  EXPECT_THAT(summary.energy.standard_error, IsNan());
  EXPECT_THAT(summary.warning, HasSubstr("never changed"));
}

TEST(Summarise, GivesWhatItCanOfVeryFewMeasurements) {
  const LatticeSummary none = only_summary(autoregressive(1, 0));
  EXPECT_THAT(none.energy.mean, IsNan());
  EXPECT_THAT(none.warning, HasSubstr("Nothing"));

  const LatticeRun run = autoregressive(1, 1);
  const LatticeSummary one = only_summary(run);
  EXPECT_EQ(one.energy.mean, run.series[0].energy);
  EXPECT_THAT(one.energy.standard_error, IsNan());
  EXPECT_THAT(one.specific_heat.mean, IsNan());
  EXPECT_THAT(one.warning, HasSubstr("One measurement"));

  for (int length = 2; length < 40; ++length) {
    const LatticeSummary few = only_summary(autoregressive(1, length));
    EXPECT_TRUE(std::isnormal(few.energy.standard_error)) << length;
    EXPECT_NE(few.warning, "");
  }
}

TEST(Summarise, RefusesARaggedSeries) {
  LatticeRun run = autoregressive(1, 4, 3);
  run.series.pop_back();
  EXPECT_THROW(summarise(run), InvalidArgument);
  EXPECT_THROW(summarise({}), InvalidArgument);
}

}  // namespace
}  // namespace julesz
