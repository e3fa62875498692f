#include <cmath>

#include "julesz/kmeans.hpp"
#include "patches/samples.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

class NearestCentres : public DeviceTest {
 protected:
  void expect_brute_force(const std::vector<float>& points, const std::vector<float>& centres, int dimensions,
                          std::initializer_list<int> neighbour_counts = {1, 5}) {
    for (const int wanted : neighbour_counts) {
      const int neighbours = std::min<int>(wanted, std::ssize(centres) / dimensions);
      EXPECT_EQ(find_nearest(context(), MatrixRows::of(points, dimensions), centres, neighbours),
                nearest_by_hand(points, centres, dimensions, neighbours))
          << dimensions << " dimensions, " << neighbours << " neighbours";
    }
  }
};
JULESZ_TEST_ON_EVERY_DEVICE(NearestCentres);

TEST_P(NearestCentres, AgreeWithBruteForceAtEverySize) {
  for (const std::int64_t dimensions : {1, 2, 25, 64, 75, 128, 192, 256, 300}) {
    for (const auto& [points, centres] : {std::pair{1, 1}, {dimensions < 100 ? 270 : 40, 131}}) {
      expect_brute_force(normal_values(points * dimensions, 1, 3), normal_values(centres * dimensions, 2, 3),
                         dimensions);
    }
  }
  expect_brute_force(normal_values(60 * 3, 1), normal_values(2100 * 3, 2), 3, {1, 2, kMaxNeighbours});
  expect_brute_force(normal_values(20 * 3, 1), normal_values(33 * 3, 2), 3, {kMaxNeighbours});
}

TEST_P(NearestCentres, BytesTieExactlyAndTheFirstWins) {
  for (const auto& [dimensions, limit] : {std::pair{5, 2}, {64, 2}, {64, 256}, {264, 256}}) {
    const auto bytes = uniform_values<std::uint8_t>(90 * dimensions, limit, 1);
    const auto centres = uniform_values<float>(150 * dimensions, limit, 2);
    for (const int neighbours : {1, 7}) {
      EXPECT_EQ(find_nearest(context(), MatrixRows::of(bytes, dimensions), centres, neighbours),
                nearest_by_hand({bytes.begin(), bytes.end()}, centres, dimensions, neighbours));
    }
  }
}

TEST_P(NearestCentres, DifferencesFarBelowTheRoundingAreSettled) {
  // Twelve clumps far apart, at every fineness from well above the screen's to well below.
  const auto clumps = normal_values(12 * 32, 3, 0, 100);
  for (const float fineness : {3.0F, 0.3F, 0.03F, 1e-4F}) {
    auto points = normal_values(200 * 32, 1, 0, fineness);
    auto centres = normal_values(200 * 32, 2, 0, fineness);
    for (std::size_t i = 0; i < points.size(); ++i) {
      points[i] += clumps[i % clumps.size()];
      centres[i] += clumps[i % clumps.size()];
    }
    expect_brute_force(points, centres, 32);
  }
}

TEST_P(NearestCentres, CodesThatFillTheirRangeDoNotWrap) {
  // Points that are centres or their opposites give the largest products. The weight lies evenly, in one half of a
  // coarse code, or in a few values.
  for (const int dimensions : {33, 128, 512}) {
    for (const auto& [period, kept] : {std::pair{1, 1}, {4, 2}, {64, 2}}) {
      auto centres = normal_values(150 * dimensions, 2);
      for (int i = 0; float& value : centres) {
        value = value / 64 + (i++ % dimensions % period < kept ? std::copysign(1.0F, value) : 0);
      }
      std::vector<float> points(centres.begin(), centres.begin() + 40 * dimensions);
      for (float& value : std::span(points).first(20 * dimensions)) value = -value;
      expect_brute_force(points, centres, dimensions, {1});
    }
  }
}

TEST_P(NearestCentres, ScaleOffsetAndOutliersChangeNothing) {
  for (const auto& [mean, deviation] : {std::pair{0.0F, 1e-30F}, {0.0F, 1e28F}, {1e6F, 1.0F}, {0.0F, 1e-42F}}) {
    expect_brute_force(normal_values(50 * 6, 1, mean, deviation), normal_values(140 * 6, 2, mean, deviation), 6);
  }
  auto points = normal_values(400 * 4, 1);
  auto centres = normal_values(400 * 4, 2);
  for (int i = 0; i < 6; ++i) {
    points[i * 40] = std::pow(10.0F, i + 1.0F);
    centres[i * 36] = std::pow(10.0F, i + 1.2F);
  }
  expect_brute_force(points, centres, 4);
  points = normal_values(60 * 40, 1);
  centres = normal_values(400 * 40, 2);
  for (int i = 0; i < 6; ++i) {
    points[i * 41] = std::pow(10.0F, i + 1.0F);
    centres[i * 41] = std::pow(10.0F, i + 1.2F);
  }
  expect_brute_force(points, centres, 40);
}

}  // namespace
}  // namespace julesz::testing
