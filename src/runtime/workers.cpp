#include "runtime/workers.hpp"

#include <fmt/format.h>
#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

int usable_threads(int requested) {
  if (requested < 0) throw InvalidArgument(fmt::format("threads must be 0 (all) or more, not {}", requested));
  return requested == 0 ? hardware_threads() : std::min(requested, hardware_threads());
}

}  // namespace

struct Workers::Arena : tbb::task_arena {
  using tbb::task_arena::task_arena;
};

int hardware_threads() { return tbb::info::default_concurrency(); }

Workers::Workers(int threads, std::int64_t instruction_set, const std::atomic<bool>* cancel)
    : count_(usable_threads(threads)),
      instruction_set_(instruction_set),
      cancel_(cancel),
      arena_(std::make_unique<Arena>(count_)) {}

Workers::~Workers() = default;

void Workers::for_each_range(std::int64_t size, std::int64_t grain, const RangeBody& body) const {
  const auto run_range = [&](std::int64_t range) {
    throw_if_cancelled();
    body(range * grain, std::min(size, (range + 1) * grain));
  };
  const std::int64_t ranges = (size + grain - 1) / grain;
  if (ranges <= 1 || count_ == 1) {
    for (std::int64_t range = 0; range < ranges; ++range) run_range(range);
    return;
  }
  arena_->execute([&] { tbb::parallel_for(std::int64_t{0}, ranges, run_range); });
}

void Workers::throw_if_cancelled() const {
  if (cancel_ != nullptr && cancel_->load(std::memory_order_relaxed)) throw Cancelled();
}

}  // namespace julesz
