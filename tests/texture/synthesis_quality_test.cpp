// Measures of the output that share nothing with how it is made.
#include <gtest/gtest.h>

#include "texture/pictures.hpp"

namespace julesz::testing {
namespace {

/// The mean distance between two pictures' quantiles of `feature(picture, x, y)`.
template <class Sample, class Feature>
double quantile_gap(const Picture<Sample>& a, const Picture<Sample>& b, const Feature& feature) {
  const auto sorted = [&](const Picture<Sample>& picture) {
    std::vector<int> values;
    for (int y = 0; y + 4 < picture.size.height; ++y) {
      for (int x = 0; x + 4 < picture.size.width; ++x) values.push_back(feature(picture, x, y));
    }
    std::ranges::sort(values);
    return values;
  };
  const std::vector<int> first = sorted(a);
  const std::vector<int> second = sorted(b);
  double sum = 0;
  for (int i = 1; i < 200; i += 2) sum += std::abs(first[first.size() * i / 200] - second[second.size() * i / 200]);
  return sum / 100;
}

class SynthesisQuality : public ::testing::TestWithParam<int> {
 protected:
  template <class Sample>
  Picture<Sample> synthesise(const Picture<Sample>& exemplar, Size size) {
    Context context({.device = "cpu"});
    return synthesised(context, exemplar, size, {.preset = static_cast<SynthesisPreset>(GetParam()), .seed = 1});
  }
};
INSTANTIATE_TEST_SUITE_P(Presets, SynthesisQuality, ::testing::Range(0, 4),
                         [](const auto& preset) { return std::string(kSynthesisPresetNames[preset.param]); });

TEST_P(SynthesisQuality, MatchesColoursAndGradientsAndLeavesNoSeam) {
  const Picture exemplar = spots({200, 200}, 3);
  const Picture texture = synthesise(exemplar, {389, 331});
  // The spots are 190 brighter than the ground. Noise with the same colours has a gradient gap above 30.
  EXPECT_LT(quantile_gap(exemplar, texture, [](auto& p, int x, int y) { return p.at(x, y); }), 7);
  EXPECT_LT(quantile_gap(exemplar, texture, [](auto& p, int x, int y) { return p.at(x, y) - p.at(x, y, 2); }), 4);
  EXPECT_LT(quantile_gap(exemplar, texture, [](auto& p, int x, int y) { return p.at(x + 1, y) - p.at(x, y); }), 2.5);
  EXPECT_LT(quantile_gap(exemplar, texture, [](auto& p, int x, int y) { return p.at(x, y + 4) - p.at(x, y); }), 7);
  for (const bool rows : {false, true}) {
    double usual = 0;
    for (int x = 20; x < 320; ++x) usual += step_into(texture, x, rows) / 300;
    // An odd side closes within a patch of the edge. Unrelated columns would step four times as far.
    for (int x = 0; x < 12; ++x) EXPECT_LT(step_into(texture, x, rows), 1.8 * usual) << x;
  }
}

TEST_P(SynthesisQuality, KeepsTheDirectionOfStripes) {
  const auto exemplar = painted({96, 96}, 1, [](int x, int, int) { return 128 + 100 * std::sin(x * 0.5); });
  const Picture texture = synthesise(exemplar, {176, 90});
  double across = 0;
  double along = 0;
  for (int i = 0; i < 90; ++i) {
    across += step_into(texture, i, false) / 90;
    along += step_into(texture, i, true) / 90;
  }
  EXPECT_NEAR(across, 100 * 0.5 * 2 / 3.1416, 5);
  EXPECT_LT(along, across / 4);
}

TEST_P(SynthesisQuality, KeepsDetailFinerThanEightBits) {
  const Picture pattern = spots({100, 100}, 1);
  const auto exemplar =
      painted<std::uint16_t>(pattern.size, 1, [&](int x, int y, int) { return 51200 + pattern.at(x, y); });
  const auto texture = synthesise(exemplar, {160, 160});
  EXPECT_LT(quantile_gap(exemplar, texture, [](auto& p, int x, int y) { return p.at(x, y); }), 9);
}

TEST_P(SynthesisQuality, AFlatGroundStaysFlatBetweenSpecks) {
  const auto exemplar =
      painted({128, 128}, 1, [](int x, int y, int) { return x / 3 == 20 && y / 3 == 22 ? 255 : 100; });
  const Picture texture = synthesise(exemplar, {256, 256});
  int flat = 0;
  for (int i = 0; i < 256 * 256; ++i) flat += std::abs(texture.at(i % 256, i / 256) - 100) <= 2 ? 1 : 0;
  EXPECT_GT(flat, 0.9 * 256 * 256);
}

TEST_P(SynthesisQuality, AFlatExemplarGivesItsColour) {
  const auto paint = [](int, int, int channel) { return 65535 - 30001 * channel; };
  EXPECT_TRUE(synthesise(painted<std::uint16_t>({50, 50}, 3, paint), {33, 20}) ==
              painted<std::uint16_t>({33, 20}, 3, paint));
}

}  // namespace
}  // namespace julesz::testing
