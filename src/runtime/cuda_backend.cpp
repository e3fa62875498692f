#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "julesz/gpu_memory.hpp"
#include "runtime/backend.hpp"
#include "runtime/cuda_check.hpp"

namespace julesz {
namespace {

// Large copies pass through pinned slots, so that the bus fills one while the threads empty another.
constexpr std::int64_t kSlotBytes = 4 << 20;
constexpr int kSlots = 3;
constexpr std::int64_t kLargestDirectCopy = 1 << 20;
constexpr std::int64_t kCopyGrain = 256 << 10;
constexpr std::int64_t kPageBytes = 4096;

std::string explain(cudaError_t status) {
  cudaGetLastError();
  if (status != cudaErrorInsufficientDriver) return cudaGetErrorString(status);
  int driver = 0;
  cudaDriverGetVersion(&driver);
  if (driver == 0) return "no NVIDIA driver is installed";
  return fmt::format("the NVIDIA driver is for CUDA {}, and this build needs {}", driver / 1000, CUDART_VERSION / 1000);
}

/// Also makes it the calling thread's device.
DeviceInfo describe_gpu(int index) {
  DeviceInfo info{.id = fmt::format("cuda:{}", index)};
  int count = 0;
  cudaError_t status = cudaGetDeviceCount(&count);
  if (status == cudaSuccess && index >= count) {
    info.problem = fmt::format("this machine has {} GPU{}", count, count == 1 ? "" : "s");
    return info;
  }
  cudaDeviceProp properties{};
  if (status == cudaSuccess) status = cudaGetDeviceProperties(&properties, index);
  if (status == cudaSuccess) {
    info.name = properties.name;
    info.processors = properties.multiProcessorCount;
    info.memory = static_cast<std::int64_t>(properties.totalGlobalMem);
    info.architecture = fmt::format("sm_{}{}", properties.major, properties.minor);
    status = cudaSetDevice(index);
  }
  if (status == cudaSuccess) status = probe_kernel_image();
  if (status != cudaSuccess) info.problem = explain(status);
  return info;
}

class EventMarker final : public Marker {
 public:
  explicit EventMarker(cudaStream_t stream) {
    cudaEvent_t event = nullptr;
    check_cuda(cudaEventCreate(&event), "creating an event");
    event_.reset(event);
    check_cuda(cudaEventRecord(event, stream), "recording an event");
  }

  void wait() const override { check_cuda(cudaEventSynchronize(event_.get()), "queued work"); }

  [[nodiscard]] Seconds since(const Marker& earlier) const override {
    wait();
    float milliseconds = 0;
    check_cuda(cudaEventElapsedTime(&milliseconds, static_cast<const EventMarker&>(earlier).event_.get(), event_.get()),
               "reading a timer");
    return Seconds(milliseconds / 1e3);
  }

 private:
  std::unique_ptr<CUevent_st, decltype(&cudaEventDestroy)> event_{nullptr, cudaEventDestroy};
};

class CudaBackend final : public Backend {
 public:
  CudaBackend(int index, DeviceInfo info, const Workers& workers)
      : index_(index), info_(std::move(info)), workers_(workers) {
    cudaStream_t stream = nullptr;
    check_cuda(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "creating a stream");
    stream_.reset(stream);
    void* pinned = nullptr;
    check_cuda(cudaMallocHost(&pinned, kSlots * kSlotBytes), "allocating pinned memory");
    pinned_.reset(pinned);
  }

  ~CudaBackend() override { cudaStreamSynchronize(stream_.get()); }

  [[nodiscard]] const DeviceInfo& info() const override { return info_; }
  [[nodiscard]] std::optional<Stream> stream() const override { return Stream{stream_.get(), info_.processors}; }
  void activate() override { check_cuda(cudaSetDevice(index_), "choosing the device"); }

  [[nodiscard]] std::int64_t available_memory() const override {
    std::size_t available = 0;
    std::size_t total = 0;
    check_cuda(cudaMemGetInfo(&available, &total), "reading the free memory");
    return static_cast<std::int64_t>(available);
  }

  void* allocate(std::int64_t bytes) override {
    void* block = nullptr;
    const cudaError_t status = cudaMalloc(&block, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check_cuda(status, "allocating memory");
    return block;
  }

  void release(void* block) noexcept override { release_on_gpu(block); }

  [[nodiscard]] bool on_gpu(const void* address) const override {
    if (address == nullptr) return false;
    cudaPointerAttributes place{};
    check_cuda(cudaPointerGetAttributes(&place, address), "locating an array");
    if (place.type == cudaMemoryTypeDevice && place.device != index_) {
      throw InvalidArgument(fmt::format("an array is on cuda:{}, and the job on {}", place.device, info_.id));
    }
    return place.type == cudaMemoryTypeDevice || place.type == cudaMemoryTypeManaged;
  }

  void zero(void* device, std::int64_t bytes) override {
    check_cuda(cudaMemsetAsync(device, 0, bytes, stream_.get()), "clearing memory");
  }

  void upload(void* device, const void* host, std::int64_t bytes) override {
    if (bytes <= kLargestDirectCopy || on_gpu(host)) {
      enqueue_copy(device, host, bytes, cudaMemcpyDefault);
      return;
    }
    for (std::int64_t at = 0; at < bytes; at += kSlotBytes) {
      const std::int64_t length = std::min(kSlotBytes, bytes - at);
      copy_on_host(await_slot(at), static_cast<const std::byte*>(host) + at, length);
      enqueue_copy(static_cast<std::byte*>(device) + at, slot(at), length, cudaMemcpyHostToDevice);
      slot_markers_[slot_index(at)] = mark();
    }
  }

  void download(void* host, const void* device, std::int64_t bytes) override {
    if (bytes <= kLargestDirectCopy || on_gpu(host)) {
      if (host != device) enqueue_copy(host, device, bytes, cudaMemcpyDefault);
      check_cuda(cudaStreamSynchronize(stream_.get()), "queued work");
      return;
    }
    const auto request = [&](std::int64_t at) {
      if (at >= bytes) return;
      enqueue_copy(slot(at), static_cast<const std::byte*>(device) + at, std::min(kSlotBytes, bytes - at),
                   cudaMemcpyDeviceToHost);
      slot_markers_[slot_index(at)] = mark();
    };
    for (int ahead = 0; ahead < kSlots; ++ahead) request(ahead * kSlotBytes);
    touch_pages(static_cast<std::byte*>(host), bytes);
    for (std::int64_t at = 0; at < bytes; at += kSlotBytes) {
      copy_on_host(static_cast<std::byte*>(host) + at, await_slot(at), std::min(kSlotBytes, bytes - at));
      request(at + kSlots * kSlotBytes);
    }
  }

  std::unique_ptr<Marker> mark() override { return std::make_unique<EventMarker>(stream_.get()); }

 private:
  static std::int64_t slot_index(std::int64_t at) { return at / kSlotBytes % kSlots; }
  std::byte* slot(std::int64_t at) { return static_cast<std::byte*>(pinned_.get()) + slot_index(at) * kSlotBytes; }

  std::byte* await_slot(std::int64_t at) {
    if (const auto& marker = slot_markers_[slot_index(at)]) marker->wait();
    return slot(at);
  }

  void enqueue_copy(void* to, const void* from, std::int64_t bytes, cudaMemcpyKind direction) {
    check_cuda(cudaMemcpyAsync(to, from, bytes, direction, stream_.get()), "copying");
  }

  void copy_on_host(std::byte* to, const std::byte* from, std::int64_t bytes) const {
    workers_.for_each_range(bytes, kCopyGrain, [&](std::int64_t begin, std::int64_t end) {
      std::memcpy(to + begin, from + begin, end - begin);
    });
  }

  /// Takes a fresh buffer's page faults on all threads, while the device is still busy.
  void touch_pages(std::byte* host, std::int64_t bytes) const {
    workers_.for_each_range(bytes, kSlotBytes / 2, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t at = begin; at < end; at += kPageBytes) host[at] = std::byte{0};
    });
  }

  int index_;
  DeviceInfo info_;
  const Workers& workers_;
  std::unique_ptr<CUstream_st, decltype(&cudaStreamDestroy)> stream_{nullptr, cudaStreamDestroy};
  std::unique_ptr<void, decltype(&cudaFreeHost)> pinned_{nullptr, cudaFreeHost};
  std::array<std::unique_ptr<Marker>, kSlots> slot_markers_;
};

}  // namespace

std::vector<DeviceInfo> describe_gpus() {
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  if (status != cudaSuccess) return {{.id = "cuda", .problem = explain(status)}};
  std::vector<DeviceInfo> gpus(count);
  for (int index = 0; index < count; ++index) gpus[index] = describe_gpu(index);
  return gpus;
}

std::unique_ptr<Backend> make_cuda_backend(int index, const Workers& workers) {
  DeviceInfo info = describe_gpu(index);
  if (!info.problem.empty()) throw DeviceError(fmt::format("cannot use {}: {}", info.id, info.problem));
  return std::make_unique<CudaBackend>(index, std::move(info), workers);
}

void release_on_gpu(void* block) noexcept { cudaFree(block); }

std::optional<int> current_gpu() {
  int index = 0;
  if (cudaGetDevice(&index) == cudaSuccess) return index;
  cudaGetLastError();
  return std::nullopt;
}

void set_current_gpu(int index) { check_cuda(cudaSetDevice(index), "choosing the device"); }

}  // namespace julesz
