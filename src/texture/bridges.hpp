#pragma once

#include <vector>

#include "texture/plane.hpp"

namespace julesz {

/// A first guess at the pixels without weight, in each of some channels. It is smooth, except that it runs straight
/// between known pixels that are alike, and so carries an edge across a hole.
std::vector<Plane> bridged(const std::vector<Plane>& channels, const Plane& weights);

}  // namespace julesz
