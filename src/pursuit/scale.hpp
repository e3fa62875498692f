#pragma once

#include "julesz/points.hpp"
#include "kernels/rows/rows.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {

/// Terms are rounded to whole grey levels, so floats are multiplied by this power of two, which gives them the contrast
/// of an 8-bit picture. Neither offsets nor outliers change it. `sample` is in a random order.
float scale_for(Scheduler& scheduler, const Rows& sample, const PatchShape& shape);

}  // namespace julesz
