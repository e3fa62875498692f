// Sums along a row, in the order that `kSumParts` sets. A team of that many threads takes a row.
#pragma once

#include "kernels/common/launch.cuh"
#include "kernels/rows/rows.hpp"

namespace julesz {

__device__ inline int member_of_team() { return threadIdx.x % kSumParts; }

/// A team for each row. Spare teams repeat the last, because whole warps must take part in a sum.
inline LaunchShape shape_for_teams(int rows) { return shape_for_items(std::int64_t{rows} * kSumParts); }
__device__ inline int team_row(int rows) { return smaller(static_cast<int>(thread_item() / kSumParts), rows - 1); }

/// Every member gets the sum.
template <class Term>
__device__ auto ordered_sum(int terms, const Term& term) {
  decltype(term(0)) sum = 0;
#pragma unroll 4
  for (int i = member_of_team(); i < terms; i += kSumParts) sum += term(i);
  for (int distance = kSumParts / 2; distance > 0; distance /= 2) sum += __shfl_xor_sync(kWholeWarp, sum, distance);
  return sum;
}

/// The distance that decides every comparison.
template <class Value>
__device__ double squared_distance(const Value* point, const float* centre, int dimensions) {
  return ordered_sum(dimensions, [&](int i) {
    const double difference = static_cast<double>(point[i]) - centre[i];
    return difference * difference;
  });
}

}  // namespace julesz
