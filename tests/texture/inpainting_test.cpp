#include "julesz/inpainting.hpp"

#include <gmock/gmock.h>

#include "texture/pictures.hpp"

namespace julesz::testing {
namespace {

using ::testing::HasSubstr;

constexpr Size kPhotograph{101, 90};

Picture<> disc_at(int column, int row, int radius) {
  return painted(kPhotograph, 1, [&](int x, int y, int) { return std::hypot(x - column, y - row) < radius ? 255 : 0; });
}

template <class Sample>
Picture<Sample> overpainted(const Picture<Sample>& picture, const Picture<>& hole, Sample paint) {
  return painted<Sample>(picture.size, picture.channels, [&](int x, int y, int channel) {
    return hole.at(x, y) != 0 ? paint : picture.at(x, y, channel);
  });
}

class Inpainting : public ::testing::Test {
 protected:
  template <class Sample>
  Picture<Sample> filled(const Picture<Sample>& picture, const ImageView& hole, const InpaintingOptions& options = {}) {
    Picture<Sample> result{picture.size, picture.channels};
    summary = inpaint(context, {{picture.view()}}, hole, std::array{result.view()}, options);
    return result;
  }

  Context context{{.device = "cpu"}};
  InpaintingSummary summary;
};

TEST_F(Inpainting, AHoleAnywhereIsFilledFromTheRestAlone) {
  const auto picture =
      painted(kPhotograph, 3, [](int x, int y, int channel) { return 60 + 120 * clouds(x / 5.0, y / 5.0, channel); });
  for (const Picture<>& hole : {disc_at(50, 40, 14), disc_at(0, 0, 17), disc_at(100, 89, 17), disc_at(100, 0, 1)}) {
    const Picture result = filled(overpainted<std::uint8_t>(picture, hole, 255), hole.view());
    EXPECT_EQ(summary.filled, std::ranges::count(hole.samples, 255));
    EXPECT_GE(std::ranges::min(result.samples), 60);
    EXPECT_LE(std::ranges::max(result.samples), 180);
    Picture in_place = overpainted<std::uint8_t>(picture, hole, 0);
    EXPECT_TRUE(overpainted<std::uint8_t>(result, hole, 0) == in_place);
    inpaint(context, {{in_place.view()}}, hole.view(), std::array{in_place.view()});
    EXPECT_TRUE(in_place == result);
  }
}

TEST_F(Inpainting, HolesFarApartAreEachFilled) {
  const Picture picture = bricks({401, 300});
  const auto hole = painted(picture.size, 1, [](int x, int y, int) { return x % 340 < 13 && y % 270 < 11; });
  const Picture result = filled(overpainted<std::uint8_t>(picture, hole, 0), hole.view());
  EXPECT_GE(std::ranges::min(result.samples), 70);
  EXPECT_TRUE(overpainted<std::uint8_t>(result, hole, 0) == overpainted<std::uint8_t>(picture, hole, 0));
}

TEST_F(Inpainting, AHoleInFloatsMayHoldAnything) {
  const auto picture =
      painted<float>(kPhotograph, 1, [](int x, int y, int) { return 9 * clouds(x / 5.0, y / 5.0) - 4; });
  const Picture hole = disc_at(30, 50, 12);
  const auto result = filled(picture, hole.view());
  EXPECT_TRUE(overpainted(result, hole, 0.0F) == overpainted(picture, hole, 0.0F));
  EXPECT_TRUE(result == filled(overpainted(picture, hole, NAN), hole.view()));
}

TEST_F(Inpainting, AHoleOfManyPatchesIsAsVariedAsItsSurroundings) {
  const auto picture = painted({200, 200}, 1, [](int x, int y, int) { return 255 * clouds(x / 5.0, y / 5.0); });
  const auto hole = painted(picture.size, 1, [](int x, int y, int) { return x >= 70 && y >= 70; });
  const auto contrast = [](const Picture<>& of) {
    return mean_over({110, 110}, [&](int x, int y) { return std::abs(of.at(x + 85, y + 85) - of.at(x + 90, y + 85)); });
  };
  EXPECT_NEAR(contrast(filled(picture, hole.view())) / contrast(picture), 1, 0.2);
}

TEST_F(Inpainting, AHorizonCrossesALongHole) {
  const auto picture =
      painted({300, 160}, 1, [](int x, int y, int) { return (y < 66 ? 200 : 50) + 20 * speckle(x, y); });
  const auto hole = painted(picture.size, 1, [](int x, int y, int) { return x > 70 && x < 230 && y > 56 && y < 104; });
  const Picture result = filled(picture, hole.view());
  for (int x = 70; x < 230; ++x) {
    ASSERT_GT(result.at(x, 62), 170) << x;
    ASSERT_LT(result.at(x, 69), 100) << x;
  }
}

TEST_F(Inpainting, BlackPaintOnATransparentLayerMarksAHole) {
  const Picture disc = disc_at(50, 40, 9);
  const auto layer =
      painted(kPhotograph, 4, [&](int x, int y, int channel) { return channel == 3 ? disc.at(x, y) : 0; });
  filled(bricks(kPhotograph), layer.view());
  EXPECT_EQ(summary.filled, std::ranges::count(disc.samples, 255));
}

TEST_F(Inpainting, AnEmptyHoleChangesNothing) {
  const Picture picture = bricks(kPhotograph, 2);
  EXPECT_TRUE(filled(picture, disc_at(0, 0, 0).view()) == picture);
  EXPECT_EQ(summary.filled, 0);
}

TEST_F(Inpainting, StripesContinueAcrossTheHole) {
  const auto picture =
      painted(kPhotograph, 1, [](int x, int y, int) { return 120 + 90 * ripple(x, y, {13, 25}) + 10 * speckle(x, y); });
  const Picture hole = disc_at(48, 44, 16);
  for (const bool find_rows : {true, false}) {
    const Picture result = filled(picture, hole.view(), {.find_rows = find_rows});
    EXPECT_EQ(summary.rows.size(), find_rows ? 1 : 0);
    // Flat grey would be 57 out, and stripes that are a pixel out of step 27.
    const double error =
        mean_over(kPhotograph, [&](int x, int y) { return std::abs(result.at(x, y) - picture.at(x, y)); });
    EXPECT_LT(error * kPhotograph.area() / summary.filled, 14) << find_rows;
  }
}

TEST_F(Inpainting, NothingIsTakenFromOutsideTheMask) {
  const Picture hole = disc_at(50, 40, 10);
  const Picture mask = painted(kPhotograph, 1, [](int x, int, int) { return x < 30; });
  // The second channel is zero on the left, and just around the hole.
  const auto picture = painted(kPhotograph, 2, [](int x, int y, int channel) {
    return channel == 0                                 ? 255 * clouds(x / 5.0, y / 5.0)
           : x >= 30 && std::hypot(x - 50, y - 40) > 13 ? 200 * speckle(x, y)
                                                        : 0;
  });
  Picture result = picture;
  inpaint(context, {{picture.view()}, mask.view()}, hole.view(), std::array{result.view()});
  EXPECT_EQ(mean_over(kPhotograph, [&](int x, int y) { return hole.at(x, y) * result.at(x, y, 1); }), 0);
}

TEST_F(Inpainting, TilingChangesOnlyTheRimAndLeavesNoSeam) {
  const auto picture =
      painted(kPhotograph, 1, [](int x, int y, int) { return 160 * clouds(x / 7.0, y / 7.0) + 0.4 * (x + y); });
  for (const int rim : {0, 16}) {
    const Picture result = filled(picture, {}, {.tile = true, .rim = rim});
    const int width = rim == 0 ? 90 / 8 : rim;
    const auto edge =
        painted(kPhotograph, 1, [&](int x, int y, int) { return std::min({x, y, 100 - x, 89 - y}) < width; });
    EXPECT_EQ(summary.filled, std::ranges::count(edge.samples, 1));
    EXPECT_TRUE(overpainted<std::uint8_t>(result, edge, 0) == overpainted<std::uint8_t>(picture, edge, 0));
    for (const bool rows : {false, true}) {
      const double usual = mean_over({80, 1}, [&](int x, int) { return step_into(picture, x + 1, rows); });
      ASSERT_GT(step_into(picture, 0, rows), 4 * usual);
      for (int x = -width; x <= width; ++x) EXPECT_LT(step_into(result, x + (rows ? 90 : 101), rows), 1.8 * usual) << x;
    }
  }
}

TEST_F(Inpainting, BadArgumentsAreRefusedByName) {
  const Picture picture = bricks(kPhotograph);
  const Picture hole = disc_at(50, 40, 9);
  const auto expect = [&](const ImageView& marks, const InpaintingOptions& options, const char* words) {
    EXPECT_THAT(refusal_of([&] { filled(picture, marks, options); }), HasSubstr(words));
  };
  expect({}, {}, "no hole");
  expect(bricks({100, 90}).view(), {}, "hole's mask is 100x90");
  expect(disc_at(50, 40, 99).view(), {}, "covers the whole picture");
  expect(disc_at(50, 45, 62).view(), {}, "nothing to sample");
  expect(hole.view(), {.rim = 5}, "only made anew for a tile");
  expect({}, {.tile = true, .rim = 45}, "rim must be from 0 to 44");
  expect({}, {.tile = true, .rim = -1}, "rim must be from 0 to 44");

  Picture<std::uint16_t> deeper{kPhotograph};
  Picture result = picture;
  EXPECT_THAT(refusal_of([&] { inpaint(context, {{picture.view()}}, hole.view(), std::array{deeper.view()}); }),
              HasSubstr("size and format"));
  const Exemplar guided{.maps = {picture.view()}, .guide = picture.view()};
  EXPECT_THAT(refusal_of([&] { inpaint(context, guided, hole.view(), std::array{result.view()}); }),
              HasSubstr("cannot follow a guide"));
}

}  // namespace
}  // namespace julesz::testing
