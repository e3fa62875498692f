#include "runtime/scheduler.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <utility>

#include "julesz/errors.hpp"
#include "runtime/device_choice.hpp"
#include "runtime/host_memory.hpp"
#include "runtime/instruction_sets.hpp"

namespace julesz {
namespace {

// Enough queued steps to keep a GPU busy, and few enough that progress is true and Ctrl-C is prompt.
constexpr std::size_t kCheckpointsInFlight = 8;
// Asking the system for its free memory would cost a small job more than its work.
constexpr std::int64_t kAlwaysFits = 32 << 20;
// Kernels take every buffer to be aligned for it.
constexpr std::uintptr_t kWidestLoad = 16;

void require(std::string_view job, std::int64_t needed, std::int64_t available, std::string_view place) {
  if (needed <= available) return;
  throw OutOfMemory(fmt::format("not enough memory: {} needs {} on {}, and {} is available", job,
                                describe_bytes(needed), place, describe_bytes(available)));
}

}  // namespace

Scheduler::Scheduler(const ContextOptions& options)
    : options_(options),
      workers_(options.threads, find_instruction_set(options.instruction_set), options.cancel),
      backend_(open_device(options.device, workers_)),
      stream_(backend_->stream()),
      pool_(*backend_) {
  if (options.memory_limit < 0) throw InvalidArgument("the memory limit cannot be negative");
}

void Scheduler::begin_job(std::string_view job, const MemoryPlan& plan) {
  backend_->activate();
  checkpoints_.clear();
  // A different job would not find its sizes in the pool, which would only grow.
  if (plan != last_plan_) pool_.trim();
  last_plan_ = plan;
  optional_bytes_ = 0;

  require_on_device(job, 0, bytes_on_device(plan));
  const std::int64_t on_host = plan.host + plan.mirrored;
  if (stream_ && on_host > kAlwaysFits) require(job, on_host, available_host_memory(), "the host");
}

bool Scheduler::would_fit(const MemoryPlan& plan) {
  backend_->activate();
  try {
    require_on_device("", 0, bytes_on_device(plan));
  } catch (const OutOfMemory&) {
    return false;
  }
  return true;
}

void Scheduler::extend_job(std::string_view job, std::int64_t bytes) {
  require_on_device(job, bytes_on_device(last_plan_) + optional_bytes_, bytes);
}

bool Scheduler::try_to_hold(const MemoryPlan& more) {
  const std::int64_t bytes = bytes_on_device(more);
  if (bytes == 0) return true;
  const std::int64_t planned = bytes_on_device(last_plan_);
  if (options_.memory_limit > 0 && 2 * bytes > options_.memory_limit - planned - optional_bytes_) return false;
  if (bytes > kAlwaysFits && 2 * bytes > backend_->available_memory() + pool_.idle_bytes() - planned) return false;
  optional_bytes_ += bytes;
  return true;
}

std::shared_ptr<void> Scheduler::allocate_lasting(std::int64_t bytes) {
  return {pool_.acquire(bytes).release(), stream_ ? release_on_gpu : std::free};
}

void Scheduler::copy(void* to, const void* from, std::int64_t bytes) {
  if (bytes == 0) return;
  if (!on_gpu(to)) return backend_->download(to, from, bytes);
  backend_->upload(to, from, bytes);
  mark()->wait();
}

bool Scheduler::can_borrow(const void* address) const {
  return !stream_ || (std::bit_cast<std::uintptr_t>(address) % kWidestLoad == 0 && on_gpu(address));
}

std::int64_t Scheduler::bytes_on_device(const MemoryPlan& plan) const {
  return plan.device + plan.mirrored + (stream_ ? plan.shared : plan.host);
}

void Scheduler::require_on_device(std::string_view job, std::int64_t held, std::int64_t more) const {
  if (options_.memory_limit > 0) require(job, held + more, options_.memory_limit, device().id);
  if (more - pool_.idle_bytes() > kAlwaysFits) {
    require(job, held + more, held + backend_->available_memory() + pool_.idle_bytes(), device().id);
  }
}

void Scheduler::checkpoint(double share_done) {
  workers_.throw_if_cancelled();
  checkpoints_.push_back(mark());
  if (checkpoints_.size() > kCheckpointsInFlight) {
    checkpoints_.front()->wait();
    checkpoints_.pop_front();
  }
  if (options_.progress) options_.progress(share_done);
}

std::vector<OperationTime> Scheduler::take_profile() {
  std::vector<OperationTime> profile;
  for (const Timing& timing : std::exchange(timings_, {})) {
    auto entry = std::ranges::find(profile, timing.name, &OperationTime::name);
    if (entry == profile.end()) entry = profile.insert(entry, {.name = timing.name});
    entry->calls += 1;
    entry->elapsed += timing.end->since(*timing.start);
  }
  std::ranges::sort(profile, std::greater{}, &OperationTime::elapsed);
  return profile;
}

}  // namespace julesz
