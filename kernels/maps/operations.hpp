// Makes any map of a material from a grid of labels, at the map's own precision.
#pragma once

#include "kernels/canvas/operations.hpp"
#include "kernels/patchwork/operations.hpp"

namespace julesz {

inline constexpr int kRenderStride = 4;

/// A normal's component n is stored as zero + unit * n. A unit of 0 marks a map that does not hold normals.
struct NormalCoding {
  float zero = 0;
  float unit = 0;
};

/// What marginal steps did to a canvas since its labels were pasted, and how that shows in one map.
struct Retouching {
  Canvas canvas;  ///< Without values for no retouching.
  const std::int16_t* pasted;
  ColourMap colours;  ///< Its offsets are not used.
  float least[kMaxChannels];
  float most[kMaxChannels];
};

/// Blends a map's patches as `PastePatches` does, retouches the result, and gives normals unit length.
struct RenderMap {
  static constexpr const char* kName = "maps.render";
  LabelGrid patches;  ///< With `kRenderStride`, and no offset.
  ImageView exemplar;
  Retouching retouching;
  NormalCoding normals;
  int first_row;  ///< Of cells.
  int end_row;
  void* pixels;  ///< Of those rows, in the exemplar's format.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
