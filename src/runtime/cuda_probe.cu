#include "runtime/cuda_check.hpp"

namespace julesz {
namespace {

__global__ void empty_kernel() {}

}  // namespace

cudaError_t probe_kernel_image() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, empty_kernel);
}

}  // namespace julesz
