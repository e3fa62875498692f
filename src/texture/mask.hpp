#pragma once

#include <cstdint>
#include <vector>

#include "kernels/canvas/canvas.hpp"
#include "texture/plane.hpp"

namespace julesz {

struct Box {
  Point corner;
  Size size;

  /// Odd sides lose their last pixel. The corner is a multiple of 2^level.
  [[nodiscard]] Box on_level(int level) const {
    return {{corner.x >> level, corner.y >> level}, {size.width >> level, size.height >> level}};
  }

  template <class Array>
  [[nodiscard]] auto of(Array& array) const {
    return array.block(corner.y, corner.x, size.height, size.width);
  }
};

/// 1 for a marked pixel and 0 for any other. Where a mask says which pixels count, an empty one stands for all.
using Mask = Eigen::Array<std::uint8_t, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

/// By the rule in `Exemplar`. Throws InvalidArgument, naming `role`, unless the picture has that size.
Mask read_mask(const Workers& workers, const ImageView& picture, Size size, const char* role);

/// Marks the pixels of the next level for which at least two of four are marked.
Mask halved(const Mask& mask);

/// 1 for the pixels of `box` that count, and 0 for the rest.
Plane weights_of(const Mask& counted, const Box& box);

}  // namespace julesz
