#pragma once

#include <span>
#include <vector>

#include "kernels/patchwork/operations.hpp"
#include "texture/atlas.hpp"

namespace julesz {

/// Marks the corners, on one level, of the patches that lie inside one tile and on `usable` pixels alone.
Mask find_whole_patches(const Workers& workers, const Atlas& atlas, const Mask& usable, int level);

/// Which patches of one level of an atlas may be used. Both lists are empty if all may.
struct AllowedCorners {
  std::vector<Label> nearest;  ///< As in `Corners`.
  std::vector<Label> spread;   ///< At most some thousands, spread evenly, with as many from each tile that has any.

  AllowedCorners() = default;
  /// `allowed` marks at least one corner.
  AllowedCorners(const Workers& workers, const Atlas& atlas, const Mask& allowed, int level);

  /// `listed` is `spread`, or a device's copy of it.
  [[nodiscard]] PatchSample sample(const Canvas& exemplar, const Label* listed, int limit, const Draws& draws) const {
    if (spread.empty()) return PatchSample::at_most(limit, PatchGrid::inside(exemplar), draws);
    return PatchSample::at_most(limit, listed, static_cast<int>(spread.size()), draws);
  }
};

}  // namespace julesz
