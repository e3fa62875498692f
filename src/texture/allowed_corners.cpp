#include "texture/allowed_corners.hpp"

#include <algorithm>

#include "texture/samples.hpp"

namespace julesz {
namespace {

// Further than any two corners are apart, for a row that has no allowed corner.
constexpr Label kNoCorner{0xffff, 0xffff};

int steps_between(Label label, int x, int y) {
  return label == kNoCorner ? 1 << 20 : std::abs(label.x - x) + std::abs(label.y - y);
}

void find_nearest_in_row(const std::uint8_t* allowed, int width, int y, Label* nearest) {
  Label seen = kNoCorner;
  for (int x = 0; x < width; ++x) nearest[x] = seen = allowed[x] != 0 ? Label::at(x, y) : seen;
  for (int x = width - 1; x >= 0; --x) {
    if (allowed[x] != 0) {
      seen = nearest[x];
    } else if (steps_between(seen, x, y) < steps_between(nearest[x], x, y)) {
      nearest[x] = seen;
    }
  }
}

Box corners_of(const Tile& tile, int level) {
  const Box box = tile.box.on_level(level);
  return {box.corner, {box.size.width - kPatchSide + 1, box.size.height - kPatchSide + 1}};
}

/// A tile with few corners repeats them, so that every exemplar has an equal say.
std::vector<Label> spread_over_tiles(const Atlas& atlas, const Mask& allowed, int level) {
  constexpr std::int64_t kMostListed = 1 << 15;
  std::vector<std::int64_t> counts;
  for (const Tile& tile : atlas.tiles()) counts.push_back((corners_of(tile, level).of(allowed) != 0).count());
  // An odd number does not fall in with the periods that textures often have.
  const std::int64_t quota = std::min(std::ranges::max(counts), kMostListed / std::ssize(counts) | 1);
  std::vector<Label> spread;
  for (std::size_t index = 0; index < counts.size(); ++index) {
    const Box box = corners_of(atlas.tiles()[index], level);
    std::int64_t owed = 0;
    for (int y = box.corner.y; counts[index] > 0 && y < box.corner.y + box.size.height; ++y) {
      for (int x = box.corner.x; x < box.corner.x + box.size.width; ++x) {
        for (owed += allowed(y, x) * quota; owed >= counts[index]; owed -= counts[index])
          spread.push_back(Label::at(x, y));
      }
    }
  }
  return spread;
}

}  // namespace

Mask find_whole_patches(const Workers& workers, const Atlas& atlas, const Mask& usable, int level) {
  constexpr int kReach = kPatchSide - 1;
  const Size size = Box{{}, atlas.size()}.on_level(level).size;
  Mask whole = Mask::Zero(size.height - kReach, size.width - kReach);
  for (const Tile& tile : atlas.tiles()) {
    const Box box = tile.box.on_level(level);
    const Size corners = corners_of(tile, level).size;
    for_each_row(workers, corners, [&](int y) {
      std::vector<std::uint8_t> columns(box.size.width, 1);
      for (int down = 0; usable.size() > 0 && down < kPatchSide; ++down) {
        const std::uint8_t* in = &usable(box.corner.y + y + down, box.corner.x);
        std::transform(columns.begin(), columns.end(), in, columns.begin(), std::bit_and{});
      }
      std::uint8_t* out = &whole(box.corner.y + y, box.corner.x);
      std::copy_n(columns.data(), corners.width, out);
      for (int across = 1; across < kPatchSide; ++across) {
        std::transform(out, out + corners.width, &columns[across], out, std::bit_and{});
      }
    });
  }
  return whole;
}

AllowedCorners::AllowedCorners(const Workers& workers, const Atlas& atlas, const Mask& allowed, int level)
    : nearest(allowed.size()), spread(spread_over_tiles(atlas, allowed, level)) {
  const Size size{static_cast<int>(allowed.cols()), static_cast<int>(allowed.rows())};
  const auto row_of = [&](int y) { return &nearest[std::int64_t{y} * size.width]; };
  for_each_row(workers, size, [&](int y) { find_nearest_in_row(&allowed(y, 0), size.width, y, row_of(y)); });

  constexpr int kColumnsPerTask = 512;
  workers.for_each_range(size.width, kColumnsPerTask, [&](int begin, int end) {
    const auto take_from = [&](int other, int y) {
      for (int x = begin; x < end; ++x) {
        Label& own = row_of(y)[x];
        if (allowed(y, x) == 0 && steps_between(row_of(other)[x], x, y) < steps_between(own, x, y))
          own = row_of(other)[x];
      }
    };
    for (int y = 1; y < size.height; ++y) take_from(y - 1, y);
    for (int y = size.height - 2; y >= 0; --y) take_from(y + 1, y);
  });
}

}  // namespace julesz
