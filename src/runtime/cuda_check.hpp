#pragma once

#include <cuda_runtime_api.h>

#include <string>

#include "julesz/errors.hpp"

namespace julesz {

/// Throws DeviceError, naming `action`, unless a CUDA call succeeded.
inline void check_cuda(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // Otherwise the next launch would be blamed for it too.
  throw DeviceError(std::string("CUDA failed in ") + action + ": " + cudaGetErrorString(status));
}

/// Whether this build holds code that the current GPU can run.
cudaError_t probe_kernel_image();

}  // namespace julesz
