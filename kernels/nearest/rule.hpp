#pragma once

#include <cfloat>

#include "kernels/common/portable.hpp"

namespace julesz {

/// Whether a squared distance exceeds `limit`, given some or all of its terms summed in floats, in any order.
JULESZ_RULE bool surely_beyond(float rough, int dimensions, double limit) {
  return smaller(rough, FLT_MAX) * (1 - (dimensions + 16) * 0x1p-23) - 1e-37 > limit;
}

}  // namespace julesz
