#pragma once

#include "texture/mask.hpp"

namespace julesz {

/// A copy whose colours have the same mean everywhere, over about a third of its shorter side.
Image evenly_lit(const Workers& workers, const ImageView& picture, const Mask& counted);

}  // namespace julesz
