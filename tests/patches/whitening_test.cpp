#include <gmock/gmock.h>

#include <chrono>
#include <cmath>
#include <numbers>
#include <thread>

#include "julesz/errors.hpp"
#include "patches/principal_axes.hpp"
#include "patches/samples.hpp"

namespace julesz::testing {
namespace {

class Whitening : public ::testing::Test {
 protected:
  static constexpr int kRows = 5000;
  using Row = std::array<float, 4>;

  /// The covariance after whitening of the rows that `make` gives from normal values.
  std::vector<double> whitened(const std::function<Row(const float*)>& make, Normalisation how = {}) {
    const std::vector normal = normal_values(4 * kRows, 1);
    std::vector<float> values;
    for (int row = 0; row < kRows; ++row) values.append_range(make(&normal[4 * row]));
    const Points points = MatrixRows::of(values, 4);
    how.whitening = fit_whitening(context_, points, how);
    const std::vector white = read_all(context_, points, how);
    std::vector<double> covariance(16);
    for (std::size_t at = 0; at < white.size(); at += 4) {
      for (int entry = 0; entry < 16; ++entry)
        covariance[entry] += white[at + entry / 4] * white[at + entry % 4] / kRows;
    }
    return covariance;
  }

  static double trace(const std::vector<double>& matrix) { return matrix[0] + matrix[5] + matrix[10] + matrix[15]; }

  Context context_{{.device = "cpu"}};
};

TEST_F(Whitening, ColumnsOfAnyScaleGetUnitVariance) {
  for (const std::vector<double>& covariance :
       {whitened([](const float* x) { return Row{1e4F * x[0], 10 * x[1], x[2], x[3]}; }),
        whitened([](const float* x) { return Row{1e12F * x[0], x[1] > 0 ? 1.0F : 0, 1e-12F * x[2], x[3] + x[0]}; }),
        whitened([](const float* x) { return Row{1e3F * x[0], 1e3F * x[0] + x[1], x[2], x[3]}; })}) {
    for (int entry = 0; entry < 16; ++entry) EXPECT_NEAR(covariance[entry], entry % 5 == 0 ? 1 : 0, 0.005) << entry;
  }
}

TEST_F(Whitening, AxesThatHoldOnlyRoundingAreNotMagnified) {
  EXPECT_NEAR(
      trace(whitened([](const float* x) { return Row{1e3F * x[0], 10 * x[1], x[2], x[3]}; }, {.remove_mean = true})), 3,
      0.005);
  EXPECT_NEAR(trace(whitened([](const float* x) { return Row{x[0], 0.3F * x[0] + 7, 0.1F, 1e4F * x[3]}; })), 2, 0.005);
  const auto jitter = [](const float* x) { return Row{x[0], x[1] > 0 ? 1e9F : std::nextafter(1e9F, 0.0F), 0, x[3]}; };
  EXPECT_NEAR(trace(whitened(jitter)), 2, 0.005);
  EXPECT_EQ(trace(whitened([](const float*) { return Row{5, 5, 5, 5}; })), 0);
}

TEST_F(Whitening, TheRoundingOfPixelsKeepsItsFloor) {
  // One level of deviation 40, rounded four ways. The errors have variances of 1/8, 1/8 and 1/16; the floor is 0.16.
  const auto pixels = [](const float* x) {
    Row row;
    for (int i = 0; i < 4; ++i) row[i] = std::round(128 + 40 * x[0] + 0.25F * static_cast<float>(i)) / 255;
    return row;
  };
  EXPECT_NEAR(trace(whitened(pixels)), 1 + 2 / (1 + 8 * 0.16) + 1 / (1 + 16 * 0.16), 0.05);
}

/// The covariance of a random walk.
std::vector<double> walk_covariance(int size) {
  std::vector<double> matrix(std::int64_t{size} * size);
  for (int at = 0; at < size * size; ++at) matrix[at] = 1 + std::min(at / size, at % size);
  return matrix;
}

TEST(PrincipalAxes, AreTheSinesOfARandomWalk) {
  for (const int size : {1, 2, 3, 50}) {
    const auto [variances, axes] = principal_axes(walk_covariance(size), size);
    EXPECT_EQ(principal_variances(walk_covariance(size), size), variances);
    for (int axis = 0; axis < size; ++axis) {
      const double angle = (2 * axis + 1) * std::numbers::pi / (2 * size + 1);
      EXPECT_NEAR(variances[axis], 1 / (2 - 2 * std::cos(angle)), 1e-9);
      double product = 0;
      for (int i = 0; i < size; ++i) product += axes[axis * size + i] * std::sin(angle * (i + 1));
      EXPECT_NEAR(std::abs(product), std::sqrt(2 * size + 1) / 2, 1e-9);
    }
  }
}

TEST(PrincipalAxes, StopSoonAfterTheyAreCancelled) {
  using namespace std::chrono_literals;
  constexpr int kSize = 3072;  // Tens of seconds of work.
  const std::vector covariance = walk_covariance(kSize);
  std::atomic<bool> cancel = false;
  const Workers workers(1, 0, &cancel);
  const auto start = std::chrono::steady_clock::now();
  const std::jthread canceller([&] {
    std::this_thread::sleep_for(200ms);
    cancel = true;
  });
  EXPECT_THROW(principal_axes(covariance, kSize, &workers), Cancelled);
  EXPECT_LT(std::chrono::steady_clock::now() - start, 10s);
}

}  // namespace
}  // namespace julesz::testing
