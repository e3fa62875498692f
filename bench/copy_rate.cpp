#include "bench/copy_rate.hpp"

#include <algorithm>
#include <cstring>

#include "runtime/scheduler.hpp"
#ifdef JULESZ_WITH_CUDA
#include "runtime/cuda_check.hpp"
#endif

namespace julesz::bench {
namespace {

constexpr std::int64_t kCopyBytes = 512 << 20;

struct Copy {
  static constexpr const char* kName = "copy";
  std::byte* to;
  const std::byte* from;

  void run(const Workers& workers) const {
    workers.for_each_range(kCopyBytes, kCopyBytes / workers.count() + 1, [this](std::int64_t begin, std::int64_t end) {
      std::memcpy(to + begin, from + begin, end - begin);
    });
  }

#ifdef JULESZ_WITH_CUDA
  void run(Stream stream) const {
    check_cuda(cudaMemcpyAsync(to, from, kCopyBytes, cudaMemcpyDeviceToDevice, stream.handle), kName);
  }
#endif
};

}  // namespace

double measure_copy_rate(Context& context) {
  Scheduler& scheduler = context.scheduler();
  scheduler.begin_job("measuring the memory's speed", {.device = 2 * kCopyBytes});
  const auto from = scheduler.allocate_zeroed<std::byte>(kCopyBytes);
  const auto to = scheduler.allocate_zeroed<std::byte>(kCopyBytes);
  Seconds best = Seconds::max();
  for (int round = 0; round < 5; ++round) {
    const auto start = scheduler.mark();
    scheduler.enqueue(Copy{to.data(), from.data()});
    best = std::min(best, scheduler.mark()->since(*start));
  }
  return 2 * kCopyBytes / best.count();
}

}  // namespace julesz::bench
