// Where the patches of a step lie, and which of them its histograms sample.
#pragma once

#include <cstdint>

#include "kernels/canvas/canvas.hpp"
#include "kernels/random/draws.hpp"

namespace julesz {

inline constexpr int kPatchSide = 8;
inline constexpr int kPatchPixels = kPatchSide * kPatchSide;

/// The corner of a patch in the exemplar.
struct alignas(4) Label {
  std::uint16_t x;
  std::uint16_t y;

  JULESZ_RULE static Label at(int x, int y) { return {static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y)}; }
  JULESZ_RULE bool operator==(const Label& other) const { return x == other.x && y == other.y; }
};

/// A circle of pixels cut into cells, with a patch starting at each. Cells are `stride` long, but for the last few,
/// which lose a pixel each where the stride does not divide the circle.
struct GridAxis {
  int length = 0;
  int stride = 1;
  int offset = 0;  ///< The first cell's pixel.
  int cells = 0;
  int whole_cells = 0;

  static GridAxis over(int length, int stride, int offset = 0) {
    const int cells = ceil_div(length, stride);
    return {length, stride, offset % length, cells, larger(0, cells - (cells * stride - length))};
  }

  /// Pixels from the first cell to `cell`.
  [[nodiscard]] JULESZ_RULE int start(int cell) const { return cell * stride - larger(0, cell - whole_cells); }
  [[nodiscard]] JULESZ_RULE int extent(int cell) const { return smaller(start(cell + 1), length) - start(cell); }

  /// The pixel that lies `distance`, less than `length`, after the first cell's.
  [[nodiscard]] JULESZ_RULE int pixel(int distance) const {
    return offset + distance < length ? offset + distance : offset + distance - length;
  }
  [[nodiscard]] JULESZ_RULE int corner(int cell) const { return pixel(start(cell)); }

  /// The inverse of `start`, for any distance below `length`.
  [[nodiscard]] JULESZ_RULE int cell_at(int distance) const {
    const int beyond = distance - whole_cells * stride;
    return beyond < 0 ? distance / stride : whole_cells + beyond / (stride - 1);
  }
};

struct PatchGrid {
  GridAxis across;
  GridAxis down;

  /// Covers a torus. The stride is 2 or 4, or 1 for a sample.
  static PatchGrid over(const Canvas& canvas, int stride, Point offset = {}) {
    return {GridAxis::over(canvas.width, stride, offset.x), GridAxis::over(canvas.height, stride, offset.y)};
  }

  /// Every patch that does not wrap.
  static PatchGrid inside(const Canvas& canvas) {
    return {GridAxis::over(canvas.width - kPatchSide + 1, 1), GridAxis::over(canvas.height - kPatchSide + 1, 1)};
  }

  /// At most 2^30.
  [[nodiscard]] JULESZ_RULE int patches() const { return across.cells * down.cells; }
  [[nodiscard]] JULESZ_RULE int stride() const { return across.stride; }
};

template <class Body>
void with_stride(const PatchGrid& grid, const Body& body) {
  with_constant<2, 4>(grid.stride(), body);
}

/// All of a grid's patches in order, or one at random from each of 2^n equal runs of them.
struct PatchSample {
  PatchGrid grid;
  int count = 0;
  int log_count = 0;
  Draws draws;
  const Label* listed = nullptr;  ///< If not null, the corner that stands for each patch of the grid.

  static PatchSample all(const PatchGrid& grid) { return {.grid = grid, .count = grid.patches()}; }

  /// `limit` is a power of two.
  static PatchSample at_most(int limit, const PatchGrid& grid, const Draws& draws) {
    return {grid, smaller(limit, grid.patches()), std::countr_zero(static_cast<unsigned>(limit)), draws};
  }

  /// The same, from a list of corners.
  static PatchSample at_most(int limit, const Label* corners, int count, const Draws& draws) {
    PatchSample sample = at_most(limit, {GridAxis::over(count, 1), GridAxis::over(1, 1)}, draws);
    sample.listed = corners;
    return sample;
  }

  [[nodiscard]] JULESZ_RULE bool is_whole() const { return count == grid.patches(); }

  [[nodiscard]] JULESZ_RULE Point corner(int item) const {
    int patch = item;
    if (!is_whole()) {
      const std::int64_t patches = grid.patches();
      const auto first = static_cast<int>(item * patches >> log_count);
      const auto end = static_cast<int>((item + 1) * patches >> log_count);
      patch = first + uniform_below(draws.at(item).words[0], end - first);
    }
    if (listed != nullptr) return {listed[patch].x, listed[patch].y};
    return {grid.across.corner(patch % grid.across.cells), grid.down.corner(patch / grid.across.cells)};
  }
};

}  // namespace julesz
