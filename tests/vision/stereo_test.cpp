#include "julesz/stereo.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <numeric>
#include <random>

#include "julesz/errors.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

/// A square of random dots that floats in front of others.
struct RandomDots {
  static constexpr Size kSize{83, 47};
  static constexpr int kBack = 2;
  static constexpr int kFront = 7;
  std::vector<std::uint8_t> left;
  std::vector<std::uint8_t> right;

  static bool in_square(int x, int y) { return x >= 30 && x < 60 && y >= 10 && y < 36; }
  static bool is_hidden(int x, int y) { return x < kBack || (!in_square(x, y) && in_square(x + kFront - kBack, y)); }

  RandomDots() : left(kSize.area()), right(kSize.area()) {
    std::ranges::generate(left, std::mt19937(1));
    std::ranges::generate(right, std::mt19937(2));
    for (int site = 0; site < kSize.area(); ++site) {
      const int x = site % kSize.width;
      const int y = site / kSize.width;
      if (!is_hidden(x, y)) right[site - (in_square(x, y) ? kFront : kBack)] = left[site];
    }
  }
};

class StereoTest : public DeviceTest {
 protected:
  Disparities match(const ImageView& left, const ImageView& right, const StereoOptions& options) {
    Disparities result;
    same_as_scalar([&](Context& context) {
      result = match_stereo(context, left, right, options);
      return std::pair(result.values, result.occluded);
    });
    return result;
  }
};

TEST_P(StereoTest, RandomDotsGiveTheirSquareAndItsShadow) {
  const RandomDots dots;
  const Disparities found = match({dots.left.data(), dots.kSize, {}}, {dots.right.data(), dots.kSize, {}},
                                  {.labels = 13, .min_disparity = -3});
  int right[2] = {};
  int all[2] = {};
  int flagged[2] = {};
  for (int site = 0; site < dots.kSize.area(); ++site) {
    const int x = site % dots.kSize.width;
    const int y = site / dots.kSize.width;
    const int hidden = dots.is_hidden(x, y) ? 1 : 0;
    ++all[hidden];
    const auto truth = static_cast<float>(dots.in_square(x, y) ? dots.kFront : dots.kBack);
    // The views count as agreeing when they are a pixel apart, so what is filled in may be that far off.
    right[hidden] += std::abs(found.values[site] - truth) < 0.5 + hidden ? 1 : 0;
    flagged[hidden] += found.occluded[site];
  }
  EXPECT_GE(right[0], 0.98 * all[0]);
  EXPECT_GE(right[1], 0.9 * all[1]);
  EXPECT_LE(flagged[0], 0.02 * all[0]);
  EXPECT_GE(flagged[1], 0.8 * all[1]);
}

TEST_P(StereoTest, FindsAFractionOfAPixelInDimTwelveBitColour) {
  constexpr Size kSize{60, 20};
  constexpr double kDisparity = 3.3;
  std::vector<std::uint16_t> views[2];
  for (int view = 0; view < 2; ++view) {
    for (int sample = 0; sample < 3 * kSize.area(); ++sample) {
      const int row = sample / 3 / kSize.width;
      const double x = sample / 3 % kSize.width + view * kDisparity;
      views[view].push_back(std::lround(2000 + 100 * view + 700 * std::sin(0.7 * x + row * row) +
                                        500 * std::sin(0.31 * x + row + sample % 3)));
    }
  }
  const Disparities found = match({views[0].data(), kSize, {3, 16}}, {views[1].data(), kSize, {3, 16}}, {.labels = 8});
  for (int y = 0; y < kSize.height; ++y) {
    for (int x = 12; x < 52; ++x) ASSERT_NEAR(found.values[y * kSize.width + x], kDisparity, 0.1) << x << ", " << y;
  }
}

TEST_P(StereoTest, HalfTheExposureChangesLittle) {
  const RandomDots dots;
  std::vector<std::uint8_t> dim = dots.right;
  for (std::uint8_t& sample : dim) sample /= 2;
  const ImageView left{dots.left.data(), dots.kSize, {}};
  const Disparities usual = match_stereo(context(), left, {dots.right.data(), dots.kSize, {}}, {.labels = 10});
  const Disparities found = match_stereo(context(), left, {dim.data(), dots.kSize, {}}, {.labels = 10});
  EXPECT_LT(found.summary.energy, 1.5 * usual.summary.energy);
}

TEST_P(StereoTest, FlatAndTinyPicturesGiveTheLeastDisparity) {
  const std::vector<std::uint8_t> flat(36, 9);
  for (const Size size : {Size{1, 1}, Size{1, 9}, Size{9, 1}}) {
    for (const int labels : {1, 40}) {
      EXPECT_THAT(match({flat.data(), size, {4, 8}}, {flat.data(), size, {}}, {.labels = labels}).values,
                  ::testing::Each(0));
    }
  }
}

TEST_P(StereoTest, FloatPicturesAreRefused) {
  const float pixel = 0;
  EXPECT_THROW(match_stereo(context(), {&pixel, {1, 1}, {}}, {&pixel, {1, 1}, {.bits = 32}}, {.labels = 1}),
               InvalidArgument);
}

JULESZ_TEST_ON_EVERY_DEVICE(StereoTest);

}  // namespace
}  // namespace julesz::testing
