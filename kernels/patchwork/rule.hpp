#pragma once

#include "kernels/patchwork/operations.hpp"

namespace julesz {

inline constexpr int kProposals = 4;

/// Along one axis, an old patch and how far past its (zoomed) corner the new one starts.
struct Parent {
  int cell;
  int shift;
};

/// The old patches whose centres lie on either side of a new patch's centre.
struct Parents {
  Parent before;
  Parent after;

  [[nodiscard]] JULESZ_RULE Parent side(int index) const { return index == 0 ? before : after; }
};

JULESZ_RULE Parents parents_along(const GridAxis& children, int cell, const GridAxis& parents, int zoom) {
  constexpr int kHalf = kPatchSide / 2;
  const int centre = wrapped(children.corner(cell) + kHalf, children.length);
  const int distance = wrapped((centre >> zoom) - kHalf - parents.offset, parents.length);
  const int before = parents.cell_at(distance);
  const int shift = ((kHalf + distance - parents.start(before)) << zoom) + (centre & zoom) - kHalf;
  return {{before, shift}, {next_on_circle(before, parents.cells), shift - (parents.extent(before) << zoom)}};
}

JULESZ_RULE Label continuation(const InheritLabels& inherit, Parent across, Parent down) {
  const Label parent = inherit.parents.at(across.cell, down.cell);
  return inherit.corners.nearest_to((parent.x << inherit.zoom) + across.shift, (parent.y << inherit.zoom) + down.shift);
}

/// The first proposal is the patch's label. Distances are spread evenly over the octaves.
JULESZ_RULE Label rival(const InheritLabels& inherit, int column, int row, int index) {
  const Label own = inherit.parents.at(column, row);
  if (index == 0) return inherit.corners.nearest_to(own.x, own.y);
  const LabelSearch& search = inherit.search;
  const PatchGrid& grid = inherit.parents.grid;
  // One word gives 14 bits to each axis, and the rest to the octave.
  const RandomBlock random = search.draws.at(row * grid.across.cells + column);
  const std::uint32_t word = index == 1 ? random.words[1] : index == 2 ? random.words[2] : random.words[3];
  constexpr int kOctaves = 6;
  const int octave = uniform_below(word << 28U, kOctaves);
  const int reach = index == 1 ? 1 + octave / 4 : (search.radius >> octave) + 1;
  const Point centre = index == 3
                           ? Point{search.home.x + grid.across.corner(column), search.home.y + grid.down.corner(row)}
                           : Point{own.x, own.y};
  return inherit.corners.nearest_to(centre.x - reach + uniform_below(word, 2 * reach + 1),
                                    centre.y - reach + uniform_below(word << 14U, 2 * reach + 1));
}

/// Values lose this many bits before they are compared, so that a patch's squared distance fits in 31 bits.
inline constexpr int kComparisonShift = 5;

/// Along one axis, the patches that cover a cell, nearest first, and how far into each the cell starts.
template <int kStride>
struct Cover {
  static constexpr int kReach = kPatchSide / kStride;
  int cells[kReach];
  int insets[kReach];

  JULESZ_RULE static Cover of(const GridAxis& axis, int cell) {
    Cover cover{{cell}, {0}};
    for (int i = 1; i < kReach; ++i) {
      cover.cells[i] = previous_on_circle(cover.cells[i - 1], axis.cells);
      cover.insets[i] = cover.insets[i - 1] + axis.extent(cover.cells[i]);
    }
    return cover;
  }
};

/// 128 sin^2(pi (t + 1/2) / 8), rounded so that values half a patch apart sum to 128.
JULESZ_RULE constexpr int feather(int t) { return static_cast<int>(0x0428587C7C582804U >> (8 * t)) & 0xff; }

/// A pixel's weight out of 2^15, where `pixel` is its place in its cell and the patch starts `back` cells earlier.
/// Short cells count as whole ones here, so that the weights always sum to one.
template <int kStride>
JULESZ_RULE constexpr int paste_weight(Point pixel, Point back) {
  return feather(pixel.x + back.x * kStride) * feather(pixel.y + back.y * kStride) * kStride * kStride / 8;
}

JULESZ_RULE std::int16_t added(int value, int more) {
  return static_cast<std::int16_t>(clamped(value + more, -kMaxValue, kMaxValue));
}

/// What the CPU's rounding fixed-point multiply computes.
JULESZ_RULE int weighted(int value, int weight) { return (value * weight + (1 << 14)) >> 15; }

}  // namespace julesz
