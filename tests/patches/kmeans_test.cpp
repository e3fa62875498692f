#include "julesz/kmeans.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <ranges>
#include <set>

#include "patches/samples.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::FloatNear;
using ::testing::HasSubstr;
using ::testing::Pointwise;
using ::testing::ThrowsMessage;

/// Point i belongs to blob i mod `blobs`.
std::vector<float> planted_blobs(int points, int blobs, int dimensions) {
  const auto middles = normal_values(blobs * dimensions, 5, 0, 6);
  auto values = normal_values(points * dimensions, 6);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] += middles[i % middles.size()];
  return values;
}

void expect_blobs_recovered(const KMeansResult& result, int blobs) {
  EXPECT_EQ(std::set(result.labels.begin(), result.labels.begin() + blobs).size(), blobs);
  EXPECT_TRUE(std::equal(result.labels.begin() + blobs, result.labels.end(), result.labels.begin()));
}

std::vector<float> lloyd_by_hand(const std::vector<float>& points, std::vector<float> centres, int dimensions,
                                 int steps) {
  for (int step = 0; step < steps; ++step) {
    const std::vector<int> labels = nearest_by_hand(points, centres, dimensions);
    std::vector<double> sums(centres.size());
    for (std::size_t i = 0; i < points.size(); ++i)
      sums[labels[i / dimensions] * dimensions + i % dimensions] += points[i];
    for (std::size_t i = 0; i < centres.size(); ++i) centres[i] = sums[i] / std::ranges::count(labels, i / dimensions);
  }
  return centres;
}

auto everything_in(const KMeansResult& r) {
  return std::tuple(r.centres, r.labels, r.counts, r.members, r.inertia, r.iterations);
}

class KMeans : public DeviceTest {};
JULESZ_TEST_ON_EVERY_DEVICE(KMeans);

TEST_P(KMeans, FollowsLloydsAlgorithm) {
  const auto bytes = uniform_values<std::uint8_t>(500 * 9, 256, 1);
  const auto floats = normal_values(500 * 9, 1, -20, 40);
  for (const Points& points : {Points(MatrixRows::of(bytes, 9)), Points(MatrixRows::of(floats, 9))}) {
    const std::vector<float> values = read_all(context(), points);
    const std::vector<float> start(values.begin(), values.begin() + 11 * 9);
    const KMeansResult result = kmeans(context(), points, {.clusters = 11, .iterations = 4, .start = start});
    EXPECT_THAT(result.centres, Pointwise(FloatNear(2e-5F), lloyd_by_hand(values, start, 9, 4)));
    ASSERT_EQ(result.labels, nearest_by_hand(values, result.centres, 9));

    double inertia = 0;
    std::vector<std::set<std::pair<double, std::int64_t>>> members(11);
    for (int point = 0; point < 500; ++point) {
      const double distance = distance_by_hand(&values[point * 9], &result.centres[result.labels[point] * 9], 9);
      inertia += distance;
      members[result.labels[point]].emplace(distance, point);
    }
    EXPECT_NEAR(result.inertia, inertia, 1e-12 * inertia);
    for (int cluster = 0; cluster < 11; ++cluster) {
      EXPECT_EQ(result.counts[cluster], members[cluster].size());
      EXPECT_TRUE(std::ranges::equal(result.members[cluster],
                                     members[cluster] | std::views::values | std::views::take(kKeptMembers)));
    }
    EXPECT_EQ(assign(context(), points, result.centres).labels, result.labels);
  }
}

TEST_P(KMeans, ASeedGivesTheSameResultOnEveryDeviceAndInAnyBatches) {
  const auto pixels = uniform_values<std::uint8_t>(40 * 30, 256, 1);
  const ImageView image{pixels.data(), {40, 30}};
  const Points patches = ImagePatches::of({&image, 1}, {3});
  for (const KMeansOptions& options :
       {KMeansOptions{.clusters = 20, .iterations = 3, .seed = 4},
        KMeansOptions{
            .clusters = 7, .iterations = 3, .batch = 100, .normalisation = {.remove_mean = true, .contrast = true}}}) {
    same_as_scalar([&](Context& context) { return everything_in(kmeans(context, patches, options)); });
  }

  const auto values = normal_values(20'000 * 2, 1);
  const KMeansOptions options{.clusters = 3, .iterations = 2, .start = {0, 0, 1, 1, 90, 90}};
  Context small({.device = context().device().id, .memory_limit = 220 << 10});
  EXPECT_TRUE(everything_in(kmeans(small, MatrixRows::of(values, 2), options)) ==
              everything_in(kmeans(context(), MatrixRows::of(values, 2), options)));
}

TEST_P(KMeans, AHugeOutlierDoesNotBlurTheOtherMeans) {
  const std::vector<float> values = {0.001F, 0.002F, 0.006F, 1e25F};
  const KMeansResult result = kmeans(context(), MatrixRows::of(values, 1), {.clusters = 2, .start = {0, 2e25F / 3}});
  EXPECT_THAT(result.centres, ElementsAre(FloatNear(0.003F, 1e-9F), 1e25F));
}

TEST(KMeansOnCpu, TheObjectiveNeverRises) {
  Context context({.device = "cpu"});
  const auto values = normal_values(3000 * 4, 1);
  // Equal starting centres leave most clusters empty at first.
  for (const std::vector<float>& start : {std::vector<float>(), std::vector<float>(30 * 4)}) {
    KMeansResult last;
    last.inertia = INFINITY;
    for (int iterations = 0; !last.converged; iterations += 1 + iterations / 12) {
      const KMeansResult result =
          kmeans(context, MatrixRows::of(values, 4), {.clusters = 30, .iterations = iterations, .start = start});
      EXPECT_LE(result.inertia, last.inertia);
      last = result;
    }
    EXPECT_THAT(last.centres, Pointwise(FloatNear(1e-6F), lloyd_by_hand(values, last.centres, 4, 1)));
  }
}

TEST(KMeansOnCpu, SeparatedBlobsAreRecovered) {
  Context context({.device = "cpu"});
  for (const int blobs : {1, 3, 40, 300}) {
    const auto values = planted_blobs(blobs * 70, blobs, 24);
    for (const unsigned seed : {0, 1, 2}) {
      expect_blobs_recovered(kmeans(context, MatrixRows::of(values, 24), {.clusters = blobs, .seed = seed}), blobs);
    }
  }
}

TEST(KMeansOnCpu, MiniBatchesComeCloseToFullPasses) {
  Context context({.device = "cpu"});
  const auto values = normal_values(60'000 * 8, 1);
  const auto inertia = [&](int iterations, int batch) {
    return kmeans(context, MatrixRows::of(values, 8), {.clusters = 20, .iterations = iterations, .batch = batch})
        .inertia;
  };
  EXPECT_LT(inertia(100, 1000), 0.99 * inertia(0, 0));
  EXPECT_LT(inertia(100, 1000), 1.02 * inertia(30, 0));
}

TEST(KMeansOnCpu, AnEmptyClusterTakesTheFurthestPoint) {
  Context context({.device = "cpu"});
  const std::vector<float> values = {0, 1, 2, 30, 30, -9};
  const auto result =
      kmeans(context, MatrixRows::of(values, 1), {.clusters = 3, .iterations = 1, .start = {100, 0, 200}});
  EXPECT_THAT(result.centres, ElementsAre(30, 9, -9));
}

TEST(KMeansOnCpu, EveryDistinctPointGetsACentreIfThereAreEnough) {
  Context context({.device = "cpu"});
  // The rare points are mostly missed by the sample that the start is chosen from.
  for (const auto& [points, distinct] : {std::pair{1, 1}, {5, 5}, {1000, 1}, {300'000, 40}}) {
    std::vector<std::uint8_t> values(points, 200);
    std::iota(values.begin(), values.begin() + distinct - 1, 0);
    for (const int batch : {0, 10}) {
      const KMeansResult result = kmeans(context, MatrixRows::of(values, 1), {.clusters = 50, .batch = batch});
      EXPECT_EQ(result.inertia, 0);
      EXPECT_EQ(std::ranges::count(result.counts, 0), 50 - distinct);
      ASSERT_EQ(result.centres.size(), 50);
      EXPECT_EQ(result.centres.back(), result.centres.front());
    }
  }
}

TEST_P(KMeans, FindsSmallDistantClustersThatASampleMisses) {
  // Two large blobs and six of two points, each of which a sample of a third misses with odds of 4 in 9.
  constexpr int kPoints = 50'000;
  auto values = normal_values(kPoints * 2, 1);
  for (int point = 0; point < kPoints; point += 2) values[2 * point] += 100;
  for (int rare = 0; rare < 12; ++rare) values[2 * (4000 * rare + 1) + 1] += 1000.0F * static_cast<float>(1 + rare % 6);
  const auto counts = same_as_scalar([&](Context& context) {
    return kmeans(context, MatrixRows::of(values, 2), {.clusters = 8, .iterations = 1}).counts;
  });
  EXPECT_THAT(counts, ::testing::UnorderedElementsAre(25'000, 24'988, 2, 2, 2, 2, 2, 2));
}

TEST_P(KMeans, EquallyDistantPointsFillEmptyClustersAtOnce) {
  constexpr int kSide = 20;
  std::vector<std::uint8_t> values(200 * kSide);
  for (int i = 0; i < 3 * kSide; ++i) values[i * kSide + i % kSide] = 1;
  const KMeansOptions options{.clusters = kSide + 1, .iterations = 1, .start = std::vector<float>((kSide + 1) * kSide)};
  const KMeansResult result = kmeans(context(), MatrixRows::of(values, kSide), options);
  EXPECT_EQ(std::ranges::count(result.counts, 3), kSide);
}

TEST(KMeansOnCpu, SmallMiniBatchesDoNotUndoTheStart) {
  Context context({.device = "cpu"});
  const auto values = normal_values(4000 * 16, 1);
  const auto inertia = [&](int iterations) {
    return kmeans(context, MatrixRows::of(values, 16), {.clusters = 64, .iterations = iterations, .batch = 8}).inertia;
  };
  EXPECT_LT(inertia(25), inertia(0));
}

TEST(KMeansOnCpu, WhitenedPointsHaveUnitCovariance) {
  Context context({.device = "cpu"});
  auto values = normal_values(2000 * 3, 1, 7);
  for (std::size_t i = 0; i < values.size(); i += 3) values[i] += 3 * values[i + 1];
  const Points points = MatrixRows::of(values, 3);
  const auto white = read_all(context, points, {.whitening = fit_whitening(context, points, {})});
  for (int entry = 0; entry < 9; ++entry) {
    double sum = 0;
    for (std::size_t i = 0; i < white.size(); i += 3) sum += white[i + entry / 3] * white[i + entry % 3];
    EXPECT_NEAR(sum / 2000, entry % 4 == 0 ? 1 : 0, 0.01);
  }
}

TEST(KMeansOnCpu, WhitensAlikeWhetherOrNotTheRowsAreKept) {
  const auto values = normal_values(40'000 * 8, 1, 7);
  const Points points = MatrixRows::of(values, 8);
  Context roomy({.device = "cpu"});
  Context cramped({.device = "cpu", .memory_limit = 2 << 20});
  const Normalisation how{.whitening = normal_values(9 * 8, 2)};
  const auto white = read_all(roomy, points, how);
  KMeansOptions options{.clusters = 5, .iterations = 3, .start = {white.begin(), white.begin() + 5 * 8}};
  const std::vector<float> expected = lloyd_by_hand(white, options.start, 8, 3);
  options.normalisation = how;
  for (Context* context : {&roomy, &cramped}) {
    EXPECT_THAT(kmeans(*context, points, options).centres, Pointwise(FloatNear(1e-5F), expected));
  }
}

TEST(KMeansOnCpu, BadOptionsAreRefused) {
  Context context({.device = "cpu"});
  const std::vector<float> values(12);
  const std::pair<KMeansOptions, const char*> cases[] = {
      {{}, "clusters must be 1 to"},
      {{.clusters = 2, .iterations = -1}, "iterations"},
      {{.clusters = 2, .start = {1, 2}}, "1 starting centres for 2"},
      {{.clusters = 1, .start = {1, NAN}}, "column 1 of the starting centres is NaN"}};
  for (const auto& [options, cause] : cases) {
    EXPECT_THAT([&] { kmeans(context, MatrixRows::of(values, 2), options); },
                ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  }
}

}  // namespace
}  // namespace julesz::testing
