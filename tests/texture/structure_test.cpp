// Rows, lines and the size of features, in pictures where they were planted.
#include <gtest/gtest.h>

#include <complex>
#include <utility>

#include "texture/pictures.hpp"

namespace julesz::testing {
namespace {

class TextureStructure : public ::testing::Test {
 protected:
  std::vector<Rhythm> rows_of(const Picture<>& exemplar) {
    Picture texture{{16, 16}, exemplar.channels};
    return synthesize(context, exemplar.view(), texture.view()).rows;
  }

  Context context{{.device = "cpu"}};
};

bool has_rhythm(const std::vector<Rhythm>& found, Rhythm planted) {
  return std::ranges::any_of(found, [&](Rhythm rows) {
    return std::abs(rows.period / planted.period - 1) < 0.02 &&
           std::abs(std::remainder(rows.angle - planted.angle, 180)) < 1 && rows.angle > -90 && rows.angle <= 90;
  });
}

TEST_F(TextureStructure, FindsThePeriodAndAngleOfRows) {
  for (const Rhythm planted : {Rhythm{13.3, 0}, Rhythm{21, 90}, Rhythm{9.5, 30}, Rhythm{17, -62}}) {
    const auto found = rows_of(painted(
        {150, 131}, 1, [&](int x, int y, int) { return 90 + 60 * ripple(x, y, planted) + 80 * speckle(x, y); }));
    EXPECT_EQ(found.size(), 1) << planted.period;
    EXPECT_TRUE(has_rhythm(found, planted)) << planted.period;
  }
}

TEST_F(TextureStructure, FindsBothFamiliesOfALattice) {
  constexpr Rhythm kFirst{14, 10};
  constexpr Rhythm kSecond{19, -70};
  const auto found = rows_of(painted({160, 150}, 1, [&](int x, int y, int) {
    return 20 + 45 * (1 + ripple(x, y, kFirst)) * (1 + ripple(x, y, kSecond)) + 40 * speckle(x, y);
  }));
  EXPECT_TRUE(has_rhythm(found, kFirst));
  EXPECT_TRUE(has_rhythm(found, kSecond));
  EXPECT_TRUE(has_rhythm(rows_of(bricks({150, 140})), {12, 0}));
}

TEST_F(TextureStructure, FindsNoRowsInNoiseSpotsOrOneEdge) {
  constexpr Size kSize{140, 128};
  EXPECT_TRUE(rows_of(painted(kSize, 1, [](int x, int y, int) { return 255 * speckle(x, y); })).empty());
  const auto blurred = [](int x, int y, int) {
    return 255 * mean_over({5, 5}, [&](int u, int v) { return speckle(x + u, y + v); });
  };
  EXPECT_TRUE(rows_of(painted(kSize, 1, blurred)).empty());
  EXPECT_TRUE(rows_of(spots(kSize, 1)).empty());
  for (const double slope : {0.0, 0.4}) {
    EXPECT_TRUE(
        rows_of(
            painted(kSize, 1, [&](int x, int y, int) { return (y > 50 + slope * x ? 180 : 40) + 30 * speckle(x, y); }))
            .empty())
        << slope;
  }
}

TEST_F(TextureStructure, RowsStayStraightAndFitTheTorus) {
  // 211 rows hold 17.6 courses, which must become 18.
  const Picture texture = synthesised(context, bricks({120, 110}), {301, 211});
  const auto wave_in = [&](int left, int top) {
    std::complex<double> sum;
    for (int y = top; y < top + 35; ++y) {
      for (int x = left; x < left + 24; ++x)
        sum += std::polar(texture.at(x, y) / (35.0 * 24), 2 * std::numbers::pi * 18 * y / 211);
    }
    return sum;
  };
  for (int top = 0; top < 211; top += 19) {
    for (int left = 0; left < 301; left += 17) {
      // The exemplar's courses have a strength of 26.
      ASSERT_GT(std::abs(wave_in(left, top)), 15) << left << ", " << top;
      const double pixels_off = std::arg(wave_in(left, top) / wave_in(0, 0)) * 12 / (2 * std::numbers::pi);
      ASSERT_LT(std::abs(pixels_off), 1.5) << left << ", " << top;
    }
  }
}

/// Courses 32 high, of bricks 80 long. The joints are 2 wide, and 220 bright.
Picture<> thin_jointed_wall() {
  return painted({320, 320}, 1, [](int x, int y, int) {
    const int along = x + y / 32 % 2 * 40;
    return y % 32 < 2 || along % 80 < 2 ? 220 : 60 + 50 * speckle(along / 80, y / 32) + 20 * speckle(x, y);
  });
}

TEST_F(TextureStructure, ARunningBondWithThinJointsRepeatsExactlyAndWithoutRibs) {
  const Picture texture = synthesised(context, thin_jointed_wall(), {480, 384});
  const auto is_joint = [&](int x, int y) { return texture.at(x, y) > 175; };
  EXPECT_NEAR(mean_over(texture.size, is_joint), 1 - (30.0 / 32) * (78.0 / 80), 0.005);
  // Only the bond's own shifts lay every joint on another.
  EXPECT_LT(mean_over(texture.size, [&](int x, int y) { return is_joint(x, y) != is_joint(x + 40, y + 32); }), 0.005);
  EXPECT_GT(mean_over(texture.size, [&](int x, int y) { return is_joint(x, y) != is_joint(x + 40, y); }), 0.04);
  const auto rib = [&](int x, int y) {
    return is_joint(x, y) && is_joint(x + 2, y) ? std::abs(texture.at(x, y) - texture.at(x + 2, y)) : 0;
  };
  EXPECT_LT(mean_over(texture.size, rib) * 16, 3);
}

TEST_F(TextureStructure, EnlargingAnExemplarFourTimesAddsTwoLevels) {
  const auto levels_at = [&](int zoom) {
    const auto exemplar = painted({200 * zoom, 200 * zoom}, 1,
                                  [&](int x, int y, int) { return 255 * clouds(x / (5.0 * zoom), y / (5.0 * zoom)); });
    Picture texture{{256 * zoom, 256 * zoom}};
    return synthesize(context, exemplar.view(), texture.view()).levels;
  };
  EXPECT_EQ(levels_at(4), levels_at(1) + 2);
}

/// How many large dark areas the light lines enclose, on the torus. A break in a line merges two.
int count_cells(const Picture<>& picture) {
  const auto [width, height] = picture.size;
  std::vector<std::uint8_t> left = picture.samples;
  int cells = 0;
  std::vector<int> open;
  for (int start = 0; start < width * height; ++start) {
    int area = 0;
    for (open = {start}; !open.empty();) {
      const int pixel = open.back();
      open.pop_back();
      if (std::exchange(left[pixel], 255) > 115) continue;
      ++area;
      const int x = pixel % width;
      for (const int step : {1, -1}) {
        open.push_back(pixel - x + (x + step + width) % width);
        open.push_back((pixel + (step + height) * width) % (width * height));
      }
    }
    cells += area > 200 ? 1 : 0;
  }
  return cells;
}

TEST_F(TextureStructure, ANetOfLongLinesStaysJoined) {
  // The borders of the cells around scattered points.
  constexpr int kCell = 100;
  const auto exemplar = painted({300, 300}, 1, [](int x, int y, int) {
    std::array<double, 9> squares{};
    for (int i = 0; i < 9; ++i) {
      const int column = x / kCell + i % 3 - 1;
      const int row = y / kCell + i / 3 - 1;
      const double across = x - kCell * (column + speckle(column, row, 1));
      const double down = y - kCell * (row + speckle(column, row, 2));
      squares[i] = across * across + down * down;
    }
    std::ranges::sort(squares);
    return (std::sqrt(squares[1]) - std::sqrt(squares[0]) < 4 ? 170 : 30) + 80 * speckle(x, y);
  });
  // There is room for 26 cells. Without the cue of nearness to a line, breaks leave about 11.
  EXPECT_GT(count_cells(synthesised(context, exemplar, {512, 512})), 18);
}

}  // namespace
}  // namespace julesz::testing
