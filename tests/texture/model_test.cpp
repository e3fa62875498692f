// What the host works out from an exemplar, and how it cuts a texture into strips.
#include <gtest/gtest.h>

#include <numeric>

#include "texture/colour_space.hpp"
#include "texture/depth.hpp"
#include "texture/filter_pursuit.hpp"
#include "texture/pictures.hpp"
#include "texture/renderer.hpp"
#include "texture/strips.hpp"

namespace julesz::testing {
namespace {

class TextureModelTest : public ::testing::Test {
 protected:
  const Workers& workers() { return context.scheduler().workers(); }

  ColourSpace colours_of(const Picture<>& picture) {
    const MaterialMap map{picture.view()};
    return {workers(), {&map, 1}, {}};
  }

  Pyramid pyramid_of(const Picture<>& picture, int deepest) {
    const MaterialMap map{picture.view()};
    const ColourSpace colours = colours_of(picture);
    Layer finest(picture.size, colours.channels());
    colours.encode(workers(), {&map, 1}, {}, finest.canvas);
    return build_pyramid(workers(), std::move(finest), deepest);
  }

  Context context{{.device = "cpu"}};
};

TEST_F(TextureModelTest, ColoursComeBackFromTheCanvasExactly) {
  for (int channels = 1; channels <= 4; ++channels) {
    const Picture exemplar = spots({50, 41}, channels);
    const ColourSpace colours = colours_of(exemplar);
    ASSERT_EQ(colours.channels(), channels);
    const Pyramid pyramid = pyramid_of(exemplar, 0);
    Picture decoded{exemplar.size, channels};
    context.scheduler().enqueue(
        WritePixels{pyramid[0].canvas, colours.decoder(0), decoded.view().format, decoded.samples.data()});
    EXPECT_TRUE(decoded == exemplar) << channels << " channels";
  }
}

TEST_F(TextureModelTest, ConstantAndRepeatedChannelsAddNoAxes) {
  const Picture grey = spots({40, 40}, 1);
  const auto as_rgba =
      painted(grey.size, 4, [&](int x, int y, int channel) { return channel == 3 ? 255 : grey.at(x, y); });
  EXPECT_EQ(colours_of(as_rgba).channels(), 1);
}

TEST_F(TextureModelTest, ALevelIsTheMeanOfFourPixels) {
  const Picture exemplar = spots({37, 34}, 3);
  const Pyramid pyramid = pyramid_of(exemplar, 1);
  ASSERT_EQ(pyramid[1].canvas.width, 18);
  const auto fine = [&](int x, int y) { return pyramid[0].canvas.at<4>(x, y)[1]; };
  EXPECT_NEAR(pyramid[1].canvas.at<4>(17, 16)[1], (fine(34, 32) + fine(35, 32) + fine(34, 33) + fine(35, 33)) / 4.0,
              0.5);
}

TEST(FilterBank, DualsInvertFiltersThatDoNotOverlap) {
  // With orthonormal filters the regularised inverse is the transpose: a change of response comes back whole.
  constexpr int kFilters = 32;
  std::vector<std::int8_t> taps(std::int64_t{kFilters} * 64);
  for (int filter = 0; filter < kFilters; ++filter) taps[filter * 64 + 2 * filter] = 100;
  std::vector<std::int8_t> duals(taps.size());
  std::vector<float> weights(kFilters);
  find_duals(taps, 1, 4, duals, weights);
  for (int filter = 0; filter < kFilters; ++filter) {
    const std::int8_t dual = duals[dual_index({2 * filter % 8, 2 * filter / 8}, 0, filter, 4, 1, kFilters)];
    EXPECT_NEAR(100 * weights[filter] * dual * unit_gain(8, 8), 1, 1e-5);
  }
  EXPECT_EQ(std::ranges::count(duals, 0), kFilters * 63);
}

TEST(FilterBank, FiltersFillTheirBytesAndStayInsideTheirSide) {
  std::vector<std::int8_t> taps(std::int64_t{500} * 256);
  draw_filters({.channels = 3, .side = 6, .deviations = {900, 300, 100}}, {.seed = 4}, taps);
  for (int filter = 0; filter < 500; ++filter) {
    int largest = 0;
    for (int i = 0; i < 256; ++i) {
      const int size = std::abs(taps[filter * 256 + i]);
      ASSERT_TRUE(size == 0 || (i % 4 < 3 && i / 4 % 8 < 6 && i / 32 < 6));
      largest = std::max(largest, size);
    }
    ASSERT_EQ(largest, 127);
  }
}

TEST(FilterPursuit, TheGapOfAShiftedUniformLawIsTheShiftInDeviations) {
  std::vector<int> target(256);
  std::vector<int> shifted(256);
  std::fill_n(&target[50], 60, 10);
  std::fill_n(&shifted[59], 60, 7);
  EXPECT_NEAR(histogram_gap(target, shifted), 9 / (60 / std::sqrt(12.0)), 1e-9);
  EXPECT_EQ(histogram_gap(target, target), 0);
}

TEST_F(TextureModelTest, TextonCodesKeepThePatchesDistances) {
  // Patches of two crossed waves span four dimensions, so sixteen axes lose nothing.
  const auto exemplar =
      painted({30, 30}, 1, [](int x, int y, int) { return 128 + 60 * (std::sin(0.7 * x) + std::sin(0.4 * y)); });
  const Pyramid pyramid = pyramid_of(exemplar, 0);
  const TextonDictionary textons =
      learn_textons(pyramid[0].canvas, PatchSample::all(PatchGrid::inside(pyramid[0].canvas)), 16, {});
  ASSERT_EQ(textons.places.size(), 23 * 23);
  const auto stretch = [&](int texton) {
    double in_codes = 0;
    double in_pixels = 0;
    for (int i = 0; i < 16; ++i) in_codes += std::pow(textons.centres[texton * 16 + i] - textons.centres[i], 2);
    const Label place = textons.places[texton];
    for (int i = 0; i < 64; ++i)
      in_pixels += std::pow(exemplar.at(place.x + i % 8, place.y + i / 8) - exemplar.at(i % 8, i / 8), 2);
    return std::sqrt(in_codes / in_pixels);
  };
  for (const int texton : {4, 100, 222, 528}) EXPECT_NEAR(stretch(texton) / stretch(50), 1, 0.03);
}

bool covers_each_row_once(const StripPlan& plan) {
  std::vector<int> uses(plan.size.height);
  for (const Strip& strip : plan.strips) {
    if (strip.jump.rows + plan.height > plan.size.height) return false;
    for (const RowRange rows : strip.kept) {
      if (rows.first < 0 || rows.first >= rows.end || rows.end > plan.height) return false;
      for (int row = rows.first; row < rows.end; ++row) ++uses.at(strip.jump.whole_row(row));
    }
  }
  return std::ranges::count(uses, 1) == plan.size.height;
}

TEST(Strips, CoverEveryRowOnce) {
  int checked = 0;
  for (int preset = 0; preset < 4; ++preset) {
    const Recipe recipe = make_recipe({.preset = static_cast<SynthesisPreset>(preset)}, {.levels = 6});
    for (int height = 1; height <= kMaxTextureSide; height += 1 + height / 11) {
      for (const StripPlan& plan : strip_plans(recipe, {preset % 2 == 0 ? 300 : 20000, height})) {
        if (plan.strips.empty()) continue;
        ASSERT_TRUE(covers_each_row_once(plan)) << plan.height << " of " << height << " rows";
        ++checked;
      }
    }
  }
  EXPECT_GT(checked, 500);
}

/// Makes a texture whole, and then again from the same tables in strips of two heights. They must agree to the bit, so
/// that no join can show.
void check_strips(Context& context, const Picture<>& picture, SynthesisPreset preset, int levels, int stripped,
                  Size size) {
  Scheduler& scheduler = context.scheduler();
  const Workers& workers = scheduler.workers();
  Picture texture{size, picture.channels};
  const std::array outputs = {texture.view()};
  const Material material(workers, std::array{Exemplar{{picture.view()}}}, {Mask()}, outputs, {});
  const ColourSpace colours(workers, material.maps, {});
  Layer finest(picture.size, colours.channels());
  colours.encode(workers, material.maps, {}, finest.canvas);
  TextureModel model{.pyramid = build_pyramid(workers, std::move(finest), material.atlas.deepest()),
                     .colours = colours.channels()};
  if (preset != SynthesisPreset::kMarginal) model.layout = Layout(workers, material.atlas, model.pyramid);
  model.allowed = allow_levels(workers, material.atlas, {}, levels - 1, size);
  ASSERT_EQ(model.allowed.size(), levels);
  model.recipe = make_recipe({.preset = preset}, {.levels = levels});
  model.learn(workers, material.atlas);

  const Demands demands{model.layout.fitted_to(size)};
  const DeviceModel device_model(scheduler, model);
  const DeviceDemands device_demands(scheduler, demands);
  SynthesisJob job{scheduler, device_model, 1};
  Renderer renderer(scheduler, material.maps, &colours, outputs);
  Synthesiser whole(job, device_demands, size, StripPlan(model.recipe, size).whole);
  whole.start();
  whole.run();
  renderer.render(whole, {0, size.height}, {});
  const Picture expected = texture;

  Synthesiser coarse(job, device_demands, size, StripPlan(model.recipe, size, stripped, 0).whole);
  coarse.start();
  coarse.run();
  for (const int rows : {0, size.height * 7 / 10}) {
    const StripPlan plan(model.recipe, size, stripped, rows);
    ASSERT_GT(plan.strips.size(), 1);
    std::ranges::fill(texture.samples, 0);
    for (const Strip& strip : plan.strips) {
      Synthesiser part(job, device_demands, plan.strip_size(), plan.stripped);
      part.start_from(coarse, strip.jump);
      part.run();
      for (const RowRange kept : strip.kept) renderer.render(part, kept, strip.jump);
    }
    EXPECT_TRUE(texture == expected) << plan.strips.size() << " strips of " << plan.height << " rows, of "
                                     << size.height;
  }
}

TEST(Strips, OfAnyHeightGiveTheRowsOfTheWholeTexture) {
  using enum SynthesisPreset;
  Context context({.device = "cpu"});
  const Picture wall = bricks({72, 72});
  check_strips(context, spots({60, 60}, 3), kFast, 3, 1, {31, 403});
  check_strips(context, wall, kFast, 3, 2, {29, 1501});
  check_strips(context, wall, kBest, 3, 1, {29, 602});
  check_strips(context, wall, kNovel, 3, 1, {29, 705});
  check_strips(context, spots({30, 30}, 1), kMarginal, 2, 1, {15, 807});
}

}  // namespace
}  // namespace julesz::testing
