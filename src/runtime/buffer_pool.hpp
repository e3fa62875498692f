#pragma once

#include <cstdint>
#include <map>
#include <memory>

#include "runtime/backend.hpp"

namespace julesz {

/// Keeps released blocks for reuse. A device runs its work in order, so a block may be
/// released, and handed out again, while operations that use it are still queued.
class BufferPool {
 public:
  /// Returns a block to its pool; with no pool the memory was only borrowed.
  struct Return {
    BufferPool* pool;
    std::int64_t bytes;
    void operator()(void* block) const noexcept;
  };
  using Block = std::unique_ptr<void, Return>;

  explicit BufferPool(Backend& backend) : backend_(backend) {}
  ~BufferPool() { trim(); }
  BufferPool(const BufferPool&) = delete;
  BufferPool& operator=(const BufferPool&) = delete;

  /// Throws OutOfMemory.
  Block acquire(std::int64_t bytes);
  /// Gives the idle blocks back to the device.
  void trim() noexcept;
  [[nodiscard]] std::int64_t idle_bytes() const;

 private:
  Backend& backend_;
  std::multimap<std::int64_t, void*> idle_;
};

/// An array in device memory. It must not outlive its scheduler.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(BufferPool::Block block, std::int64_t size) : block_(std::move(block)), size_(size) {}

  [[nodiscard]] T* data() const { return static_cast<T*>(block_.get()); }
  [[nodiscard]] std::int64_t size() const { return size_; }
  [[nodiscard]] std::int64_t bytes() const { return size_ * static_cast<std::int64_t>(sizeof(T)); }

 private:
  BufferPool::Block block_;
  std::int64_t size_ = 0;
};

}  // namespace julesz
