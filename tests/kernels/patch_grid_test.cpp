#include "kernels/canvas/patch_grid.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <vector>

namespace julesz {
namespace {

TEST(GridAxis, CellsCoverEveryPixelOnce) {
  for (const int stride : {1, 2, 4}) {
    for (int length = 1; length < 40; ++length) {
      const auto axis = GridAxis::over(length, stride, 7);
      std::vector<int> visits(length);
      for (int cell = 0; cell < axis.cells; ++cell) {
        ASSERT_LE(axis.extent(cell), stride);
        ASSERT_GE(axis.extent(cell), length < 6 ? 1 : std::max(1, stride - 1));
        for (int i = 0; i < axis.extent(cell); ++i) {
          ++visits[(axis.corner(cell) + i) % length];
          ASSERT_EQ(axis.cell_at(axis.start(cell) + i), cell);
        }
      }
      ASSERT_EQ(visits, std::vector<int>(length, 1)) << length << " by " << stride;
    }
  }
}

TEST(PatchSample, SpreadsEvenlyAndNeverRepeatsOnTheLargestGrid) {
  const Canvas canvas{.width = 65536, .height = 65536};
  const auto sample = PatchSample::at_most(16384, PatchGrid::over(canvas, 2), {.seed = 3});
  int on_left = 0;
  for (int item = 0; item < sample.count; ++item) {
    const Point corner = sample.corner(item);
    ASSERT_EQ(corner.y / 4, item);
    on_left += corner.x < 32768 ? 1 : 0;
  }
  EXPECT_NEAR(on_left, 8192, 4 * 64);
}

TEST(PatchSample, TakesAllOfASmallExemplarWithoutWrapping) {
  const auto sample = PatchSample::at_most(1024, PatchGrid::inside({.width = 32, .height = 20}), {});
  ASSERT_EQ(sample.count, 25 * 13);
  EXPECT_EQ(sample.corner(sample.count - 1).x, 24);
  EXPECT_EQ(sample.corner(sample.count - 1).y, 12);
}

}  // namespace
}  // namespace julesz
