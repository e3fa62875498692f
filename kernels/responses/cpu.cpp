// Sampled patches lie anywhere, so here the vector lanes are filters and a patch's values are broadcast.
#include <algorithm>
#include <array>
#include <mutex>
#include <vector>

#include "kernels/canvas/wrapped_copy.hpp"
#include "kernels/common/dispatch.hpp"
#include "kernels/responses/rule.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/responses/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/pair_product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

/// Gives `sink.take(item, responses)` the responses of each patch in [begin, end) to `kFilters` filters.
template <int kLanes, int kFilters, class Sink>
void filter_patches(const Filtering& filtering, int first_filter, int begin, int end, Sink& sink) {
  constexpr int kTerms = kPatchPixels * kLanes / 2;
  constexpr int kBatch = 16;
  constexpr int kVectors = std::min(2, kFilters / kVectorWords);
  constexpr int kRows = std::min(8, kSumRegisters / kVectors);

  HWY_ALIGN Pair taps[kTerms * kFilters];
  int offsets[kTerms];
  for (int term = 0; term < kTerms; ++term) {
    offsets[term] = term * kFilters;
    for (int filter = 0; filter < kFilters; ++filter) {
      const std::int8_t* two = filtering.taps + 2 * (std::ptrdiff_t{first_filter + filter} * kTerms + term);
      taps[term * kFilters + filter] = pair_of(two[0], two[1]);
    }
  }

  HWY_ALIGN Pair patches[kBatch * kTerms] = {};
  HWY_ALIGN std::int32_t responses[kBatch * kFilters];
  for (int first = begin; first < end; first += kBatch) {
    const int count = std::min(kBatch, end - first);
    Point corners[kBatch];
    for (int i = 0; i < count; ++i) corners[i] = filtering.sample.corner(first + i);
    for (int i = 0; i < count; ++i) {
      read_wrapped_square<kLanes, kPatchSide>(filtering.canvas, corners[i], &patches[i * kTerms]);
    }
    for (int row = 0; row < count; row += kRows) {
      for (int filter = 0; filter < kFilters; filter += kVectors * kVectorWords) {
        ProductBlock<kRows, kVectors> block;
        block.clear();
        block.add(&patches[row * kTerms], &taps[filter], offsets, kTerms);
        block.store(&responses[row * kFilters + filter], kFilters);
      }
    }
    for (int i = 0; i < count; ++i) sink.take(first + i, &responses[i * kFilters]);
  }
}

template <int kFilters, class Sink>
void filter_any_patches(const Filtering& filtering, int first_filter, int begin, int end, Sink& sink) {
  with_lanes(filtering.canvas,
             [&](auto lanes) { filter_patches<lanes, kFilters>(filtering, first_filter, begin, end, sink); });
}

struct RangeSink {
  std::int32_t lowest[kFilterGroup] = {};
  std::int32_t highest[kFilterGroup] = {};

  HWY_INLINE void take(int /*item*/, const std::int32_t* HWY_RESTRICT responses) {
    for (int filter = 0; filter < kFilterGroup; ++filter) {
      lowest[filter] = smaller(lowest[filter], responses[filter]);
      highest[filter] = larger(highest[filter], responses[filter]);
    }
  }
};

void find_ranges(const FindResponseRanges& find, std::mutex& merging, int first_filter, int begin, int end) {
  RangeSink sink;
  filter_any_patches<kFilterGroup>(find.filtering, first_filter, begin, end, sink);
  const std::scoped_lock lock(merging);
  for (int filter = 0; filter < kFilterGroup; ++filter) {
    ResponseRange& range = find.ranges[first_filter + filter];
    range = {std::max(range.below, -sink.lowest[filter]), std::max(range.above, sink.highest[filter])};
  }
}

struct CountSink {
  int bins;
  float origins[kFilterGroup];
  float scales[kFilterGroup];
  std::uint16_t counts[kFilterGroup * kMaxResponseBins];  ///< A task has fewer than 2^16 patches.

  HWY_INLINE void take(int /*item*/, const std::int32_t* HWY_RESTRICT responses) {
    int places[kFilterGroup];
    for (int filter = 0; filter < kFilterGroup; ++filter) {
      const ResponseAxis axis{origins[filter], scales[filter]};
      places[filter] = filter * bins + bin_at(axis.position(responses[filter]), bins);
    }
#pragma GCC unroll 8
    for (const int place : places) ++counts[place];
  }
};

void count_responses(const CountResponses& count, std::mutex& merging, int first_filter, int begin, int end) {
  CountSink sink{.bins = count.bins};
  for (int filter = 0; filter < kFilterGroup; ++filter) {
    const auto axis = ResponseAxis::spanning(count.ranges[first_filter + filter]);
    sink.origins[filter] = axis.origin;
    sink.scales[filter] = axis.scale;
  }
  filter_any_patches<kFilterGroup>(count.filtering, first_filter, begin, end, sink);
  std::int32_t* totals = count.counts + std::ptrdiff_t{first_filter} * count.bins;
  const std::scoped_lock lock(merging);
  for (int place = 0; place < kFilterGroup * sink.bins; ++place) totals[place] += sink.counts[place];
}

template <int kFilters>
struct CodeSink {
  float scale;
  std::int8_t* codes;

  HWY_INLINE void take(int item, const std::int32_t* HWY_RESTRICT responses) const {
    std::int8_t code[kFilters];
    for (int filter = 0; filter < kFilters; ++filter) code[filter] = code_of(responses[filter], scale);
    std::copy_n(code, kFilters, codes + std::ptrdiff_t{item} * kFilters);
  }
};

void project_patches(const ProjectPatches& project, int begin, int end) {
  with_constant<16, 32>(project.filtering.filters, [&](auto filters) {
    CodeSink<filters> sink{project.scale, project.codes};
    filter_any_patches<filters>(project.filtering, 0, begin, end, sink);
  });
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {
namespace {

constexpr int kPatchesPerTask = 1024;

/// Runs `task` for each group of filters and each run of patches. Tasks merge integers, so their order is free.
template <class Operation, class Task>
void for_each_group(const Workers& workers, const Operation& operation, Task task) {
  const int patches = operation.filtering.sample.count;
  const int runs = ceil_div(patches, kPatchesPerTask);
  std::mutex merging;
  workers.for_each_range(operation.filtering.filters / kFilterGroup * runs, 1, [&](int index, int /*end*/) {
    const int begin = index % runs * kPatchesPerTask;
    task(operation, merging, index / runs * kFilterGroup, begin, std::min(patches, begin + kPatchesPerTask));
  });
}

}  // namespace

HWY_EXPORT(find_ranges);
HWY_EXPORT(count_responses);
HWY_EXPORT(project_patches);

void FindResponseRanges::run(const Workers& workers) const {
  for_each_group(workers, *this, JULESZ_DISPATCH(find_ranges, workers));
}

void CountResponses::run(const Workers& workers) const {
  for_each_group(workers, *this, JULESZ_DISPATCH(count_responses, workers));
}

void ProjectPatches::run(const Workers& workers) const {
  workers.for_each_range(filtering.sample.count, kPatchesPerTask,
                         std::bind_front(JULESZ_DISPATCH(project_patches, workers), *this));
}

}  // namespace julesz
#endif
