#pragma once

#include <atomic>
#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "julesz/devices.hpp"

namespace julesz {

class Scheduler;

using Seconds = std::chrono::duration<double>;

struct ContextOptions {
  /// "cpu", "cuda", "cuda:N", or "auto": a usable GPU and otherwise the CPU. Only "auto" falls back.
  std::string device = "auto";
  /// The most host threads to use; 0 means all. Results never depend on it.
  int threads = 0;
  /// One of `list_instruction_sets()`, or "auto" for the best. Results never depend on it.
  std::string instruction_set = "auto";
  /// Jobs that need more bytes than this on the device are refused; 0 means whatever is free.
  std::int64_t memory_limit = 0;
  /// Told the share of the job that is done, on the calling thread. If it throws, the job stops.
  std::function<void(double)> progress = nullptr;
  /// While true, jobs stop with `Cancelled`. Any thread or a signal handler may set it.
  const std::atomic<bool>* cancel = nullptr;
  /// Times every operation for `Context::take_profile`, which slows a GPU job.
  bool profile = false;
};

struct OperationTime {
  std::string name;
  std::int64_t calls = 0;
  Seconds elapsed{};
};

/// Owns a device, its threads and its pooled memory. Reuse one across jobs, and give it one job at a time.
class Context {
 public:
  /// Throws InvalidArgument for a bad option, and DeviceError if a GPU that was asked for is not usable.
  explicit Context(const ContextOptions& options = {});
  ~Context();
  Context(Context&&) noexcept;
  Context& operator=(Context&&) noexcept;

  [[nodiscard]] const DeviceInfo& device() const;
  [[nodiscard]] int threads() const;

  /// Device time by operation since the last call, longest first. Empty unless `ContextOptions::profile` is set.
  std::vector<OperationTime> take_profile();

  /// For the solvers; its type is not public.
  Scheduler& scheduler() { return *scheduler_; }

 private:
  std::unique_ptr<Scheduler> scheduler_;
};

}  // namespace julesz
