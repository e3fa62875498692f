#pragma once

#include <cstdint>

#include "kernels/common/launch.cuh"

namespace julesz {

/// Atomic. CUDA adds only unsigned 64-bit integers, which wrap to the same bits.
__device__ inline void add_to(std::int64_t& total, std::int64_t amount) {
  if (amount != 0) atomicAdd(reinterpret_cast<unsigned long long*>(&total), static_cast<unsigned long long>(amount));
}

}  // namespace julesz
