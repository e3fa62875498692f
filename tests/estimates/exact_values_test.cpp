#include <gtest/gtest.h>

#include <cmath>
#include <numbers>

#include "julesz/lattice_statistics.hpp"
#include "support/enumeration.hpp"

namespace julesz {
namespace {

const double kCritical = critical_beta(SpinModel::kIsing, 2, 1);

ExactValues torus(Size size, double beta) { return exact_values({.size = size}, beta).value(); }
ExactValues infinite(double beta) { return exact_values({.size = {8, 8}, .edges = Edges::kOpen}, beta).value(); }

ExactValues enumerate(const LatticeOptions& options, double beta) {
  long double weights = 0;
  long double first = 0;
  long double second = 0;
  for_each_state(options, [&](auto labels) {
    const long double energy = total_energy(options, labels);
    const long double weight = std::exp(-beta * energy);
    weights += weight;
    first += weight * energy;
    second += weight * energy * energy;
  });
  const long double mean = first / weights;
  return {.energy = mean / options.size.area(),
          .specific_heat = beta * beta * (second / weights - mean * mean) / options.size.area()};
}

TEST(CriticalBeta, FollowsTheModelAndTheCoupling) {
  EXPECT_NEAR(kCritical, 0.4406867935, 1e-10);
  EXPECT_EQ(critical_beta(SpinModel::kIsing, 2, -2), kCritical / 2);
  EXPECT_EQ(critical_beta(SpinModel::kPotts, 2, -1), 2 * kCritical);
  EXPECT_DOUBLE_EQ(critical_beta(SpinModel::kPotts, 4, 1), std::log(3.0));
  EXPECT_TRUE(std::isnan(critical_beta(SpinModel::kPotts, 3, -1)));
  EXPECT_TRUE(std::isnan(critical_beta(SpinModel::kIsing, 2, 0)));
}

TEST(ExactValues, MatchFerdinandAndFishersTable) {
  const struct {
    int side;
    double energy;
    double specific_heat;
  } rows[] = {{4, -1.56562379, 0.78327},
              {8, -1.49158911, 1.14556},
              {16, -1.45306485, 1.49870},
              {32, -1.43365847, 1.84677},
              {64, -1.42393839, 2.19221}};
  for (const auto& row : rows) {
    const ExactValues values = torus({row.side, row.side}, kCritical);
    EXPECT_TRUE(values.finite_size);
    EXPECT_NEAR(*values.energy, row.energy, 1e-8);
    EXPECT_NEAR(*values.specific_heat, row.specific_heat, 1e-5);
  }
  EXPECT_NEAR(*torus({128, 128}, kCritical).energy, -1.41907627, 1e-8);
}

TEST(ExactValues, MatchEnumeration) {
  for (const Size size : {Size{1, 1}, {1, 2}, {7, 1}, {2, 2}, {2, 5}, {3, 3}, {4, 3}, {6, 2}}) {
    for (const SpinModel model : {SpinModel::kIsing, SpinModel::kPotts}) {
      for (const double coupling : {1.0, 0.3, 0.0, -1.5}) {
        for (const double beta : {0.0, 1e-9, 0.2, kCritical, 0.9, 4.0, 30.0}) {
          SCOPED_TRACE(testing::Message() << size.width << "x" << size.height << " " << coupling << " " << beta);
          const LatticeOptions options{.model = model, .size = size, .coupling = coupling};
          const ExactValues values = exact_values(options, beta).value();
          const bool frustrated =
              coupling < 0 && ((size.width > 1 && size.width % 2 == 1) || (size.height > 1 && size.height % 2 == 1));
          ASSERT_EQ(values.finite_size, !frustrated);
          if (frustrated) continue;
          const ExactValues expected = enumerate(options, beta);
          EXPECT_NEAR(*values.energy, *expected.energy, 1e-12);
          EXPECT_NEAR(*values.specific_heat, *expected.specific_heat, 1e-11);
        }
      }
    }
  }
}

TEST(ExactValues, MatchOnsagerAndYang) {
  EXPECT_FALSE(infinite(0.5).finite_size);
  EXPECT_NEAR(*infinite(0.5).energy, -1.7455645753, 1e-10);
  EXPECT_NEAR(*infinite(0.5).magnetisation, 0.9113193779, 1e-10);
  EXPECT_EQ(torus({8, 8}, 0.5).magnetisation, infinite(0.5).magnetisation);
  EXPECT_EQ(infinite(0.44).magnetisation, 0);
  EXPECT_EQ(infinite(kCritical).magnetisation, 0);
  EXPECT_EQ(infinite(kCritical).energy, -std::numbers::sqrt2);
  EXPECT_EQ(infinite(kCritical).specific_heat, std::nullopt);
  EXPECT_NEAR(*infinite(kCritical + 1e-12).energy, -std::numbers::sqrt2, 1e-9);
  EXPECT_EQ(exact_values({.size = {8, 8}, .coupling = -1}, 0.5)->magnetisation, 0);
}

TEST(ExactValues, ALargeTorusIsTheInfiniteLatticeAtAnyTemperature) {
  for (const Size size : {Size{4096, 4096}, {kMaxLatticeSide, 2047}}) {
    for (const double beta : {0.0, 1e-300, 1e-7, 1e-5, 0.1, 0.43, 0.45, 1.0, 5.0, 50.0, 1e6}) {
      SCOPED_TRACE(beta);
      EXPECT_NEAR(*torus(size, beta).energy, *infinite(beta).energy, 1e-12);
      EXPECT_NEAR(*torus(size, beta).specific_heat, *infinite(beta).specific_heat, 1e-12);
    }
  }
}

TEST(ExactValues, TheCriticalSpecificHeatGrowsWithTheLogarithmOfTheSide) {
  constexpr int kSide = 100'000;
  const double amplitude = 8 * kCritical * kCritical / std::numbers::pi;
  EXPECT_NEAR(*torus({kSide, kSide}, kCritical).specific_heat, amplitude * std::log(kSide) + 0.138149, 1e-5);
}

TEST(ExactValues, AreAbsentForUnsolvedModels) {
  EXPECT_FALSE(exact_values({.size = {8, 8}, .field = 0.1}, 0.4));
  EXPECT_FALSE(exact_values({.model = SpinModel::kPotts, .states = 3, .size = {8, 8}}, 0.4));
  EXPECT_FALSE(exact_values({.size = {8, 8}}, std::nan("")));
}

}  // namespace
}  // namespace julesz
