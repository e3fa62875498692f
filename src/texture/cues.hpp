// What a patch's colours hide on the coarse levels. It rides in a spare lane, where every comparison of patches sees
// it.
#pragma once

#include <vector>

#include "texture/atlas.hpp"
#include "texture/pyramid.hpp"

namespace julesz {

/// A plane for each level of a pyramid, or for none. The finer levels' may be empty.
using Cue = std::vector<Plane>;

/// How much the first lane varies inside each pixel. Without it, the blur of a half-made hole finds smooth patches
/// alone.
Cue measure_detail(const Workers& workers, const Pyramid& pyramid);

/// Nearness to a few long lines, such as veins or cracks, on the three deepest levels. It makes a loose end costly.
/// Empty if the first tile has no lines that stand out.
Cue measure_lines(const Atlas& atlas, const Pyramid& pyramid);

/// Puts a level's cue, less its mean, in a further lane, or else in place of the last.
void add_cue(Layer& layer, const Plane& cue);

}  // namespace julesz
