#include "runtime/buffer_pool.hpp"

#include <fmt/format.h>

#include "julesz/errors.hpp"
#include "runtime/host_memory.hpp"

namespace julesz {

void BufferPool::Return::operator()(void* block) const noexcept {
  if (pool == nullptr) return;
  try {
    pool->idle_.emplace(bytes, block);
  } catch (const std::bad_alloc&) {
    pool->backend_.release(block);
  }
}

BufferPool::Block BufferPool::acquire(std::int64_t bytes) {
  if (bytes == 0) return {};
  // Only exact sizes are reused: jobs repeat their sizes, and memory checkers then see every overrun.
  if (const auto node = idle_.extract(bytes)) return {node.mapped(), Return{this, bytes}};
  void* block = backend_.allocate(bytes);
  if (block == nullptr) {
    trim();
    block = backend_.allocate(bytes);
  }
  if (block == nullptr) {
    throw OutOfMemory(
        fmt::format("not enough memory: {} refused a further {}", backend_.info().id, describe_bytes(bytes)));
  }
  return {block, Return{this, bytes}};
}

void BufferPool::trim() noexcept {
  for (const auto& [bytes, block] : idle_) backend_.release(block);
  idle_.clear();
}

std::int64_t BufferPool::idle_bytes() const {
  std::int64_t total = 0;
  for (const auto& [bytes, block] : idle_) total += bytes;
  return total;
}

}  // namespace julesz
