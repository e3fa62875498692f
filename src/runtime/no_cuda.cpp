// Takes the place of cuda_backend.cpp in a build without nvcc.
#include "julesz/errors.hpp"
#include "julesz/gpu_memory.hpp"
#include "runtime/backend.hpp"

namespace julesz {

constexpr const char* kReason = "julesz was built without CUDA";

std::vector<DeviceInfo> describe_gpus() { return {{.id = "cuda", .problem = kReason}}; }

std::unique_ptr<Backend> make_cuda_backend(int index, const Workers& /*workers*/) {
  throw DeviceError("cannot use cuda:" + std::to_string(index) + ": " + kReason);
}

void release_on_gpu(void* /*block*/) noexcept {}
std::optional<int> current_gpu() { return std::nullopt; }
void set_current_gpu(int /*index*/) {}

}  // namespace julesz
