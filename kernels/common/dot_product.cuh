#pragma once

#include <cstdint>

#include "kernels/common/launch.cuh"
#include "kernels/common/pair.hpp"

namespace julesz {

/// A warp for each item; see `warp_item`.
inline LaunchShape shape_for_warps(std::int64_t items) { return shape_for_items(items * kWarp); }
__device__ inline int warp_item() { return blockIdx.x * kBlockWarps + threadIdx.x / kWarp; }
__device__ inline int lane_in_warp() { return threadIdx.x % kWarp; }

/// Every lane gets the sum.
template <class T>
__device__ T sum_over_warp(T value) {
  for (int distance = kWarp / 2; distance > 0; distance /= 2) value += __shfl_xor_sync(kWholeWarp, value, distance);
  return value;
}

#if __CUDA_ARCH__ >= 800
__device__ inline int sum_over_warp(int value) { return __reduce_add_sync(kWholeWarp, value); }
#endif

/// A warp's exact dot product of 16-bit values. `terms` is a multiple of 32.
struct WarpDotProduct {
  int terms;

  __device__ int operator()(const std::int16_t* a, const std::int16_t* b) const {
    const auto of_pairs = [](Pair x, Pair y) { return first_of(x) * first_of(y) + second_of(x) * second_of(y); };
    int sum = 0;
    for (int part = lane_in_warp(); part < terms / 8; part += kWarp) {
      const int4 x = __ldg(reinterpret_cast<const int4*>(a) + part);
      const int4 y = __ldg(reinterpret_cast<const int4*>(b) + part);
      sum += of_pairs(x.x, y.x) + of_pairs(x.y, y.y) + of_pairs(x.z, y.z) + of_pairs(x.w, y.w);
    }
    return sum_over_warp(sum);
  }
};

}  // namespace julesz
