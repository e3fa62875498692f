#include <cstdlib>
#include <cstring>
#include <fstream>

#include "runtime/backend.hpp"
#include "runtime/host_memory.hpp"

namespace julesz {
namespace {

std::string processor_name() {
  std::ifstream file("/proc/cpuinfo");
  for (std::string line; std::getline(file, line);) {
    const std::size_t colon = line.find(": ");
    if (line.starts_with("model name") && colon != std::string::npos) return line.substr(colon + 2);
  }
  return "CPU";
}

class ClockMarker final : public Marker {
 public:
  void wait() const override {}
  [[nodiscard]] Seconds since(const Marker& earlier) const override {
    return time_ - static_cast<const ClockMarker&>(earlier).time_;
  }

 private:
  std::chrono::steady_clock::time_point time_ = std::chrono::steady_clock::now();
};

class CpuBackend final : public Backend {
 public:
  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::optional<Stream> stream() const override { return std::nullopt; }
  void activate() override {}

  [[nodiscard]] std::int64_t available_memory() const override { return available_host_memory(); }
  void* allocate(std::int64_t bytes) override { return allocate_host(bytes); }
  void release(void* block) noexcept override { std::free(block); }

  void zero(void* device, std::int64_t bytes) override { std::memset(device, 0, bytes); }
  void upload(void* device, const void* host, std::int64_t bytes) override { std::memcpy(device, host, bytes); }
  void download(void* host, const void* device, std::int64_t bytes) override {
    if (host != device) std::memcpy(host, device, bytes);
  }

  std::unique_ptr<Marker> mark() override { return std::make_unique<ClockMarker>(); }

 private:
  DeviceInfo info_ = describe_cpu();
};

}  // namespace

DeviceInfo describe_cpu() {
  return {.id = "cpu",
          .name = processor_name(),
          .processors = hardware_threads(),
          .memory = installed_host_memory(),
          .architecture = list_instruction_sets().front()};
}

std::unique_ptr<Backend> make_cpu_backend() { return std::make_unique<CpuBackend>(); }

}  // namespace julesz
