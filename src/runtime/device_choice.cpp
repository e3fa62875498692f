#include "runtime/device_choice.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

int gpu_index(std::string_view name) {
  constexpr std::string_view kPrefix = "cuda:";
  if (name.starts_with(kPrefix)) {
    int index = -1;
    const char* const end = name.data() + name.size();
    if (std::from_chars(name.data() + kPrefix.size(), end, index).ptr == end && index >= 0) return index;
  }
  throw InvalidArgument(fmt::format("unknown device '{}'; use auto, cpu, cuda or cuda:N", name));
}

std::unique_ptr<Backend> open_first_usable_gpu(const Workers& workers) {
  try {
    return make_cuda_backend(0, workers);
  } catch (const DeviceError&) {
    // Surveying wakes every GPU, which takes a good part of a second each, so it comes second.
    const std::vector<DeviceInfo> gpus = describe_gpus();
    const auto usable = std::ranges::find_if(gpus, [](const DeviceInfo& gpu) { return gpu.problem.empty(); });
    if (usable == gpus.end()) throw;
    return make_cuda_backend(gpu_index(usable->id), workers);
  }
}

}  // namespace

std::vector<DeviceInfo> list_devices() {
  std::vector<DeviceInfo> devices = describe_gpus();
  devices.insert(devices.begin(), describe_cpu());
  return devices;
}

std::unique_ptr<Backend> open_device(std::string_view name, const Workers& workers) {
  if (name == "cpu") return make_cpu_backend();
  if (name == "cuda") return open_first_usable_gpu(workers);
  if (name != "auto") return make_cuda_backend(gpu_index(name), workers);
  try {
    return open_first_usable_gpu(workers);
  } catch (const DeviceError&) {
    return make_cpu_backend();
  }
}

}  // namespace julesz
