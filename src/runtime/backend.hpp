#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "julesz/context.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// A point in a device's queue of work.
class Marker {
 public:
  virtual ~Marker() = default;
  /// Returns once the work before the marker is done.
  virtual void wait() const = 0;
  /// Device time from an earlier marker of the same backend. Waits.
  [[nodiscard]] virtual Seconds since(const Marker& earlier) const = 0;
};

/// What differs between devices, kernels aside. Work on a device happens in the order of the calls.
class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual const DeviceInfo& info() const = 0;
  /// Empty on the CPU, whose memory is the host's and whose operations run at once.
  [[nodiscard]] virtual std::optional<Stream> stream() const = 0;
  /// Makes this the calling thread's device.
  virtual void activate() = 0;

  [[nodiscard]] virtual std::int64_t available_memory() const = 0;
  /// Returns null if there is no room.
  virtual void* allocate(std::int64_t bytes) = 0;
  virtual void release(void* block) noexcept = 0;

  /// Whether `address` is in this GPU's memory. Throws InvalidArgument if it is in another's.
  [[nodiscard]] virtual bool on_gpu(const void* /*address*/) const { return false; }

  virtual void zero(void* device, std::int64_t bytes) = 0;
  /// `host` may be reused on return, unless it is `on_gpu`.
  virtual void upload(void* device, const void* host, std::int64_t bytes) = 0;
  /// Waits for the bytes. `host` may be `on_gpu`.
  virtual void download(void* host, const void* device, std::int64_t bytes) = 0;

  virtual std::unique_ptr<Marker> mark() = 0;
};

DeviceInfo describe_cpu();
std::unique_ptr<Backend> make_cpu_backend();

/// Every GPU, or one entry that says why there is none.
std::vector<DeviceInfo> describe_gpus();
/// Throws DeviceError if the GPU is missing or not usable.
std::unique_ptr<Backend> make_cuda_backend(int index, const Workers& workers);
/// Releases a GPU backend's block, even after the backend has gone.
void release_on_gpu(void* block) noexcept;

}  // namespace julesz
