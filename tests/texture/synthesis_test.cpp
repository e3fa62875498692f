#include <gmock/gmock.h>

#include "julesz/inpainting.hpp"
#include "support/device_test.hpp"
#include "support/gpu_test.hpp"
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
TEST_P(SynthesisBytes, FastGreyWithSampledHistograms) { check(kFast, bricks({192, 193}), {517, 509}); }
TEST_P(SynthesisBytes, FastOnePixel) { check(kFast, spots({20, 16}, 2), {1, 1}); }
TEST_P(SynthesisBytes, Best) { check(kBest, spots({48, 49}, 4), {37, 21}); }
TEST_P(SynthesisBytes, Novel) { check(kNovel, spots({48, 49}, 3), {29, 35}); }
TEST_P(SynthesisBytes, Marginal) { check(kMarginal, spots({17, 19}, 1), {23, 18}); }

TEST_P(SynthesisBytes, MaskedMaterialsWithSymmetryAndSources) {
  const Picture first = spots({26, 25}, 3);
  const Picture second = bricks({24, 27}, 3);
  const auto normals = [](Size size) {
    return painted<float>(size, 3,
                          [](int x, int y, int axis) { return axis == 2 ? 1 : clouds(x / 4.0, y / 4.0, axis) - 0.5; });
  };
  const std::array slopes = {normals(first.size), normals(second.size)};
  const auto mask = painted(first.size, 1, [](int x, int y, int) { return x + y > 6; });
  const std::array<Exemplar, 2> exemplars = {
      {{{first.view(), slopes[0].view()}, mask.view()}, {{second.view(), slopes[1].view()}}}};
  same_as_scalar([&](Context& context) {
    Picture colour{{19, 22}, 3};
    Picture<float> normal{colour.size, 3};
    Picture<std::uint16_t> sources{colour.size, 3};
    Picture<std::uint16_t> further{colour.size, 3};
    synthesize(context, exemplars, {{colour.view(), normal.view()}, sources.view()},
               {.symmetry = Symmetry::kTurns, .maps = {{}, {MapKind::kNormals}}});
    follow_sources(context, sources.view(), std::array{first.view(), second.view()}, further.view());
    return std::tuple{colour, normal, sources, further};
  });
}

TEST_P(SynthesisBytes, Rows) {
  const Picture exemplar = bricks({96, 97});
  same_as_scalar([&](Context& context) {
    Picture texture{{59, 57}};
    EXPECT_FALSE(synthesize(context, exemplar.view(), texture.view()).rows.empty());
    return texture;
  });
}

TEST_P(SynthesisBytes, Guided) {
  const Picture exemplar = spots({48, 49}, 1);
  const auto guide = painted({5, 3}, 1, [](int x, int, int) { return 50 * x; });
  same_as_scalar([&](Context& context) {
    Picture texture{{31, 21}};
    synthesize(context, std::array{Exemplar{{exemplar.view()}}}, {.maps = {texture.view()}, .guide = guide.view()});
    return texture;
  });
}

/// Its features are large enough for five levels, of which the last adds a band.
Picture<> broad_clouds(int channels) {
  const auto grey = painted({384, 385}, 1, [](int x, int y, int) { return 255 * clouds(x / 40.0, y / 40.0); });
  return painted(grey.size, channels, [&](int x, int y, int) { return grey.at(x, y); });
}

TEST_P(SynthesisBytes, Bands) {
  const Picture exemplar = broad_clouds(1);
  same_as_scalar([&](Context& context) {
    Picture texture{{113, 115}};
    EXPECT_EQ(synthesize(context, exemplar.view(), texture.view()).levels, 5);
    return texture;
  });
}

TEST_P(SynthesisBytes, InpaintingAndTiling) {
  const auto hole = painted({73, 61}, 1, [](int x, int y, int) { return std::hypot(x - 66, y - 30) < 7; });
  for (const bool tile : {false, true}) {
    const Picture picture = bricks(hole.size, tile ? 1 : 3);
    same_as_scalar([&](Context& context) {
      Picture filled = picture;
      inpaint(context, {{picture.view()}}, hole.view(), std::array{filled.view()}, {.tile = tile});
      EXPECT_FALSE(filled == picture);
      return filled;
    });
  }
}

class SynthesisOnGpu : public GpuTest {};

TEST_F(SynthesisOnGpu, StripsOfBandsAreTheRowsOfTheCpusWholeTexture) {
  // Wide pixels use up the memory with little work. Bands need no pilot's tables, so strips do not change them.
  const Picture picture = broad_clouds(4);
  const Exemplar exemplar{std::vector(6, picture.view())};
  const auto make = [&](const ContextOptions& options) {
    Context context(options);
    std::vector<Picture<float>> maps(6, {{113, 1001}, 4});
    Texture texture;
    for (auto& map : maps) texture.maps.push_back(map.view());
    EXPECT_EQ(synthesize(context, {&exemplar, 1}, texture).strips > 1, options.memory_limit > 0);
    return maps;
  };
  // The whole texture would take 26.3 MiB.
  EXPECT_TRUE(make({.device = "cuda", .memory_limit = 25 << 20}) == make({.device = "cpu"}));
}

TEST(Synthesis, NoJoinShowsBetweenStripsUnderAMemoryLimit) {
  const auto exemplar =
      painted({96, 96}, 3, [](int x, int y, int channel) { return 255 * clouds(x / 6.0, y / 6.0, channel); });
  Picture texture{{251, 1803}, 3};
  const auto make = [&](std::int64_t limit) {
    Context context({.device = "cpu", .memory_limit = limit});
    return synthesize(context, exemplar.view(), texture.view());
  };
  // As little as its refusal asks for.
  const std::string refusal = refusal_of<OutOfMemory>([&] { make(1); });
  const double mebibytes = std::stod(refusal.substr(refusal.find("needs ") + 6));
  EXPECT_GT(make(std::lround((mebibytes + 0.1) * (1 << 20))).strips, 1);
  const double usual = mean_over({95, 1}, [&](int y, int) { return step_into(exemplar, y + 1, true); });
  // Unrelated rows would step five times as far, and rows that were left out not at all.
  for (int y = 0; y < 1803; ++y) ASSERT_NEAR(step_into(texture, y, true) / usual, 1.1, 0.7) << y;
}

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
