// How many levels a pyramid has.
#pragma once

#include "texture/allowed_corners.hpp"
#include "texture/pyramid.hpp"

namespace julesz {

/// The level on which a patch holds a few of the first tile's features. Enlarging the exemplar raises it to match.
int level_of_features(const Atlas& atlas, const Pyramid& pyramid);

/// Whether the picture is a texture, and no scene: most of its contrast is within the pixels of its deepest level.
bool is_stationary(const Pyramid& pyramid);

/// The level on which the thickest part of a hole is about a patch across.
int level_of_hole(const Mask& known);

/// The allowed corners of each level, up to `coarsest` or until too few are left. The canvas must hold a patch too.
/// Throws InvalidArgument if the full size has none.
std::vector<AllowedCorners> allow_levels(const Workers& workers, const Atlas& atlas, const Mask& usable, int coarsest,
                                         Size canvas);

}  // namespace julesz
