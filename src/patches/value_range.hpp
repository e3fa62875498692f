#pragma once

#include <span>
#include <vector>

#include "kernels/means/operations.hpp"
#include "patches/feed.hpp"

namespace julesz {

/// Where most values lie, judged from a few points in a way that outliers do not upset.
struct ValueRange {
  std::vector<float> origin;
  float reach = 0;     ///< Nearly every value is within this of the origin's.
  float smallest = 0;  ///< The usual magnitude of a value that is not zero, in the dimension where that is least.
};

/// How many points are enough to judge from.
int points_for_range(int dimensions);

/// `points` and `centres` hold whole rows; there may be no centres.
ValueRange judge_range(const Feed& feed, const Workers& workers, std::span<const float> points,
                       std::span<const float> centres);

/// A format in which `terms` of the feed's values can be summed without overflow, and to a float's precision.
FixedPoint choose_fixed_point(const Feed& feed, const ValueRange& range, std::int64_t terms);

}  // namespace julesz
