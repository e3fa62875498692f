// Square tiles of a flow network, with a block for each tile and a thread for each site.
#pragma once

#include "kernels/common/launch.cuh"
#include "kernels/cut/operations.hpp"

namespace julesz {

inline constexpr int kCutTileSide = kWarp;
/// A diagonal edge can cross the borders of two tilings, but not of three.
inline constexpr int kShifts = 3;

inline constexpr int kUnreachable = 1 << 30;
/// Height 0 is a positive level, as `FlowNetwork::levels` asks of the source side.
__device__ inline int level_of(int height) { return 1 - height; }
__device__ inline int height_of(int level) { return 1 - level; }

/// A side that fits in one tile is never shifted.
struct Tiling {
  Size size;
  int shift_x;
  int shift_y;

  JULESZ_RULE Tiling(Size grid, int turn)
      : size(grid), shift_x(shift(grid.width, turn)), shift_y(shift(grid.height, turn)) {}

  [[nodiscard]] JULESZ_RULE int columns() const { return tiles_along(size.width); }
  /// Every shift numbers its tiles alike, so a few of them may be empty.
  [[nodiscard]] JULESZ_RULE int most_tiles() const { return columns() * tiles_along(size.height); }
  [[nodiscard]] JULESZ_RULE int block_rows() const { return smaller(size.height, kCutTileSide); }

 private:
  JULESZ_RULE static int shift(int length, int turn) {
    return length > kCutTileSide ? turn % kShifts * ceil_div(kCutTileSide, kShifts) : 0;
  }
  JULESZ_RULE static int tiles_along(int length) { return ceil_div(length + shift(length, kShifts - 1), kCutTileSide); }
};

__device__ inline int tile_column() { return threadIdx.x % kCutTileSide; }
__device__ inline int tile_row() { return threadIdx.x / kCutTileSide; }

/// A tile, and this thread's site in it, which may be off the grid.
struct Tile {
  Size size;
  int rows;
  int x;
  int y;

  __device__ Tile(const Tiling& tiling, int number)
      : size(tiling.size),
        rows(tiling.block_rows()),
        x(number % tiling.columns() * kCutTileSide - tiling.shift_x + tile_column()),
        y(number / tiling.columns() * kCutTileSide - tiling.shift_y + tile_row()) {}

  [[nodiscard]] __device__ bool is_empty() const {
    return x - tile_column() >= size.width || y - tile_row() >= size.height;
  }
  [[nodiscard]] __device__ int site(int right = 0, int down = 0) const { return (y + down) * size.width + x + right; }
  [[nodiscard]] __device__ bool in_grid(int right, int down) const {
    return static_cast<unsigned>(x + right) < size.width && static_cast<unsigned>(y + down) < size.height;
  }
  [[nodiscard]] __device__ bool in_grid() const { return in_grid(0, 0); }
  [[nodiscard]] __device__ bool in_grid(int arc) const { return in_grid(arc_x(arc), arc_y(arc)); }
  /// Whether the far end of `arc` belongs to a thread of this block.
  [[nodiscard]] __device__ bool holds(int arc) const {
    return static_cast<unsigned>(tile_column() + arc_x(arc)) < kCutTileSide &&
           static_cast<unsigned>(tile_row() + arc_y(arc)) < rows;
  }
};

/// The tiles for the next launch, each listed once.
struct TileList {
  Tiling tiling;
  int* count;
  std::int32_t* numbers;  ///< Followed by a flag for each tile.

  __device__ void add(int x, int y) const {
    const int number = (y + tiling.shift_y) / kCutTileSide * tiling.columns() + (x + tiling.shift_x) / kCutTileSide;
    std::int32_t* flag = numbers + tiling.most_tiles() + number;
    const bool leads = __ffs(__match_any_sync(__activemask(), number)) - 1 == tile_column();
    if (leads && atomicExch(flag, 1) == 0) numbers[atomicAdd(count, 1)] = number;
  }
};

/// The heights of a tile and of the ring around it, in shared memory. They are volatile because a thread may read one
/// while it changes, and either value will do.
class TileHeights {
 public:
  /// Returns this thread's own. The caller puts a barrier after it.
  template <class HeightAt>
  __device__ int load(const Tile& tile, const HeightAt& height_at) {
    const auto fetch = [&](int right, int down) {
      const int height = tile.in_grid(right, down) ? height_at(tile.site(right, down)) : kUnreachable;
      at(right, down) = height;
      return height;
    };
    const int right = tile_column() == 0 ? -1 : tile_column() == kCutTileSide - 1 ? 1 : 0;
    const auto fetch_row = [&](int down) {
      if (right != 0) fetch(right, down);
      return fetch(0, down);
    };
    if (tile_row() == 0) fetch_row(-1);
    if (tile_row() == tile.rows - 1) fetch_row(1);
    return fetch_row(0);
  }

  __device__ int beside(int arc) { return at(arc_x(arc), arc_y(arc)); }
  __device__ void set(int height) { at(0, 0) = height; }

 private:
  __device__ volatile int& at(int right, int down) {
    return heights_[tile_row() + 1 + down][tile_column() + 1 + right];
  }

  int heights_[kCutTileSide + 2][kCutTileSide + 2];
};

}  // namespace julesz
