#include "julesz/metamers.hpp"

#include <numbers>

#include "support/device_test.hpp"
#include "texture/pictures.hpp"

namespace julesz::testing {
namespace {

/// Every filter's response to it is normal too.
Picture<std::uint16_t> normal_noise(Size size, int channels, double deviation, unsigned seed) {
  std::mt19937 generator(seed);
  std::normal_distribution<double> normal(32768, deviation);
  return painted<std::uint16_t>(size, channels, [&](int, int, int) { return normal(generator); });
}

class Metamers : public ::testing::Test {
 protected:
  std::vector<LevelGap> gaps(const auto& exemplar, const auto& texture, const GapOptions& options = {}) {
    return measure_gaps(context, exemplar.view(), texture.view(), options);
  }

  Context context{{.device = "cpu"}};
};

TEST_F(Metamers, APictureAgainstItselfIsAtTheFloorThatTheoryGives) {
  // Two samples of n normal values are 2 / sqrt(pi n) times the integral of sqrt(F (1 - F)) apart.
  const double expected = 2 / std::sqrt(std::numbers::pi * 32768) * 1.615;
  const auto noise = normal_noise({256, 256}, 3, 4000, 1);
  const std::vector<LevelGap> found = gaps(noise, noise, {.levels = 3});
  ASSERT_EQ(found.size(), 3U);
  for (int level = 0; const LevelGap& gap : found) {
    EXPECT_EQ(gap.level, level++);
    EXPECT_NEAR(gap.floor, expected, 0.25 * expected);
    EXPECT_NEAR(gap.mean, expected, 0.25 * expected);
    EXPECT_GT(gap.worst, gap.mean);
  }
}

TEST_F(Metamers, HalfTheContrastIsHalfTheMeanAbsoluteDeviationAway) {
  for (const LevelGap& gap :
       gaps(normal_noise({512, 512}, 1, 4000, 1), normal_noise({400, 600}, 1, 2000, 2), {.levels = 2})) {
    EXPECT_NEAR(gap.mean, 0.5 * std::sqrt(2 / std::numbers::pi), 0.01);
  }
}

TEST_F(Metamers, ShuffledPixelsAreFarAndSynthesisIsNear) {
  const Picture<> exemplar = spots({128, 128}, 1);
  Picture<> shuffled = exemplar;
  std::ranges::shuffle(shuffled.samples, std::mt19937(1));
  const Picture<> made = synthesised(context, exemplar, {128, 128}, {.preset = SynthesisPreset::kMarginal});
  EXPECT_GT(gaps(exemplar, shuffled, {.levels = 1})[0].mean, 0.5);
  EXPECT_LT(gaps(exemplar, made, {.levels = 1})[0].mean, 0.15);
}

TEST_F(Metamers, OnlyWhatTheMaskMarksCounts) {
  const auto noise = normal_noise({256, 256}, 1, 4000, 1);
  const auto spoilt =
      painted<std::uint16_t>(noise.size, 1, [&](int x, int y, int) { return x < 128 ? noise.at(x, y) : 0; });
  const auto mask = painted(noise.size, 1, [](int x, int, int) { return x < 128; });
  const Exemplar masked{{spoilt.view()}, mask.view()};
  EXPECT_LT(measure_gaps(context, std::span(&masked, 1), noise.view(), {.levels = 1})[0].mean, 0.025);
  EXPECT_GT(gaps(spoilt, noise, {.levels = 1})[0].mean, 0.3);
}

TEST_F(Metamers, BitsMayDifferAndOnlyTheMiddleOfAHugeTextureCounts) {
  const Picture<> exemplar = spots({64, 64}, 1);
  const auto deep =
      painted<std::uint16_t>(exemplar.size, 1, [&](int x, int y, int) { return exemplar.at(x, y) * 257; });
  EXPECT_LT(gaps(exemplar, deep, {.levels = 1})[0].mean, 0.015);

  const auto middle = painted({4096, 32}, 1, [&](int x, int y, int) { return exemplar.at(x, y); });
  const auto whole =
      painted({6096, 32}, 1, [&](int x, int y, int) { return x >= 1000 && x < 5096 ? middle.at(x - 1000, y) : 0; });
  EXPECT_EQ(gaps(exemplar, whole, {.levels = 1}), gaps(exemplar, middle, {.levels = 1}));
}

TEST_F(Metamers, SmallAndFlatPicturesAndBadArguments) {
  const Picture<> exemplar = spots({64, 64}, 1);
  EXPECT_EQ(gaps(exemplar, Picture<>{{7, 64}}).size(), 0U);
  EXPECT_EQ(gaps(exemplar, Picture<>{{15, 64}}).size(), 1U);
  EXPECT_EQ(gaps(Picture<>{{16, 16}}, Picture<>{{64, 64}}), std::vector<LevelGap>(1));
  EXPECT_THROW(gaps(exemplar, spots({64, 64}, 3)), InvalidArgument);
  EXPECT_THROW(gaps(exemplar, exemplar, {.levels = 0}), InvalidArgument);
  EXPECT_THROW(measure_gaps(context, std::span<const Exemplar>(), exemplar.view()), InvalidArgument);
}

using MetamersOnDevice = DeviceTest;

TEST_P(MetamersOnDevice, GapsAreTheSameEverywhere) {
  const Picture<> exemplar = spots({64, 48}, 1);
  const Picture<> texture = spots({40, 72}, 1);
  same_as_scalar(
      [&](Context& context) { return measure_gaps(context, exemplar.view(), texture.view(), {.levels = 1}); });
}

JULESZ_TEST_ON_EVERY_DEVICE(MetamersOnDevice);

}  // namespace
}  // namespace julesz::testing
