#include "julesz/components.hpp"

#include <gmock/gmock.h>

#include <random>

#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

struct Grid {
  Size size;
  std::vector<std::uint8_t> bonds = std::vector<std::uint8_t>(size.area());

  std::uint8_t& at(int x, int y) { return bonds[y * size.width + x]; }

  [[nodiscard]] std::vector<std::uint32_t> flood_fill(Edges edges) const {
    const auto [width, height] = size;
    std::vector<std::vector<int>> links(bonds.size());
    const auto link = [&](int a, int b) {
      links[a].push_back(b);
      links[b].push_back(a);
    };
    for (int site = 0; site < size.area(); ++site) {
      const int x = site % width;
      const int y = site / width;
      const bool wraps = edges == Edges::kPeriodic;
      if ((bonds[site] & kBondRight) != 0 && (wraps || x + 1 < width)) link(site, y * width + (x + 1) % width);
      if ((bonds[site] & kBondDown) != 0 && (wraps || y + 1 < height)) link(site, (y + 1) % height * width + x);
    }
    std::vector<std::uint32_t> labels(bonds.size(), ~0U);
    for (int seed = 0; seed < size.area(); ++seed) {
      for (std::vector<int> stack{seed}; !stack.empty();) {
        const int site = stack.back();
        stack.pop_back();
        if (labels[site] != ~0U) continue;
        labels[site] = seed;
        stack.insert(stack.end(), links[site].begin(), links[site].end());
      }
    }
    return labels;
  }
};

class Components : public DeviceTest {
 protected:
  void check(const Grid& grid) {
    for (const Edges edges : {Edges::kPeriodic, Edges::kOpen}) {
      const auto labels = same_as_scalar([&](Context& context) {
        std::vector<std::uint32_t> found(grid.bonds.size());
        label_components(context, grid.size, edges, grid.bonds, found);
        return found;
      });
      EXPECT_TRUE(labels == grid.flood_fill(edges)) << grid.size.width << "x" << grid.size.height;
    }
  }
};
JULESZ_TEST_ON_EVERY_DEVICE(Components);

TEST_P(Components, RandomBondsMatchAFloodFill) {
  std::mt19937 generator(5);
  for (const Size size : {Size{1, 1}, {1, 70}, {70, 1}, {2, 2}, {31, 5}, {64, 64}, {65, 129}, {96, 3}, {1100, 101}}) {
    for (const unsigned percent : {20, 50, 80, 100}) {
      Grid grid{size};
      for (std::uint8_t& bonds : grid.bonds) {
        bonds = generator() % 100 < percent ? kBondRight : 0;
        bonds |= generator() % 100 < percent ? kBondDown : 0;
      }
      check(grid);
    }
  }
}

TEST_P(Components, TwoNestedSpiralsStayApart) {
  Grid grid{{301, 301}};
  for (const int sense : {1, -1}) {
    int x = 150 + sense;
    int y = 150;
    for (int length = 1, dx = 0, dy = sense; length < 290; length += 2, dx = -std::exchange(dy, dx)) {
      for (int step = 0; step < length; ++step, x += dx, y += dy) {
        grid.at(std::min(x, x + dx), std::min(y, y + dy)) |= dx != 0 ? kBondRight : kBondDown;
      }
    }
  }
  check(grid);
}

TEST_P(Components, CombsAreJoinedByTheirBacks) {
  for (const bool upright : {true, false}) {
    Grid grid{{300, 260}};
    for (int y = 0; y < 259; ++y) {
      for (int x = 0; x < 299; ++x) grid.at(x, y) = upright ? kBondDown : kBondRight;
    }
    for (int x = 0; upright && x < 299; ++x) grid.at(x, 259) = kBondRight;
    for (int y = 0; !upright && y < 259; ++y) grid.at(299, y) = kBondDown;
    check(grid);
  }
}

TEST_P(Components, AStaircaseWrapsRoundTheTorusManyTimes) {
  Grid grid{{135, 100}};
  for (int step = 0; step < 2699; ++step) {
    grid.at(step % 135, step % 100) |= kBondRight;
    grid.at((step + 1) % 135, step % 100) |= kBondDown;
  }
  check(grid);
}

TEST(ComponentsInput, IsRefusedIfItDoesNotFitTheSize) {
  Context context({.device = "cpu"});
  std::vector<std::uint32_t> labels(6);
  const std::vector<std::uint8_t> bonds(6);
  EXPECT_THROW(label_components(context, {3, 3}, Edges::kOpen, bonds, labels), InvalidArgument);
  EXPECT_THROW(label_components(context, {-2, -3}, Edges::kOpen, bonds, labels), InvalidArgument);
  EXPECT_THROW(label_components(context, {65537, 65536}, Edges::kOpen, bonds, labels), InvalidArgument);
}

}  // namespace
}  // namespace julesz::testing
