// The GPU's index of centres: 16-bit floats, in stages that a block copies whole to shared memory.
#pragma once

#include <cuda_fp16.h>

#include "kernels/common/tensor_core.cuh"
#include "kernels/nearest/operations.hpp"

namespace julesz {

inline constexpr int kChunkTiles = 8;
inline constexpr int kChunkCentres = kChunkTiles * kTileColumns;
/// The most steps for which a warp keeps its points in registers.
inline constexpr int kMostHeldSteps = 8;
/// Centres are clamped to this. That never makes one seem further than it is.
inline constexpr float kLargestHalf = 60'000;
inline constexpr float kPaddingScore = -1e30F;

struct alignas(16) HalfScale {
  float scale;
  float centre_error;   ///< The furthest that rounding moved a centre.
  float centre_length;  ///< Of the longest, before it was clamped.
};

inline int most_shared_bytes() {
  int device = 0;
  int bytes = 0;
  check_cuda(cudaGetDevice(&device), FindNearest::kName);
  check_cuda(cudaDeviceGetAttribute(&bytes, cudaDevAttrMaxSharedMemoryPerBlockOptin, device), FindNearest::kName);
  return bytes;
}

/// A stage has a chunk's biases and then, for each step and tile of one slab of dimensions, a `uint4` for each lane.
struct Stages {
  int chunks;
  int slabs;
  int slab_steps;
  char* memory;

  Stages(int centres, int dimensions, const void* index)
      : chunks(ceil_div(centres, kChunkCentres)), memory(static_cast<char*>(const_cast<void*>(index))) {
    const int steps = ceil_div(dimensions, kStepTerms);
    slab_steps = steps == 1 ? 1 : steps <= kMostHeldSteps ? round_up(steps, 2) : 4;
    if (shared_bytes() > most_shared_bytes()) slab_steps = 4;
    slabs = ceil_div(steps, slab_steps);
  }

  static constexpr int kBiasWords = kChunkCentres / 4;
  /// In `uint4`s.
  __host__ __device__ static constexpr int words_for(int steps) { return kBiasWords + steps * kChunkTiles * kWarp; }

  /// A block holds two stages.
  int shared_bytes() const { return 2 * words_for(slab_steps) * int{sizeof(uint4)}; }

  __host__ __device__ int terms() const { return slabs * slab_steps * kStepTerms; }
  __host__ __device__ HalfScale* scale() const { return reinterpret_cast<HalfScale*>(memory); }
  __device__ float* origin() const { return reinterpret_cast<float*>(scale() + 1); }
  __device__ uint4* stage(std::int64_t index) const {
    return reinterpret_cast<uint4*>(origin() + terms()) + index * words_for(slab_steps);
  }

  std::int64_t bytes() const {
    return sizeof(HalfScale) + terms() * sizeof(float) + sizeof(uint4) * chunks * slabs * words_for(slab_steps);
  }
};

struct RoundedTerms {
  float squared_length = 0;
  float squared_error = 0;

  __device__ unsigned round(float first, float second) {
    const __half2 halves = __floats2half2_rn(first, second);
    const float2 back = __half22float2(halves);
    squared_length = fmaf(back.x, back.x, fmaf(back.y, back.y, squared_length));
    squared_error = fmaf(first - back.x, first - back.x, fmaf(second - back.y, second - back.y, squared_error));
    return reinterpret_cast<const unsigned&>(halves);
  }

  __device__ uint4 round(const float (&v)[kThreadTerms]) {
    return {round(v[0], v[1]), round(v[2], v[3]), round(v[4], v[5]), round(v[6], v[7])};
  }
};

template <class T>
__device__ T sum_over_quad(T value) {
  value += __shfl_xor_sync(kWholeWarp, value, 1);
  return value + __shfl_xor_sync(kWholeWarp, value, 2);
}

}  // namespace julesz
