#pragma once

#include <deque>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "julesz/context.hpp"
#include "runtime/backend.hpp"
#include "runtime/buffer_pool.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// The most bytes that a job will hold.
struct MemoryPlan {
  std::int64_t device = 0;    ///< From `allocate` and `upload`.
  std::int64_t host = 0;      ///< Scratch on the host.
  std::int64_t mirrored = 0;  ///< From `mirror` and `share`: on the host, and on a GPU as well.
  std::int64_t shared = 0;    ///< From `share`, of arrays that the caller holds already: on a GPU only.

  bool operator==(const MemoryPlan&) const = default;
};

/// What a solver sees of its `Context`. It hands out buffers and runs operations, so that no solver asks which
/// device it has. Everything happens in the order of the calls; only `download` and markers wait.
class Scheduler {
 public:
  explicit Scheduler(const ContextOptions& options);

  [[nodiscard]] const DeviceInfo& device() const { return backend_->info(); }
  [[nodiscard]] const Workers& workers() const { return workers_; }

  /// Empty on the CPU.
  [[nodiscard]] std::optional<Stream> stream() const { return stream_; }

  /// Makes this the calling thread's device, as `begin_job` does.
  void activate() { backend_->activate(); }

  /// Whether a caller's array is in this GPU's memory, where the host cannot read it. `mirror`, `share`, `upload` and
  /// `download` take such an array in place of the host's.
  [[nodiscard]] bool on_gpu(const void* address) const { return backend_->on_gpu(address); }

  /// Comes first in every job. Throws OutOfMemory, naming `job` and the bytes, if the plan cannot fit.
  void begin_job(std::string_view job, const MemoryPlan& plan);

  /// Whether `begin_job` would accept the plan.
  [[nodiscard]] bool would_fit(const MemoryPlan& plan);
  [[nodiscard]] std::int64_t bytes_on_device(const MemoryPlan& plan) const;

  /// For a job whose needs depend on its data. Throws OutOfMemory unless the device can hold `bytes` more.
  void extend_job(std::string_view job, std::int64_t bytes);

  /// For what a job is faster with and can do without. If `more` takes at most half of the device's remaining room,
  /// adds it to the job's plan and returns true.
  bool try_to_hold(const MemoryPlan& more);

  /// Reports progress and takes cancellation. It also keeps the host from running far ahead of the device.
  void checkpoint(double share_done);

  /// An operation is a struct of arguments with a `kName`, a `run(const Workers&)` and a `run(Stream)`.
  template <class Operation>
  void enqueue(const Operation& operation) {
    std::unique_ptr<Marker> start = options_.profile ? mark() : nullptr;
    if (!stream_) {
      operation.run(workers_);
    } else if constexpr (kHasCuda) {
      operation.run(*stream_);
    }
    if (start) timings_.push_back({Operation::kName, std::move(start), mark()});
  }

  /// For a layout that differs by device: a question is a struct with an `answer(const Workers&)` and an
  /// `answer(Stream)`.
  template <class Question>
  [[nodiscard]] auto ask(const Question& question) const {
    if constexpr (kHasCuda) {
      if (stream_) return question.answer(*stream_);
    }
    return question.answer(workers_);
  }

  /// The contents are undefined.
  template <class T>
  Buffer<T> allocate(std::int64_t size) {
    return {pool_.acquire(size * static_cast<std::int64_t>(sizeof(T))), size};
  }

  /// Memory on the device that may outlive the scheduler.
  std::shared_ptr<void> allocate_lasting(std::int64_t bytes);

  template <class T>
  Buffer<T> allocate_zeroed(std::int64_t size) {
    Buffer<T> buffer = allocate<T>(size);
    zero(buffer, size);
    return buffer;
  }

  /// Clears the first `count` items.
  template <class T>
  void zero(const Buffer<T>& buffer, std::int64_t count) {
    if (count > 0) backend_->zero(buffer.data(), count * static_cast<std::int64_t>(sizeof(T)));
  }

  template <class T>
  Buffer<T> upload(std::span<const T> values) {
    Buffer<T> buffer = allocate<T>(std::ssize(values));
    upload(buffer, values);
    return buffer;
  }

  /// Fills the start of `buffer`.
  template <class T>
  void upload(const Buffer<T>& buffer, std::span<const T> values) {
    if (!values.empty()) backend_->upload(buffer.data(), values.data(), static_cast<std::int64_t>(values.size_bytes()));
  }

  template <class T>
  Buffer<T> upload(const std::vector<T>& values) {
    return upload(std::span(values));
  }

  /// A buffer to fill and then download to `host`. If the device can use `host` itself, nothing is copied.
  template <class T>
  Buffer<T> mirror(std::span<T> host) {
    if (!can_borrow(host.data())) return allocate<T>(std::ssize(host));
    return {BufferPool::Block(const_cast<std::remove_const_t<T>*>(host.data()), {}), std::ssize(host)};
  }

  /// A buffer to read `host` through. It may be `host` itself, which must outlive it.
  template <class T>
  Buffer<T> share(std::span<T> host) {
    Buffer<T> buffer = mirror(host);
    auto* device = const_cast<std::remove_const_t<T>*>(buffer.data());
    if (device != host.data() && !host.empty()) backend_->upload(device, host.data(), buffer.bytes());
    return buffer;
  }

  /// Fills `host` from the start of `buffer`.
  template <class T>
  void download(const Buffer<T>& buffer, std::span<T> host) {
    if (!host.empty()) backend_->download(host.data(), buffer.data(), static_cast<std::int64_t>(host.size_bytes()));
  }

  template <class T>
  std::vector<T> download(const T* from, std::int64_t count) {
    std::vector<T> values(count);
    if (count > 0) backend_->download(values.data(), from, count * static_cast<std::int64_t>(sizeof(T)));
    return values;
  }

  template <class T>
  std::vector<T> download(const Buffer<T>& buffer) {
    return download(buffer.data(), buffer.size());
  }

  /// To or from the device, and waits for the bytes.
  void copy(void* to, const void* from, std::int64_t bytes);

  std::unique_ptr<Marker> mark() { return backend_->mark(); }

  std::vector<OperationTime> take_profile();

 private:
  struct Timing {
    const char* name;
    std::unique_ptr<Marker> start;
    std::unique_ptr<Marker> end;
  };

  [[nodiscard]] bool can_borrow(const void* address) const;
  void require_on_device(std::string_view job, std::int64_t held, std::int64_t more) const;

  ContextOptions options_;
  Workers workers_;
  std::unique_ptr<Backend> backend_;
  std::optional<Stream> stream_;
  BufferPool pool_;
  MemoryPlan last_plan_;
  std::int64_t optional_bytes_ = 0;
  std::deque<std::unique_ptr<Marker>> checkpoints_;
  std::vector<Timing> timings_;
};

}  // namespace julesz
