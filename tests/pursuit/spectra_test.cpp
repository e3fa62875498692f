#include "julesz/spectra.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::Pointwise;

class Spectra : public ::testing::Test {
 protected:
  Spectrum of_all(const Points& points, const SpectraOptions& options = {}) {
    return cluster_spectra(context_, points, std::vector(count_of(points), 0), std::array{0}, options).at(0);
  }

  Context context_{{.device = "cpu"}};
  std::mt19937 random_{1};
};

TEST_F(Spectra, PatchesOfRankFiveHaveFiveEigenvalues) {
  std::normal_distribution<double> normal;
  std::vector<std::array<double, 5>> axes(256);
  for (auto& row : axes) std::ranges::generate(row, [&] { return normal(random_); });
  // Fewer members than dimensions, and more.
  for (const int count : {40, 600}) {
    std::vector<float> values;
    for (int patch = 0; patch < count; ++patch) {
      std::array<double, 5> weights;
      for (double scale = 30; double& weight : weights) weight = normal(random_) * (scale /= 4);
      for (const auto& row : axes)
        values.push_back(static_cast<float>(std::inner_product(row.begin(), row.end(), weights.begin(), 128.0)));
    }
    const Spectrum spectrum = of_all(MatrixRows::of(values, 256));
    EXPECT_EQ(std::ssize(spectrum.eigenvalues), std::min(count, 256));
    EXPECT_EQ(std::ranges::count_if(spectrum.eigenvalues, [](double value) { return value != 0; }), 5);
  }
}

TEST_F(Spectra, WhiteNoiseFillsNearlyEveryDimension) {
  std::vector<std::uint32_t> words(std::size_t{100'000} * 256 / 4);
  std::ranges::generate(words, std::ref(random_));
  const Spectrum spectrum =
      of_all(MatrixRows::of({reinterpret_cast<const std::uint8_t*>(words.data()), 4 * words.size()}, 256));
  EXPECT_GE(spectrum.dimensions_95, 235);
  EXPECT_LE(spectrum.dimensions_95, 244);
  EXPECT_NEAR(std::reduce(spectrum.eigenvalues.begin(), spectrum.eigenvalues.end()) / 256, (256 * 256 - 1) / 12.0, 30);
}

TEST_F(Spectra, EachLabelGetsItsOwnMembers) {
  // Label 7 varies by (1, 1, 1) alone, label -1 along two axes, and label 100,000 not at all.
  const std::vector<float> values{1, 1, 1, 6, 0, 0, 3, 3, 3, -6, 0, 0, 0, 3, 0, 0, -3, 0, 9, 8, 7, 9, 8, 7, 5, 0, 5};
  const std::vector labels{7, -1, 7, -1, -1, -1, 100'000, 100'000, 2};
  const Points points = MatrixRows::of(values, 3);

  const std::vector spectra = cluster_spectra(context_, points, labels, std::array{7, 4, -1, 100'000, 7});

  EXPECT_THAT(spectra[0].eigenvalues, ElementsAre(DoubleNear(6, 1e-12), 0));
  EXPECT_EQ(spectra[0].dimensions_95, 1);
  EXPECT_EQ(spectra[1].members, 0);
  EXPECT_THAT(spectra[2].eigenvalues, Pointwise(DoubleNear(1e-12), {24.0, 6.0, 0.0}));
  EXPECT_EQ(spectra[2].dimensions_95, 2);
  EXPECT_EQ(spectra[3].members, 2);
  EXPECT_EQ(spectra[3].dimensions_95, 0);
  EXPECT_EQ(spectra[4].eigenvalues, spectra[0].eigenvalues);
  EXPECT_EQ(cluster_spectra(context_, points, labels, std::array{7}, {.normalisation = {.remove_mean = true}})[0]
                .dimensions_95,
            0);
  EXPECT_EQ(cluster_spectra(context_, points, labels, std::array{-1}, {.members = 3})[0].members, 3);
  EXPECT_THROW(cluster_spectra(context_, points, std::span(labels).first(8), labels), InvalidArgument);
}

class SpectraOnDevice : public DeviceTest {};
JULESZ_TEST_ON_EVERY_DEVICE(SpectraOnDevice);

TEST_P(SpectraOnDevice, TheEigenvaluesSumToTheVariance) {
  constexpr int kCount = 101;
  constexpr int kDimensions = 70;
  std::mt19937 random(1);
  std::vector<float> values(std::size_t{kCount} * kDimensions);
  std::ranges::generate(values, [&] { return std::normal_distribution<float>()(random); });
  double variance = 0;
  for (int a = 0; a < kCount * kDimensions; ++a) {
    for (int b = a % kDimensions; b < a; b += kDimensions) variance += std::pow(double{values[a]} - values[b], 2);
  }
  const std::vector eigenvalues = same_as_scalar([&](Context& context) {
    return cluster_spectra(context, MatrixRows::of(values, kDimensions), std::vector(kCount, 0), std::array{0})[0]
        .eigenvalues;
  });
  EXPECT_NEAR(std::reduce(eigenvalues.begin(), eigenvalues.end()), variance / (kCount * (kCount - 1)), 1e-9);
}

}  // namespace
}  // namespace julesz::testing
