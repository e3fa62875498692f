#include "julesz/projection.hpp"

#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <numeric>
#include <random>

#include "julesz/errors.hpp"

namespace julesz::testing {
namespace {

double kl(const std::vector<double>& p, const std::vector<double>& q) {
  return std::inner_product(p.begin(), p.end(), q.begin(), 0.0, std::plus(),
                            [](double a, double b) { return a > 0 ? a * std::log(a / b) : 0; });
}

TEST(Projection, EachStepNearsTheDataByJustItsGain) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, 0.03);
  std::vector<double> points;
  for (double t = 0; t < 4.5; t += 1e-4)
    points.append_range(std::array{std::cos(t) + noise(random), std::sin(t) + noise(random)});

  const PlaneProjection projection = project_plane(points);

  ASSERT_EQ(projection.steps.size(), 12);
  std::vector<double> before(std::size_t{128} * 128, 1.0 / (128 * 128));
  EXPECT_NEAR(projection.divergence, kl(projection.data, before), 1e-9);
  for (const ProjectionStep& step : projection.steps) {
    EXPECT_NEAR(std::reduce(step.density.begin(), step.density.end()), 1, 1e-9);
    EXPECT_NEAR(kl(projection.data, before) - kl(projection.data, step.density), kl(step.density, before), 1e-9);
    EXPECT_NEAR(step.gain, kl(step.density, before), 1e-9);
    EXPECT_NEAR(step.divergence, kl(projection.data, step.density), 1e-9);
    before = step.density;
  }
  EXPECT_LT(projection.steps.back().divergence, projection.divergence / 2);
}

TEST(Projection, ALineIsFoundByLookingAlongIt) {
  std::vector<double> points;
  for (int i = 0; i < 1000; ++i) points.append_range(std::array{i * std::sqrt(3.0), i * 1.0});
  EXPECT_EQ(project_plane(points).steps.at(0).degrees, 120);
}

TEST(Projection, StopsOnceEveryHistogramMatches) {
  const PlaneProjection projection = project_plane(std::array{3.0, 4.0}, {.grid = 8, .bins = 8, .angles = 2});
  ASSERT_EQ(projection.steps.size(), 2);
  EXPECT_EQ(projection.steps.back().density, projection.data);
}

TEST(Projection, AGaussianIsPursuedFromBothEndsOfItsSpectrum) {
  // Variances of 9, 1 and 0.01 along (0.6, 0.8, 0), (-0.8, 0.6, 0) and (0, 0, 1).
  const std::vector steps = project_gaussian(std::array{3.88, 3.84, 0.0, 3.84, 6.12, 0.0, 0.0, 0.0, 0.01});
  ASSERT_EQ(steps.size(), 3);
  EXPECT_NEAR(steps[0].gain, 2.9014, 5e-5);
  EXPECT_NEAR(steps[1].gain, 1.8076, 5e-5);
  EXPECT_NEAR(steps[2].gain, 0, 1e-12);
  EXPECT_NEAR(std::abs(0.6 * steps[0].axis[0] + 0.8 * steps[0].axis[1]), 1, 1e-12);
  EXPECT_NEAR(steps[1].variance, 0.01, 1e-12);
}

TEST(Projection, RefusesBadInput) {
  EXPECT_THROW(project_plane({}), InvalidArgument);
  EXPECT_THROW(project_plane(std::array{1.0, 2.0, 3.0}), InvalidArgument);
  EXPECT_THROW(project_plane(std::array{1.0, std::nan("")}), InvalidArgument);
  EXPECT_THROW(project_plane(std::array{1.0, 2.0}, {.grid = 16, .bins = 17}), InvalidArgument);
  EXPECT_NO_THROW(project_plane(std::array{-1.7e308, 0.0, 1.7e308, 0.0}));
  EXPECT_THROW(project_gaussian(std::array{1.0, 0.0}), InvalidArgument);
  EXPECT_THROW(project_gaussian(std::array{1.0, 0.5, 0.0, 1.0}), InvalidArgument);
  EXPECT_THROW(project_gaussian(std::array{1.0, 2.0, 2.0, 1.0}), InvalidArgument);
}

}  // namespace
}  // namespace julesz::testing
