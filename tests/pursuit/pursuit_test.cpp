#include "julesz/pursuit.hpp"

#include <gmock/gmock.h>

#include <array>
#include <map>
#include <numeric>

#include "pursuit/planted.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

struct Mixture {
  /// `tally` says how many of each source there are in each of `rounds`.
  Mixture(int side, const std::vector<int>& tally, int rounds, unsigned seed = 1)
      : dimensions(side * side), planter(side, seed) {
    for (int round = 0; round < rounds; ++round) {
      for (std::size_t source = 0; source < tally.size(); ++source)
        sources.insert(sources.end(), tally[source], static_cast<Source>(source));
    }
    for (const Source source : sources) planter.plant(source);
  }

  [[nodiscard]] Points points() const { return MatrixRows::of(planter.values, dimensions); }

  int dimensions;
  Planter planter;
  std::vector<Source> sources;
};

const PursuitCluster& cluster_of(const PursuitResult& result, std::int32_t label) {
  return label == kReferenceLabel ? result.reference : result.clusters.at(label);
}

/// The share of the patches from `first` to `last` whose clusters are of this family.
double share_in(const PursuitResult& result, std::string_view family, int first, int last) {
  const auto count = std::count_if(result.labels.begin() + first, result.labels.begin() + last,
                                   [&](std::int32_t label) { return cluster_of(result, label).family == family; });
  return static_cast<double>(count) / (last - first);
}

class Pursuit : public ::testing::Test {
 protected:
  Context context_{{.device = "cpu"}};
};

TEST_F(Pursuit, RecoversThePlantedKindsAndShares) {
  const std::vector percentages{35, 25, 15, 12, 8, 5};
  const Mixture mixture(16, percentages, 60);

  const PursuitResult result = pursue(context_, mixture.points());

  const auto count = static_cast<double>(mixture.sources.size());
  std::map<std::int32_t, std::array<int, 6>> by_source;
  int right_kind = 0;
  for (std::size_t i = 0; i < mixture.sources.size(); ++i) {
    ++by_source[result.labels[i]][std::to_underlying(mixture.sources[i])];
    right_kind +=
        (cluster_of(result, result.labels[i]).kind == ManifoldKind::kExplicit) == (mixture.sources[i] >= Source::kEdge);
  }
  EXPECT_GE(right_kind / count, 0.95);
  std::array<double, 6> found{};
  for (const auto& [label, members] : by_source) {
    if (label == kReferenceLabel) continue;
    const auto main_source = std::ranges::max_element(members) - members.begin();
    found[main_source] += 100 * result.clusters[label].frequency;
    EXPECT_EQ(result.clusters[label].family,
              (std::array{"texture", "texture", "texture", "edge", "bar", "corner"}[main_source]));
  }
  for (std::size_t source = 0; source < found.size(); ++source)
    EXPECT_NEAR(found[source], percentages[source], 2) << source;
  RecordProperty("right_kind", std::to_string(right_kind / count));
  RecordProperty("shares", ::testing::PrintToString(found));
}

TEST_F(Pursuit, NamesEveryFamilyAtOtherSides) {
  constexpr int kEach = 200;
  for (const int side : {12, 24}) {
    const Mixture mixture(side, {0, 0, kEach, kEach, kEach, kEach, kEach, kEach}, 1);
    const PursuitResult result = pursue(context_, mixture.points(), {.candidates = 32});
    for (int first = 0; const char* family : {"texture", "edge", "bar", "corner", "junction", "blob"}) {
      EXPECT_GE(share_in(result, family, first, first + kEach), 0.8) << family << " at side " << side;
      first += kEach;
    }
  }
}

TEST_F(Pursuit, LearnsAPlantedSubspace) {
  constexpr int kDimensions = 64;
  constexpr int kEach = 500;
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  std::array<std::array<float, 4>, kDimensions> axes;
  for (auto& row : axes) std::ranges::generate(row, [&] { return normal(random); });
  std::vector<float> values;
  for (int patch = 0; patch < 2 * kEach; ++patch) {
    const std::array weights{normal(random), normal(random), normal(random), normal(random)};
    for (const auto& row : axes) {
      const float inside = std::inner_product(row.begin(), row.end(), weights.begin(), 0.0F);
      values.push_back(128 + 2 * normal(random) + (patch < kEach ? 10 * inside : 20 * normal(random)));
    }
  }

  const PursuitResult result = pursue(context_, MatrixRows::of(values, kDimensions));

  EXPECT_GE(share_in(result, "subspace", 0, kEach), 0.95);
  EXPECT_EQ(share_in(result, "subspace", kEach, 2 * kEach), 0);
}

TEST_F(Pursuit, WhiteNoiseCostsItsEntropyAndHasNoClusters) {
  const Mixture mixture(16, {0, 0, 1}, 2000);
  const PursuitResult result = pursue(context_, mixture.points());
  EXPECT_TRUE(result.clusters.empty());
  // No code can do better, and bins that are an octave wide lose a little.
  const double entropy = 255 * std::log2(22 * std::sqrt(2 * std::numbers::pi * std::numbers::e));
  EXPECT_GT(result.bits_after / 2000, entropy);
  EXPECT_LT(result.bits_after / 2000, 1.02 * entropy);
}

TEST_F(Pursuit, TheSummaryAgreesWithTheLabels) {
  // More patches than the sample holds.
  const Mixture mixture(4, {4, 3, 2, 2}, 3200);
  const PursuitResult result = pursue(context_, mixture.points(), {.clusters = 6, .candidates = 16});

  ASSERT_GE(result.clusters.size(), 3);
  EXPECT_TRUE(std::ranges::is_sorted(result.clusters, std::greater(), &PursuitCluster::gain));
  double bits = result.bits_before;
  double member_bits = 0;
  for (std::int32_t label = kReferenceLabel; label < std::ssize(result.clusters); ++label) {
    const PursuitCluster& cluster = cluster_of(result, label);
    EXPECT_EQ(cluster.count, std::ranges::count(result.labels, label));
    EXPECT_DOUBLE_EQ(cluster.frequency, cluster.count / 35'200.0);
    EXPECT_EQ(cluster.members.size(), kKeptMembers);
    for (const std::int64_t member : cluster.members) EXPECT_EQ(result.labels[member], label);
    bits -= cluster.gain;
    member_bits += cluster.bits_per_pixel * 16 * static_cast<double>(cluster.count);
  }
  EXPECT_NEAR(result.bits_after, bits, 1e-3);
  EXPECT_LT(member_bits, result.bits_after) << "the clusters' own descriptions cost something";
  EXPECT_GT(member_bits, 0.99 * result.bits_after);
  double inertia = 0;
  for (std::size_t i = 0; i < mixture.planter.values.size(); ++i) {
    inertia += std::pow(mixture.planter.values[i] - cluster_of(result, result.labels[i / 16]).centre[i % 16], 2);
  }
  EXPECT_EQ(result.inertia, inertia);
  EXPECT_EQ(assign(context_, mixture.points(), result), result.labels);
}

TEST_F(Pursuit, LabelsPatchesThatItHasNotSeen) {
  const std::vector tally{0, 0, 200, 200};
  PursuitResult result = pursue(context_, Mixture(8, tally, 1).points(), {.candidates = 16});
  result.labels = assign(context_, Mixture(8, tally, 1, 2).points(), result);
  EXPECT_GE(share_in(result, "texture", 0, 200), 0.95);
  EXPECT_GE(share_in(result, "edge", 200, 400), 0.9);
}

TEST_F(Pursuit, AMemoryLimitChangesOnlyTheBatches) {
  // Planted patches, one above the other, make an image with more patches than the sample holds.
  const Mixture mixture(16, {1, 1, 1, 1}, 80);
  const std::array images{ImageView{mixture.planter.values.data(), {16, 16 * 320}, {}}};
  const Points points = ImagePatches::of(images, {.side = 6});
  const PursuitResult learned = pursue(context_, points, {.clusters = 4, .candidates = 16});
  ASSERT_EQ(learned.clusters.size(), 4);

  // The terms and counts of all the patches would take 37 MB.
  Context tight({.device = "cpu", .memory_limit = 4 << 20});
  EXPECT_EQ(assign(tight, points, learned), learned.labels);
  EXPECT_THROW(pursue(tight, points), OutOfMemory);
}

TEST_F(Pursuit, ReportsProgressAndStopsWhenCancelled) {
  const Mixture mixture(8, {50, 50, 50, 50}, 1);
  std::atomic<bool> cancel = false;
  std::vector<double> shares;
  Context watched({.device = "cpu", .progress = [&](double share) { shares.push_back(share); }, .cancel = &cancel});
  pursue(watched, mixture.points(), {.candidates = 16});
  EXPECT_TRUE(std::ranges::is_sorted(shares));
  EXPECT_DOUBLE_EQ(shares.back(), 1);
  cancel = true;
  EXPECT_THROW(pursue(watched, mixture.points()), Cancelled);
}

TEST_F(Pursuit, ColourAndUnitFloatsAreCodedAsTheirGreyLevels) {
  Mixture mixture(8, {0, 100, 100, 100}, 1);
  mixture.planter.values[0] = 255;
  std::vector<std::uint8_t> colour;
  std::vector<float> unit;
  for (const std::uint8_t value : mixture.planter.values) {
    colour.insert(colour.end(), 3, value);
    unit.push_back(static_cast<float>(value) / 255);
  }
  const PursuitResult grey = pursue(context_, mixture.points(), {.candidates = 16});
  const PursuitResult of_colour =
      pursue(context_, MatrixRows::of(colour, 192), {.candidates = 16, .shape = PatchShape{8, 3}});
  const PursuitResult of_unit = pursue(context_, MatrixRows::of(unit, 64), {.candidates = 16});
  EXPECT_NEAR(of_colour.bits_after / grey.bits_after, 1, 0.005);
  EXPECT_NEAR(of_unit.bits_after / grey.bits_after, 1, 0.005);
  EXPECT_EQ(of_colour.clusters.at(0).centre.size(), 192);
  EXPECT_LE(std::ranges::max(of_unit.clusters.at(0).centre), 1);
}

TEST_F(Pursuit, OffsetsAndOutliersLeaveTheOtherPatchesAsTheyAre) {
  const Mixture mixture(8, {0, 100, 100, 100}, 1);
  const PursuitResult plain = pursue(context_, mixture.points(), {.candidates = 16});
  const auto expect_alike = [&](const auto& change, const char* name) {
    std::vector<float> values(std::from_range, mixture.planter.values);
    for (int at = 0; at < std::ssize(values); ++at) values[at] = change(values[at], at);
    const PursuitResult result = pursue(context_, MatrixRows::of(values, 64), {.candidates = 16});
    EXPECT_NEAR(result.bits_after / plain.bits_after, 1, 0.01) << name;
    EXPECT_EQ(result.clusters.size(), plain.clusters.size()) << name;
  };
  expect_alike([](float value, int at) { return at == 64 ? 65535 : value; }, "an outlier");
  expect_alike([](float value, int) { return value + 30000; }, "an offset");
  expect_alike([](float value, int at) { return 16 * value - static_cast<float>(16 * (at - at % 64)); },
               "an offset each");
}

TEST_F(Pursuit, TenBitsInSixteenAreCodedAsEightAre) {
  const Mixture mixture(8, {0, 100, 100, 100}, 1);
  std::vector<std::uint16_t> pixels(std::from_range, mixture.planter.values);
  for (std::uint16_t& pixel : pixels) pixel *= 4;
  const Points patches = ImagePatches::of(std::array{ImageView{pixels.data(), {8, 8 * 300}, {.bits = 16}}}, {}, 8);
  const PursuitResult result = pursue(context_, patches, {.candidates = 16});
  EXPECT_NEAR(result.bits_after / pursue(context_, mixture.points(), {.candidates = 16}).bits_after, 1, 0.01);
  EXPECT_EQ(assign(context_, patches, result), result.labels);
}

TEST_F(Pursuit, BricksTellSketchableFromTrackable) {
  constexpr int kEach = 150;
  Planter planter(16);
  for (int i = 0; i < kEach; ++i) planter.plant_moving(Source::kEdge, 4, 1.5);
  for (int i = 0; i < kEach; ++i) planter.plant_noise(4, 0, false);
  for (int i = 0; i < kEach; ++i) planter.plant_noise(4, 0, true);

  const PursuitResult result =
      pursue(context_, MatrixRows::of(planter.values, 1024), {.candidates = 32, .shape = PatchShape{16, 1, 4}});

  EXPECT_GE(share_in(result, "edge", 0, kEach), 0.95);
  const PursuitCluster& edge = cluster_of(result, result.labels[0]);
  const PursuitCluster& still = cluster_of(result, result.labels[kEach]);
  const PursuitCluster& boiling = cluster_of(result, result.labels.back());
  EXPECT_NEAR(edge.speed.value(), 1.5, 0.1);
  EXPECT_GT(edge.sketchability, 0.95);
  EXPECT_LT(still.sketchability, 0.15);
  EXPECT_LT(still.intrackability.value(), 0.1);
  EXPECT_NEAR(boiling.intrackability.value(), std::log2(81), 0.3);
  // An edge fixes only the part of its velocity that lies across it.
  EXPECT_GT(edge.intrackability.value(), 1);
  EXPECT_LT(edge.intrackability.value(), 4);
}

TEST_F(Pursuit, FlatImagesAndSinglePatchesAreLeftToTheReference) {
  const std::vector<std::uint8_t> flat(std::size_t{40} * 40, 77);
  const std::array images{ImageView{flat.data(), {40, 40}, {}}};
  const PursuitResult of_flat = pursue(context_, ImagePatches::of(images, {.side = 8}));
  EXPECT_TRUE(of_flat.clusters.empty());
  EXPECT_EQ(of_flat.labels, std::vector(33 * 33, kReferenceLabel));
  EXPECT_EQ(of_flat.reference.centre, std::vector(64, 77.0F));
  EXPECT_LT(of_flat.reference.bits_per_pixel, 0.03);
  EXPECT_EQ(of_flat.inertia, 0);

  for (const int count : {1, 2, 5}) {
    const PursuitResult of_few = pursue(context_, Mixture(8, {0, 0, 0, count}, 1).points());
    EXPECT_EQ(of_few.labels, std::vector(count, kReferenceLabel));
    EXPECT_EQ(of_few.reference.frequency, 1);
    EXPECT_EQ(of_few.bits_after, of_few.bits_before);
  }
}

TEST_F(Pursuit, RefusesWhatItCannotCode) {
  const std::vector<float> values(std::size_t{65} * 65 * 16);
  const auto expect_refused = [&](int dimensions, const PursuitOptions& options, const char* cause) {
    EXPECT_THAT([&] { pursue(context_, MatrixRows::of(std::span(values).first(dimensions), dimensions), options); },
                ThrowsMessage<InvalidArgument>(HasSubstr(cause)));
  };
  expect_refused(60, {}, "not square");
  expect_refused(9, {}, "side must be from 4 to 64");
  expect_refused(65 * 65, {}, "side must be from 4 to 64");
  expect_refused(64, {.shape = PatchShape{8, 3}}, "channels 3");
  expect_refused(128, {.shape = PatchShape{8, 2}}, "channels 2");
  expect_refused(16 * 9, {.shape = PatchShape{4, 1, 9}}, "frames must be");
  expect_refused(64 * 64 * 3, {.shape = PatchShape{64, 1, 3}}, "pixels");
  expect_refused(64, {.clusters = 0}, "clusters");
  expect_refused(64, {.candidates = 0}, "candidates");
  expect_refused(64, {.refits = -1}, "refits");

  const Points sixteen = MatrixRows::of(std::span(values).first(16), 16);
  EXPECT_THROW(assign(context_, sixteen, PursuitResult{}), InvalidArgument);
  const PursuitResult learned = pursue(context_, sixteen);
  EXPECT_THROW(assign(context_, MatrixRows::of(std::span(values).first(64), 64), learned), InvalidArgument);
}

class PursuitOnDevice : public DeviceTest {};
JULESZ_TEST_ON_EVERY_DEVICE(PursuitOnDevice);

/// The labels, and the figures that depend on every kernel.
auto outcome_of(const PursuitResult& result) {
  std::vector figures{result.bits_before, result.bits_after, result.inertia};
  for (const PursuitCluster& cluster : result.clusters) {
    figures.append_range(std::array{cluster.gain, cluster.sketchability, cluster.speed.value_or(0)});
  }
  return std::pair{result.labels, figures};
}

TEST_P(PursuitOnDevice, GivesTheSameResult) {
  const Mixture mixture(8, {40, 0, 40, 50}, 1);
  const auto [labels, figures] = same_as_scalar([&](Context& context) {
    return outcome_of(pursue(context, mixture.points(), {.clusters = 3, .candidates = 64, .refits = 2}));
  });
  EXPECT_GE(std::ranges::max(labels), 1);
}

TEST_P(PursuitOnDevice, GivesTheSameResultForBricks) {
  Planter planter(6);
  for (int i = 0; i < 35; ++i) {
    planter.plant_moving(Source::kEdge, 3, 0.5);
    planter.plant_noise(3, 0, true);
  }
  const auto [labels, figures] = same_as_scalar([&](Context& context) {
    return outcome_of(pursue(context, MatrixRows::of(planter.values, 108),
                             {.clusters = 2, .candidates = 12, .refits = 1, .shape = PatchShape{6, 1, 3}}));
  });
  EXPECT_NE(labels[0], labels[1]);
}

}  // namespace
}  // namespace julesz::testing
