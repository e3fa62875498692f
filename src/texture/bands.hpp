#pragma once

#include "texture/atlas.hpp"
#include "texture/pyramid.hpp"

namespace julesz {

/// What a level has that `Upsample` does not make from the next coarser.
Layer band_of(const Workers& workers, const Atlas& atlas, const Pyramid& pyramid, int level);

}  // namespace julesz
