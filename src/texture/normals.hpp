#pragma once

#include "julesz/material.hpp"
#include "kernels/maps/operations.hpp"
#include "texture/mask.hpp"

namespace julesz {

struct NormalStyle {
  NormalCoding coding;      ///< With a unit of 0 if the map is not of normals.
  bool green_is_up = true;  ///< As in OpenGL. DirectX has it point down the picture.

  /// For a copy of the map in another format. Only floats can be signed.
  [[nodiscard]] NormalCoding coding_in(PixelFormat format) const;
};

/// Looks at the pixels that count. Throws InvalidArgument if a map said to be of normals has too few channels.
NormalStyle recognise_normals(const ImageView& map, const Mask& counted, MapKind kind);

}  // namespace julesz
