// The CPU loops' way over a torus's edges: they copy the few pixels that wrap, and then read plain memory.
#pragma once

#include <cstring>

#include "kernels/canvas/canvas.hpp"

namespace julesz {

/// Copies `count` pixels of row `y`, from column `x` on. Both may lie outside the canvas.
template <int kLanes>
JULESZ_RULE void read_wrapped_row(const Canvas& canvas, int x, int y, int count, void* out) {
  y = wrapped(y, canvas.height);
  for (x = wrapped(x, canvas.width); count > 0; x = 0) {
    const int run = smaller(count, canvas.width - x);
    std::memcpy(out, canvas.at<kLanes>(x, y), run * sizeof(Texel<kLanes>));
    out = static_cast<Texel<kLanes>*>(out) + run;
    count -= run;
  }
}

/// Copies a square of pixels, row after row.
template <int kLanes, int kSide>
JULESZ_RULE void read_wrapped_square(const Canvas& canvas, Point corner, void* out) {
  const bool wraps = corner.x + kSide > canvas.width || corner.y + kSide > canvas.height;
  for (int row = 0; row < kSide; ++row) {
    if (wraps) {
      read_wrapped_row<kLanes>(canvas, corner.x, corner.y + row, kSide, out);
    } else {
      std::memcpy(out, canvas.at<kLanes>(corner.x, corner.y + row), kSide * sizeof(Texel<kLanes>));
    }
    out = static_cast<Texel<kLanes>*>(out) + kSide;
  }
}

}  // namespace julesz
