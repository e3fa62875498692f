#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <memory>

namespace julesz {

/// The host's threads, and the instruction set that their loops use.
class Workers {
 public:
  using RangeBody = std::function<void(std::int64_t begin, std::int64_t end)>;

  /// At most `threads` of them, or all if 0. `cancel` may be null.
  Workers(int threads, std::int64_t instruction_set, const std::atomic<bool>* cancel);
  ~Workers();

  [[nodiscard]] int count() const { return count_; }
  [[nodiscard]] std::int64_t instruction_set() const { return instruction_set_; }

  /// Covers [0, size) with ranges of `grain` items, and returns when all are done.
  /// The ranges do not depend on the thread count. Throws Cancelled, or whatever `body` throws.
  void for_each_range(std::int64_t size, std::int64_t grain, const RangeBody& body) const;

  void throw_if_cancelled() const;

 private:
  struct Arena;

  int count_;
  std::int64_t instruction_set_;
  const std::atomic<bool>* cancel_;
  std::unique_ptr<Arena> arena_;
};

int hardware_threads();

}  // namespace julesz
