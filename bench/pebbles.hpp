#pragma once

#include "julesz/image.hpp"

namespace julesz::bench {

/// Shaded, speckled pebbles of many colours: the cells of a jittered grid.
Image draw_pebbles(Size size, int channels);

}  // namespace julesz::bench
