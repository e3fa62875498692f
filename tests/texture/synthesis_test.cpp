#include <gmock/gmock.h>

#include "support/device_test.hpp"
#include "texture/pictures.hpp"

namespace julesz::testing {
namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using enum SynthesisPreset;

class SynthesisBytes : public DeviceTest {
 protected:
  void check(SynthesisPreset preset, const Picture<>& exemplar, Size size) {
    const Picture texture = same_as_scalar([&](Context& context) {
      return synthesised(context, exemplar, size, {.preset = preset, .seed = 1ULL << 40U});
    });
    // Equal blank pictures would prove nothing.
    EXPECT_GT(std::ranges::max(texture.samples), 15);
  }
};
JULESZ_TEST_ON_EVERY_DEVICE(SynthesisBytes);

TEST_P(SynthesisBytes, FastColour) { check(kFast, spots({192, 199}, 3), {131, 75}); }
TEST_P(SynthesisBytes, FastGreyWithSampledHistograms) { check(kFast, spots({16, 17}, 1), {1041, 63}); }
TEST_P(SynthesisBytes, FastOnePixel) { check(kFast, spots({20, 16}, 2), {1, 1}); }
TEST_P(SynthesisBytes, Best) { check(kBest, spots({48, 49}, 4), {37, 21}); }
TEST_P(SynthesisBytes, Novel) { check(kNovel, spots({48, 49}, 3), {29, 35}); }
TEST_P(SynthesisBytes, Marginal) { check(kMarginal, spots({17, 19}, 1), {23, 18}); }

TEST(Synthesis, TheSeedAloneDecidesTheResult) {
  const Picture exemplar = spots({100, 100}, 3);
  Context one({.device = "cpu", .threads = 1});
  Context all({.device = "cpu"});
  const Picture first = synthesised(one, exemplar, {700, 601}, {.seed = 5});
  EXPECT_FALSE(first == synthesised(all, exemplar, {700, 601}, {.seed = 6}));
  // This run finds the last one's values in its pooled buffers.
  EXPECT_TRUE(first == synthesised(all, exemplar, {700, 601}, {.seed = 5}));
}

TEST(Synthesis, GreySavedAsColourGivesTheGreyResult) {
  Context context({.device = "cpu"});
  const Picture grey = spots({100, 100}, 1);
  const auto as_colour = [](const Picture<>& picture) {
    return painted(picture.size, 3, [&](int x, int y, int) { return picture.at(x, y); });
  };
  EXPECT_TRUE(synthesised(context, as_colour(grey), {90, 90}) == as_colour(synthesised(context, grey, {90, 90})));
}

TEST(Synthesis, EightBitsCanGiveSixteen) {
  Context context({.device = "cpu"});
  const Picture exemplar = spots({64, 64}, 3);
  const Picture narrow = synthesised(context, exemplar, {40, 40});
  Picture<std::uint16_t> wide{narrow.size, 3};
  synthesize(context, exemplar.view(), wide.view());
  for (std::size_t i = 0; i < wide.samples.size(); ++i) ASSERT_NEAR(wide.samples[i] / 257.0, narrow.samples[i], 0.51);
}

TEST(Synthesis, RefusesBadImagesByName) {
  Context context({.device = "cpu"});
  const auto refusal = [&](Size exemplar, Size texture, int channels) {
    return [&context, exemplar, texture, channels] {
      synthesize(context, Picture<>{exemplar}.view(), Picture<>{texture, channels}.view());
    };
  };
  EXPECT_THAT(refusal({15, 99}, {8, 8}, 1), ThrowsMessage<InvalidArgument>(HasSubstr("exemplar is 15x99")));
  EXPECT_THAT(refusal({16, 16}, {65537, 1}, 1), ThrowsMessage<InvalidArgument>(HasSubstr("from 1 to 65536")));
  EXPECT_THAT(refusal({16, 16}, {0, 8}, 1), ThrowsMessage<InvalidArgument>(HasSubstr("cannot be 0x8")));
  EXPECT_THAT(refusal({16, 16}, {8, 8}, 3), ThrowsMessage<InvalidArgument>(HasSubstr("channels")));
}

TEST(Synthesis, RefusesAJobOverTheMemoryLimitBeforeWritingAnything) {
  Context context({.device = "cpu", .memory_limit = 40 << 20});
  const Picture exemplar = spots({64, 64}, 3);
  Picture texture{{2000, 2000}, 3};
  EXPECT_THAT([&] { synthesize(context, exemplar.view(), texture.view()); },
              ThrowsMessage<OutOfMemory>(HasSubstr("a 2000x2000 texture needs")));
  EXPECT_EQ(std::ranges::max(texture.samples), 0);
  EXPECT_NO_THROW(synthesised(context, exemplar, {500, 500}));
}

TEST(Synthesis, ReportsProgressStopsWhenCancelledAndThenWorksAgain) {
  std::atomic<bool> cancel = false;
  bool stop_halfway = true;
  std::vector<double> reports;
  const auto report = [&](double share) {
    reports.push_back(share);
    if (stop_halfway && share > 0.5) cancel = true;
  };
  Context context({.device = "cpu", .progress = report, .cancel = &cancel});
  const Picture exemplar = spots({100, 100}, 1);
  EXPECT_THROW(synthesised(context, exemplar, {200, 200}), Cancelled);
  EXPECT_LT(reports.back(), 0.7);

  cancel = stop_halfway = false;
  reports.clear();
  Context fresh({.device = "cpu"});
  EXPECT_TRUE(synthesised(context, exemplar, {200, 200}) == synthesised(fresh, exemplar, {200, 200}));
  EXPECT_TRUE(std::ranges::is_sorted(reports));
  EXPECT_DOUBLE_EQ(reports.back(), 1);
}

}  // namespace
}  // namespace julesz::testing
