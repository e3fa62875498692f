#pragma once

#include <array>

#include "julesz/image.hpp"

namespace julesz {

/// Of red, green and blue.
using Gains = std::array<float, 3>;

/// What puts each of two pictures of one scene on a scale of 255, with alike colours.
std::array<Gains, 2> match_exposures(const ImageView& left, const ImageView& right, bool as_grey);

}  // namespace julesz
