#pragma once

#include <span>

namespace julesz {

/// The entropy in bits of the posterior over the whole-pixel velocities within a quarter of the side, given a brick's
/// luma by frame, row and column. It is 0 for a moving texture, and largest where nothing can be followed.
double intrackability(std::span<const float> luma, int side, int frames);

}  // namespace julesz
