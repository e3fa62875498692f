#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/messages/cpu.cpp"
#include <hwy/foreach_target.h>

#include <atomic>
#include <thread>
#include <vector>

#include "kernels/common/dispatch.hpp"
#include "kernels/messages/cell_update-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

/// Bands are taken in order, and each follows the one before at a distance.
template <class Value, bool kSoft>
void sweep(const PassMessages<Value>& job, const Workers& workers) {
  constexpr int kStepsBetweenNews = 4;
  struct alignas(64) Progress {
    std::atomic<int> steps = 0;
  };
  const SiteLayout& layout = job.grid.layout;
  const auto in_order = [&](int turn, int turns) { return job.pass == Pass::kForward ? turn : turns - 1 - turn; };
  std::vector<Progress> progress(layout.bands());
  std::atomic<int> taken = 0;
  workers.for_each_range(layout.bands(), 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
    CellUpdate<Value, kSoft> update(job);
    const int turn = taken++;
    for (int step = 0; step < layout.steps();) {
      const int end = std::min(step + kStepsBetweenNews, layout.steps());
      const int needed = std::min(end + layout.lanes, layout.steps());
      while (turn > 0 && progress[turn - 1].steps.load(std::memory_order_acquire) < needed) std::this_thread::yield();
      for (; step < end; ++step) {
        for (int row = 0; row < layout.lane_rows; ++row) {
          update(in_order(turn, layout.bands()), in_order(step, layout.steps()), in_order(row, layout.lane_rows));
        }
      }
      progress[turn].steps.store(end, std::memory_order_release);
    }
  });
}

/// Lanes have an odd number of rows, so all sites of a cell have one colour.
template <class Value, bool kSoft>
void update_colour(const PassMessages<Value>& job, const Workers& workers) {
  constexpr int kStepsPerTask = 64;
  const SiteLayout& layout = job.grid.layout;
  workers.for_each_range(
      std::int64_t{layout.bands()} * layout.steps(), kStepsPerTask, [&](std::int64_t begin, std::int64_t end) {
        CellUpdate<Value, kSoft> update(job);
        for (std::int64_t task = begin; task < end; ++task) {
          const auto step = static_cast<int>(task % layout.steps());
          for (int row = (step + (job.pass == Pass::kOdd ? 1 : 0)) % 2; row < layout.lane_rows; row += 2) {
            update(static_cast<int>(task / layout.steps()), step, row);
          }
        }
      });
}

template <bool kSoft, class Value>
void pass(const PassMessages<Value>& job, const Workers& workers) {
  job.is_sweep() ? sweep<Value, kSoft>(job, workers) : update_colour<Value, kSoft>(job, workers);
}

void pass_integers(const PassMessages<std::int16_t>& job, const Workers& workers) { pass<false>(job, workers); }

void pass_floats(const PassMessages<float>& job, const Workers& workers) {
  job.rule == MessageRule::kSumProduct ? pass<true>(job, workers) : pass<false>(job, workers);
}

int vector_bytes() { return Lanes<std::uint8_t>::kCount; }

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(pass_integers);
HWY_EXPORT(pass_floats);
HWY_EXPORT(vector_bytes);

SiteLayout WhichLayout::answer(const Workers& workers) const {
  // More rows would push a step's messages out of the cache before the next step reads them.
  constexpr int kMostLaneRows = 16;
  const int lanes = JULESZ_DISPATCH(vector_bytes, workers)() / value_bytes;
  const int rows = ceil_div(height, lanes);
  const int lane_rows = ceil_div(rows, round_up(ceil_div(rows, kMostLaneRows), workers.count()));
  return {width, height, lanes, checkerboard ? lane_rows | 1 : lane_rows, labels};
}

template <class Value>
void PassMessages<Value>::run(const Workers& workers) const {
  if constexpr (std::is_integral_v<Value>) {
    JULESZ_DISPATCH(pass_integers, workers)(*this, workers);
  } else {
    JULESZ_DISPATCH(pass_floats, workers)(*this, workers);
  }
}

template void PassMessages<std::int16_t>::run(const Workers&) const;
template void PassMessages<float>::run(const Workers&) const;

}  // namespace julesz
#endif
