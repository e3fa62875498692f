// A canvas as a blend of exemplar patches: carrying their labels to a new grid, and pasting them.
#pragma once

#include <cstdint>

#include "kernels/canvas/patch_grid.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// The corners in an exemplar that a label may have.
struct Corners {
  Point last;                      ///< The greatest.
  const Label* nearest = nullptr;  ///< The allowed corner nearest to each, row by row. Null if all are allowed.

  [[nodiscard]] JULESZ_RULE Label nearest_to(int x, int y) const {
    const Label inside = Label::at(clamped(x, 0, last.x), clamped(y, 0, last.y));
    return nearest == nullptr ? inside : nearest[inside.y * (last.x + 1) + inside.x];
  }
};

struct LabelGrid {
  PatchGrid grid;
  Label* labels = nullptr;

  [[nodiscard]] JULESZ_RULE Label& at(int column, int row) const {
    return labels[std::int64_t{row} * grid.across.cells + column];
  }
};

/// Random rivals to a patch's label, at any distance from it or from the patch's own place in the exemplar.
struct LabelSearch {
  int radius = 0;  ///< The farthest; 0 for no search.
  Point home;      ///< Where the canvas's first pixel lies in the exemplar.
  Draws draws;
};

/// Each of the four old patches around a new one proposes to continue itself; the closest to the canvas wins.
/// In a search the two grids are the same, and each label meets three rivals instead.
struct InheritLabels {
  static constexpr const char* kName = "patchwork.inherit";
  LabelGrid parents;
  LabelGrid children;
  int zoom;         ///< 1 if the children's level is twice the size of the parents', or 0 if it is the same.
  Corners corners;  ///< Of the children's exemplar.
  Canvas canvas;    ///< At the parents' level, where proposals are compared.
  Canvas exemplar;  ///< Likewise.
  LabelSearch search;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Replaces a canvas by its labels' patches, feathered so that the weights at each pixel sum to one.
struct PastePatches {
  static constexpr const char* kName = "patchwork.paste";
  LabelGrid patches;
  Canvas exemplar;  ///< Its values must stay 16 short of the limits, as room for rounding.
  Canvas canvas;
  bool adds = false;  ///< Whether to add to the canvas instead.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
