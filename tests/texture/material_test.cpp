// Several maps in register, and the controls over what is sampled and where it goes.
#include <gmock/gmock.h>

#include <functional>

#include "texture/pictures.hpp"

namespace julesz::testing {
namespace {

using ::testing::HasSubstr;
using SourceMap = Picture<std::uint16_t>;

constexpr Size kSwatch{100, 97};
constexpr Size kSheet{191, 170};

class Materials : public ::testing::Test {
 protected:
  Context context{{.device = "cpu"}};
};

Picture<> mottled(int least, int most, int seed = 0, Size size = kSwatch) {
  return painted(size, 1, [&](int x, int y, int) {
    return least + (most - least) * (0.85 * clouds(x / 5.0, y / 5.0, seed) + 0.15 * speckle(x, y, seed));
  });
}

TEST_F(Materials, CorrelationsBetweenMapsAreKept) {
  // Five independent fields are more than a canvas has lanes for.
  const auto field = [](int x, int y, int index) { return clouds(x / 4.0, y / 4.0, index); };
  const auto colour =
      painted(kSwatch, 3, [&](int x, int y, int channel) { return 150 * field(x, y, 0) + 100 * field(x, y, channel); });
  const auto height =
      painted<std::uint16_t>(kSwatch, 1, [&](int x, int y, int) { return 30000 * (field(x, y, 0) + field(x, y, 3)); });
  const auto rough =
      painted<float>(kSwatch, 1, [&](int x, int y, int) { return 0.5 + 0.3 * field(x, y, 4) - 0.4 * field(x, y, 3); });
  const auto correlations = [](const auto& a, const auto& b, const auto& c) {
    return std::vector{correlation_over(a.size, channel_of(a, 1), channel_of(b)),
                       correlation_over(a.size, channel_of(a, 2), channel_of(c)),
                       correlation_over(a.size, channel_of(b), channel_of(c))};
  };
  for (const SynthesisPreset preset : {SynthesisPreset::kFast, SynthesisPreset::kNovel}) {
    Picture a{kSheet, 3};
    Picture<std::uint16_t> b{kSheet};
    Picture<float> c{kSheet};
    synthesize(context, std::array{Exemplar{{colour.view(), height.view(), rough.view()}}},
               {{a.view(), b.view(), c.view()}}, {.preset = preset});
    EXPECT_THAT(correlations(a, b, c),
                ::testing::Pointwise(::testing::DoubleNear(0.05), correlations(colour, height, rough)));
  }
}

template <class Sample>
double slope_of(const Picture<Sample>& height, int x, int y, int axis) {
  const int u = x + height.size.width;
  const int v = y + height.size.height;
  return (height.at(u + 1 - axis, v + axis) - height.at(u - 1 + axis, v - axis)) / 2.0;
}

TEST_F(Materials, NormalsHaveUnitLengthAndTurnWithTheSurface) {
  const auto surface = [](double x, double y) { return 3 * clouds(x / 6, y / 6); };
  const auto height = painted<float>(kSwatch, 1, [&](int x, int y, int) { return surface(x, y); });
  for (const int green_down : {1, -1}) {
    const auto normals = painted(kSwatch, 3, [&](int x, int y, int axis) {
      const std::array normal = {surface(x - 0.5, y) - surface(x + 0.5, y),
                                 green_down * (surface(x, y - 0.5) - surface(x, y + 0.5)), 1.0};
      return 128 + 127.5 * normal[axis] / std::hypot(normal[0], normal[1], normal[2]);
    });
    Picture<float> made_height{kSheet};
    Picture<std::uint16_t> made{kSheet, 3};
    synthesize(context, std::array{Exemplar{{height.view(), normals.view()}}}, {{made_height.view(), made.view()}},
               {.symmetry = Symmetry::kAll});
    const auto part = [&](int i) { return made.samples[i] / 32767.5 - 1; };
    for (int i = 0; i < std::ssize(made.samples); i += 3)
      ASSERT_NEAR(std::hypot(part(i), part(i + 1), part(i + 2)), 1, 1e-4);
    // One wrong sign among the eight turns would bring this down to 0.75.
    for (const int axis : {0, 1}) {
      const auto downhill = [&](int x, int y) {
        return -slope_of(made_height, x, y, axis) * (axis == 0 ? 1 : green_down);
      };
      EXPECT_GT(correlation_over(kSheet, channel_of(made, axis), downhill), 0.85) << axis << ", " << green_down;
    }
  }
}

TEST_F(Materials, LavenderIsNotTakenForNormalsAndAFullBlueIs) {
  const auto mean_blue = [&](const auto& paint) {
    const Picture texture = synthesised(context, painted(kSwatch, 3, paint), {64, 64});
    return mean_over(texture.size, channel_of(texture, 2));
  };
  const auto field = [](int x, int y, int index) { return clouds(x / 4.0, y / 4.0, index) - 0.5; };
  EXPECT_NEAR(mean_blue([&](int x, int y, int channel) { return (channel == 2 ? 240 : 128) + 20 * field(x, y, 0); }),
              240, 2);
  // Slopes of this size shorten the blue by a tenth, once the vectors have unit length.
  EXPECT_NEAR(
      mean_blue([&](int x, int y, int channel) { return channel == 2 ? 255 : 128 + 200 * field(x, y, channel); }), 243,
      5);
}

TEST_F(Materials, CutOutAlphaGainsNoHaze) {
  const Picture shapes = spots({200, 200}, 1);
  const auto cut_out = painted(shapes.size, 2, [&](int x, int y, int channel) {
    return channel == 0 ? shapes.at(x, y) : shapes.at(x, y) > 120 ? 255 : 0;
  });
  const Picture texture = synthesised(context, cut_out, {256, 256});
  EXPECT_GT(mean_over(texture.size, [&](int x, int y) { return texture.at(x, y, 1) % 255 == 0; }), 0.9);
}

TEST_F(Materials, FloatsMayLieOutsideZeroToOne) {
  const Picture pattern = mottled(0, 255);
  const auto exemplar = painted<float>(kSwatch, 1, [&](int x, int y, int) { return 4.0 * pattern.at(x, y) - 300; });
  const auto texture = synthesised(context, exemplar, kSheet);
  const auto [least, most] = std::ranges::minmax(exemplar.samples);
  EXPECT_NEAR(std::ranges::min(texture.samples), least + 40, 40.01);
  EXPECT_NEAR(std::ranges::max(texture.samples), most - 40, 40.01);
  EXPECT_NEAR(mean_over(kSheet, channel_of(texture)), mean_over(kSwatch, channel_of(exemplar)), 20);
}

TEST_F(Materials, SourcesNameLikePixelsAndBringFurtherMapsInRegister) {
  const std::array colours = {mottled(0, 255), mottled(0, 255, 1, {96, 120})};
  const std::array extras = {mottled(0, 255, 2), mottled(0, 255, 3, {96, 120})};
  const std::array<Exemplar, 2> exemplars = {{{{colours[0].view()}}, {{colours[1].view()}}}};
  Picture texture{kSheet};
  SourceMap sources{kSheet, 3};
  synthesize(context, exemplars, {{texture.view()}, sources.view()}, {.symmetry = Symmetry::kAll});
  const auto named_in = [&](const auto& maps) {
    return [&](int x, int y) {
      const Picture<>& map = maps.at(sources.at(x, y, 2) / 8);
      return map.at(sources.at(x, y, 0) * map.size.width / 65536, sources.at(x, y, 1) * map.size.height / 65536);
    };
  };
  EXPECT_GT(correlation_over(kSheet, channel_of(texture), named_in(colours)), 0.95);

  Picture further{kSheet};
  const auto follow = [&](const Picture<>& first, const Picture<>& second) {
    follow_sources(context, sources.view(), std::array{first.view(), second.view()}, further.view());
  };
  follow(colours[0], colours[1]);
  EXPECT_GT(correlation_over(kSheet, channel_of(texture), channel_of(further)), 0.99);
  follow(extras[0], extras[1]);
  EXPECT_GT(correlation_over(kSheet, channel_of(further), named_in(extras)), 0.85);

  EXPECT_THAT(refusal_of([&] { follow(mottled(0, 9, 0, {101, 97}), extras[1]); }), HasSubstr("exemplar of 101x97"));
  EXPECT_THAT(refusal_of([&] { follow(mottled(0, 9, 0, {200, 194}), extras[1]); }), HasSubstr("exemplar of 200x194"));
  EXPECT_THAT(refusal_of([&] { follow(mottled(0, 9, 0, {300, 291}), extras[1]); }), HasSubstr("exemplar of 300x291"));
  EXPECT_THAT(
      refusal_of([&] { follow_sources(context, sources.view(), std::array{extras[0].view()}, further.view()); }),
      HasSubstr("names exemplar 2"));
}

TEST_F(Materials, WhatAMaskLeavesOutHasNoEffect) {
  const auto mask = painted({60, 53}, 1, [](int x, int y, int) { return std::hypot(x - 35, y - 21) > 11; });
  const Picture ground = mottled(20, 120);
  for (int preset = 0; preset < 4; ++preset) {
    const auto with_blot = [&](int blot) {
      const auto exemplar =
          painted(mask.size, 1, [&](int x, int y, int) { return mask.at(x, y) != 0 ? ground.at(x, y) : blot; });
      Picture texture{{47, 40}};
      synthesize(context, std::array{Exemplar{{exemplar.view()}, mask.view()}}, {{texture.view()}},
                 {.preset = static_cast<SynthesisPreset>(preset)});
      return texture;
    };
    const Picture texture = with_blot(255);
    EXPECT_LT(std::ranges::max(texture.samples), 135) << preset;
    if (preset == 0) {
      EXPECT_TRUE(texture == with_blot(0));
    }
  }
}

TEST_F(Materials, EachExemplarGetsAFairShareWhateverItsSize) {
  const std::array pictures = {mottled(0, 200, 0, {200, 150}), mottled(25, 225, 1), mottled(50, 250, 2)};
  const std::array<Exemplar, 3> exemplars = {{{{pictures[0].view()}}, {{pictures[1].view()}}, {{pictures[2].view()}}}};
  Picture texture{{400, 400}};
  SourceMap sources{texture.size, 3};
  synthesize(context, exemplars, {{texture.view()}, sources.view()});
  for (int exemplar = 0; exemplar < 3; ++exemplar)
    EXPECT_NEAR(mean_over(texture.size, [&](int x, int y) { return sources.at(x, y, 2) == 8 * exemplar; }), 1 / 3.0,
                0.1);
}

TEST_F(Materials, AGuideIsFollowed) {
  // The exemplar's left half is dark, and the guide asks for that inside a disc.
  const Picture grain = mottled(0, 100);
  const auto shown = painted(kSwatch, 1, [](int x, int, int) { return x < 50 ? 0 : 255; });
  const auto exemplar = painted(kSwatch, 1, [&](int x, int y, int) { return grain.at(x, y) + shown.at(x, y) / 2; });
  const auto guide = painted({64, 64}, 1, [](int x, int y, int) { return std::hypot(x - 25, y - 36) < 20 ? 0 : 255; });
  for (const ImageView& own_guide : {shown.view(), ImageView()}) {
    Picture texture{{192, 128}};
    synthesize(context, std::array{Exemplar{.maps = {exemplar.view()}, .guide = own_guide}},
               {.maps = {texture.view()}, .guide = guide.view()});
    EXPECT_GT(
        mean_over(texture.size, [&](int x, int y) { return (texture.at(x, y) > 113) == (guide.at(x / 3, y / 2) > 0); }),
        0.93);
  }
}

TEST_F(Materials, EvenLightingRemovesAGradient) {
  const Picture grain = mottled(120, 200);
  const auto exemplar = painted(kSwatch, 1, [&](int x, int y, int) { return grain.at(x, y) * (0.4 + 0.008 * x); });
  const auto unevenness = [&](bool even_lighting) {
    const Picture texture = synthesised(context, exemplar, {192, 192}, {.even_lighting = even_lighting});
    const auto blocks = painted({8, 8}, 1, [&](int u, int v, int) {
      return mean_over({24, 24}, [&](int x, int y) { return texture.at(24 * u + x, 24 * v + y); });
    });
    EXPECT_NEAR(mean_over(blocks.size, channel_of(blocks)), 128, 10);
    return std::ranges::max(blocks.samples) - std::ranges::min(blocks.samples);
  };
  EXPECT_LT(unevenness(true), unevenness(false) / 3);
}

TEST_F(Materials, CopyingFallsAsNoveltyRises) {
  const Picture exemplar = mottled(0, 255, 0, {200, 200});
  std::vector<double> copied;
  for (const double novelty : {0.0, 0.25, 0.5, 0.75, 1.0}) {
    Picture texture{{256, 256}};
    SourceMap sources{texture.size, 3};
    synthesize(context, std::array{Exemplar{{exemplar.view()}}}, {{texture.view()}, sources.view()},
               {.novelty = novelty});
    // Squares of 16 pixels that are close to the exemplar's around the source of their middle.
    copied.push_back(mean_over({60, 60}, [&](int column, int row) {
      const auto corner = [&](int axis) { return sources.at(4 * column + 8, 4 * row + 8, axis) * 200 / 65536 + 192; };
      return mean_over({16, 16}, [&](int x, int y) {
               return std::abs(texture.at(4 * column + x, 4 * row + y) - exemplar.at(corner(0) + x, corner(1) + y));
             }) < 8;
    }));
  }
  EXPECT_TRUE(std::ranges::is_sorted(copied, std::greater{})) << ::testing::PrintToString(copied);
  EXPECT_GT(copied.front(), 0.2);
  EXPECT_LT(copied.back(), 0.02);
}

TEST_F(Materials, BadArgumentsAreRefusedByName) {
  const Picture grey = mottled(0, 255, 0, {32, 32});
  const Picture other = mottled(0, 255, 0, {33, 32});
  const Picture black{grey.size};
  const auto dots = painted(grey.size, 1, [](int x, int, int) { return x % 8 != 0; });
  const auto broken = painted<float>(grey.size, 1, [](int x, int y, int) { return x == 3 && y == 5 ? NAN : 0.5F; });
  Picture out{{8, 8}};
  Picture wider{{9, 8}};
  SourceMap sources{wider.size, 3};

  std::vector<Exemplar> exemplars;
  Texture texture;
  SynthesisOptions options;
  const auto refusal = [&] {
    std::string message = refusal_of([&] { synthesize(context, exemplars, texture, options); });
    exemplars = {{{grey.view()}}};
    texture = {{out.view()}};
    options = {};
    return message;
  };
  const auto expect = [&](const char* words) { EXPECT_THAT(refusal(), HasSubstr(words)); };
  expect("number of exemplars");
  exemplars.resize(kMaxExemplars + 1, exemplars[0]);
  expect("number of exemplars");
  exemplars[0].maps.clear();
  expect("number of maps");
  texture.maps.clear();
  expect("1 maps and the texture 0");
  exemplars[0].maps.push_back(other.view());
  texture.maps.push_back(out.view());
  expect("map 2 of the exemplar is 33x32");
  exemplars[0].maps.push_back(grey.view());
  texture.maps.push_back(wider.view());
  expect("map 2 of the texture is 9x8");
  exemplars[0].maps[0] = broken.view();
  expect("row 5, column 3");
  exemplars[0].mask = other.view();
  expect("mask is 33x32");
  exemplars[0].mask = black.view();
  expect("mask marks nothing");
  exemplars[0].mask = dots.view();
  expect("nothing to sample");
  exemplars[0].guide = grey.view();
  expect("the texture has none");
  exemplars[0].guide = texture.guide = other.view();
  expect("guide must have the exemplar's size");
  exemplars.push_back({.maps = {grey.view()}, .guide = texture.guide = grey.view()});
  expect("every exemplar has a guide");
  texture.guide = broken.view();
  expect("texture's guide has the value nan");
  texture.guide = grey.view();
  options.preset = SynthesisPreset::kMarginal;
  expect("cannot follow a guide");
  texture.sources = out.view();
  expect("three channels of 16 bits");
  texture.sources = sources.view();
  expect("source map must have the texture's size");

  for (const auto& [bad, words] : std::initializer_list<std::pair<SynthesisOptions, const char*>>{
           {{.novelty = 1.1}, "novelty must be from 0 to 1"},
           {{.novelty = NAN}, "novelty must be from 0 to 1"},
           {{.preset = SynthesisPreset::kMarginal, .novelty = 0.5}, "takes no novelty"},
           {{.symmetry = static_cast<Symmetry>(5)}, "unknown symmetry"},
           {{.guide_strength = -0.1}, "guide's strength"},
           {{.maps = {{}, {}}}, "options for 2 maps"},
           {{.maps = {{.weight = 101}}}, "weight must be from 0 to 100"},
           {{.maps = {{.weight = 0}}}, "weight above 0"},
           {{.maps = {{static_cast<MapKind>(3)}}}, "unknown kind of map"},
           {{.maps = {{MapKind::kNormals}}}, "normals needs three channels"}}) {
    options = bad;
    expect(words);
  }
}

}  // namespace
}  // namespace julesz::testing
