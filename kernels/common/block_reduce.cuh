#pragma once

#include <cstring>

#include "kernels/common/launch.cuh"

namespace julesz {

/// Combines a value from each thread of a block, in a fixed order. Only thread 0 gets the result.
template <class T, class Combine>
__device__ T reduce_over_block(T value, const Combine& combine) {
  constexpr int kWords = sizeof(T) / sizeof(unsigned);
  static_assert(sizeof(T) == kWords * sizeof(unsigned));
  __shared__ unsigned of_warps[kWarp][kWords];
  unsigned words[kWords];
  const auto combine_words = [&] {
    T other;
    std::memcpy(&other, words, sizeof(T));
    value = combine(value, other);
  };
  for (int distance = kWarp / 2; distance > 0; distance /= 2) {
    std::memcpy(words, &value, sizeof(T));
    for (unsigned& word : words) word = __shfl_down_sync(kWholeWarp, word, distance);
    combine_words();
  }
  if (threadIdx.x % kWarp == 0) std::memcpy(of_warps[threadIdx.x / kWarp], &value, sizeof(T));
  __syncthreads();
  for (unsigned warp = 1; threadIdx.x == 0 && warp < blockDim.x / kWarp; ++warp) {
    std::memcpy(words, of_warps[warp], sizeof(T));
    combine_words();
  }
  __syncthreads();
  return value;
}

template <class T>
__device__ T sum_over_block(T value) {
  return reduce_over_block(value, [](T a, T b) { return a + b; });
}

}  // namespace julesz
