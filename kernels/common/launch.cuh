#pragma once

#include <cuda_runtime.h>

#include "kernels/common/portable.hpp"
#include "runtime/cuda_check.hpp"
#include "runtime/stream.hpp"

namespace julesz {

inline constexpr int kWarp = 32;
inline constexpr unsigned kWholeWarp = 0xffffffffU;
inline constexpr int kBlockThreads = 256;
inline constexpr int kBlockWarps = kBlockThreads / kWarp;

struct LaunchShape {
  dim3 blocks;
  int threads = kBlockThreads;
  int shared_bytes = 0;
};

/// A thread for each item; see `thread_item`.
inline LaunchShape shape_for_items(std::int64_t items) {
  return {.blocks = dim3(static_cast<unsigned>(ceil_div<std::int64_t>(items, kBlockThreads)))};
}
__device__ inline std::int64_t thread_item() { return std::int64_t{blockIdx.x} * kBlockThreads + threadIdx.x; }

/// A thread for each place of a table; see `thread_row` and `thread_column`. Only a grid's x can exceed 65,535.
inline LaunchShape shape_for_table(int rows, int columns) {
  return {.blocks = dim3(rows, ceil_div(columns, kBlockThreads))};
}
__device__ inline int thread_row() { return blockIdx.x; }
__device__ inline int thread_column() { return blockIdx.y * kBlockThreads + threadIdx.x; }

/// Hides how a pointer to global memory was found, so that each index into it costs one multiply-add.
template <class T>
__device__ T* as_base(T* pointer) {
  asm("" : "+l"(pointer));
  __builtin_assume(__isGlobal(pointer));
  return pointer;
}

/// Enqueues `kernel(operation)` and does not wait. A failed launch throws DeviceError.
template <class Operation>
void launch(Stream stream, void (*kernel)(Operation), const LaunchShape& shape, const Operation& operation) {
  constexpr int kSharedBytesUnasked = 48 << 10;
  if (shape.shared_bytes > kSharedBytesUnasked) {
    check_cuda(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, shape.shared_bytes),
               Operation::kName);
  }
  kernel<<<shape.blocks, shape.threads, shape.shared_bytes, stream.handle>>>(operation);
  check_cuda(cudaGetLastError(), Operation::kName);
}

}  // namespace julesz
