// A canvas as a blend of exemplar patches: carrying their labels to a new grid, and pasting them.
#pragma once

#include <cstdint>

#include "kernels/canvas/patch_grid.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// The corner of a patch in the exemplar.
struct alignas(4) Label {
  std::uint16_t x;
  std::uint16_t y;

  JULESZ_RULE bool operator==(const Label& other) const { return x == other.x && y == other.y; }
};

struct LabelGrid {
  PatchGrid grid;
  Label* labels = nullptr;

  [[nodiscard]] JULESZ_RULE Label& at(int column, int row) const {
    return labels[std::int64_t{row} * grid.across.cells + column];
  }
};

/// Each of the four old patches around a new one proposes to continue itself; the closest to the canvas wins.
struct InheritLabels {
  static constexpr const char* kName = "patchwork.inherit";
  LabelGrid parents;
  LabelGrid children;
  int zoom;          ///< 1 if the children's level is twice the size of the parents', or 0 if it is the same.
  Point last_label;  ///< The greatest corner in the children's exemplar.
  Canvas canvas;     ///< At the parents' level, where proposals are compared.
  Canvas exemplar;   ///< Likewise.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Replaces a canvas by its labels' patches, feathered so that the weights at each pixel sum to one.
struct PastePatches {
  static constexpr const char* kName = "patchwork.paste";
  LabelGrid patches;
  Canvas exemplar;  ///< Its values must stay 16 short of the limits, as room for rounding.
  Canvas canvas;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
