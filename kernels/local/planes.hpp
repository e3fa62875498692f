// The layout of the methods that update one site at a time, in which neighbouring lanes hold sites of one colour.
#pragma once

#include "kernels/grid/costs.hpp"

namespace julesz {

/// A site's plane is its place in its 2 x 2 block. No two sites of a plane are neighbours.
inline constexpr int kPlanes = 4;
/// An array with a value for each label goes tile by tile, then label by label, then cell by cell.
inline constexpr int kTileCells = 16;

/// Each plane is a run of cells, row by row, with a gap before and after it. A cell without a site has no costs and no
/// edges, so every cell finds its neighbours at the same offsets, and nothing needs a test for the border.
struct Planes {
  int width;
  int height;
  int labels;
  int pitch = ceil_div(width, 2);
  int length = round_up(pitch * ceil_div(height, 2), kTileCells);
  int gap = round_up(pitch + 1, kTileCells);

  [[nodiscard]] JULESZ_RULE std::int64_t first_cell(int plane) const {
    return std::int64_t{plane} * (gap + length) + gap;
  }
  [[nodiscard]] JULESZ_RULE std::int64_t cells() const { return first_cell(kPlanes) + kTileCells; }
  [[nodiscard]] JULESZ_RULE std::int64_t cell(int x, int y) const {
    return first_cell((x & 1) + 2 * (y & 1)) + (y >> 1) * pitch + (x >> 1);
  }
  /// Of a cell's first label, in an array of tiles.
  [[nodiscard]] JULESZ_RULE std::int64_t in_tiles(std::int64_t cell) const {
    return (cell & -kTileCells) * labels + (cell & (kTileCells - 1));
  }
  /// From a cell of `plane` to its neighbour: along `direction` for side 0, and against it for side 1.
  [[nodiscard]] JULESZ_RULE std::int64_t offset(int plane, int direction, int side) const {
    const int sign = 1 - 2 * side;
    return cell((plane & 1) + sign * step_x(direction), (plane >> 1) + sign * step_y(direction)) - first_cell(plane);
  }
};

/// Planes with no edges between them, which are updated together.
struct Colour {
  int first_plane;
  int planes;
  int step;

  [[nodiscard]] JULESZ_RULE int plane(int index) const { return first_plane + index * step; }
};

/// A model in floats.
struct PlaneCosts {
  /// A vector may be loaded from any row of a table.
  static constexpr int kTablePadding = kTileCells;

  Planes planes;
  int directions;        ///< 2, or 4 with diagonals.
  const float* unary;    ///< Tiles, less each site's least.
  const float* weights;  ///< For each direction, of the edge that starts at each cell.
  /// For each side, a row for the site's own label and a column for its neighbour's.
  const float* tables[2];

  /// Of the edge between `cell` and its neighbour at `offset`.
  [[nodiscard]] JULESZ_RULE const float* weight(std::int64_t cell, int direction, int side, std::int64_t offset) const {
    return weights + direction * planes.cells() + cell + side * offset;
  }
};

/// Any thread may set the flag to 1.
JULESZ_RULE void raise_flag(std::int32_t* flag) {
#ifdef __CUDA_ARCH__
  *flag = 1;
#else
  if (__atomic_load_n(flag, __ATOMIC_RELAXED) == 0) __atomic_store_n(flag, 1, __ATOMIC_RELAXED);
#endif
}

/// Scratch with a value for each label.
struct Column {
  float* first;
  int stride;

  [[nodiscard]] JULESZ_RULE float* operator[](int label) const { return first + label * stride; }
};

}  // namespace julesz
