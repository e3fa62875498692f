#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/stereo/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <algorithm>
#include <vector>

#include "kernels/common/dispatch.hpp"
#include "kernels/stereo/rule.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

HWY_FLATTEN void census_row(const StereoView& view, int y) {
  const float* luma = view.smooth + view.index(0, y);
  std::uint32_t* census = view.census + view.index(0, y);
  for (int x = 0, width = view.width, pitch = view.pitch(); x < width; ++x) census[x] = census_at(luma + x, pitch);
}

HWY_FLATTEN void cost_row(const BuildCostVolume& job, int y) {
  constexpr int kChunk = 16;
  const StereoPair pair = job.pair;
  const int width = pair.own.width;
  // The other row, in the order that labels meet it, so that whole vectors can be read.
  const int length = width + round_up(pair.labels, kChunk);
  const int first = pair.match_of(pair.direction > 0 ? 0 : width - 1, 0);
  std::vector<std::uint32_t> censuses(length);
  std::vector<std::uint32_t> colours(length);
  std::vector<int> unseen(length);
  for (int index = 0; index < length; ++index) {
    const int x = first + pair.direction * index;
    unseen[index] = x < 0 || x >= width ? -1 : 0;
    censuses[index] = pair.other.census[pair.other.index(clamped(x, 0, width - 1), y)];
    colours[index] = pair.other.colours[pair.other.index(clamped(x, 0, width - 1), y)];
  }
  std::vector<std::int32_t> costs(length);
  for (int x = 0; x < width; ++x) {
    const std::uint32_t census = pair.own.census[pair.own.index(x, y)];
    const std::uint32_t colour = pair.own.colours[pair.own.index(x, y)];
    const int start = pair.direction > 0 ? x : width - 1 - x;
    for (int index = start; index < start + length - width; ++index) {
      const int cost = matching_cost(census, colour, censuses[index], colours[index]);
      costs[index - start] = (cost & ~unseen[index]) | (kUnseenCost & unseen[index]);
    }
    std::copy_n(costs.begin(), pair.labels, job.unary + (std::int64_t{y} * width + x) * pair.labels);
    weigh_edges(job, x, y);
  }
}

HWY_FLATTEN void refine_row(const RefineDisparities& job, int y) {
  const StereoPair pair = job.pair;
  const int width = pair.own.width;
  const std::uint32_t* own = job.votes + pair.own.index(0, y);
  std::vector<int> steps(width);
  std::vector<int> weights(width);
  for (int dy = -Poll::kRadius; dy <= Poll::kRadius; ++dy) {
    for (int dx = -Poll::kRadius; dx <= Poll::kRadius; ++dx) {
      const std::uint32_t* neighbours = job.votes + pair.own.index(dx, y + dy);
      for (int x = 0; x < width; ++x) Poll::add(own[x], neighbours[x], steps[x], weights[x]);
    }
  }
  float* disparities = job.disparities + std::int64_t{y} * width;
  for (int x = 0; x < width; ++x) disparities[x] = Poll::result(pair, own[x], steps[x], weights[x]);
}

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(census_row);
HWY_EXPORT(cost_row);
HWY_EXPORT(refine_row);

namespace {

template <class Body>
void for_each_row(const Workers& workers, int rows, const Body& body) {
  workers.for_each_range(rows, 8, [&](std::int64_t begin, std::int64_t end) {
    for (auto y = static_cast<int>(begin); y < end; ++y) body(y);
  });
}

template <class Job, class Rule>
void for_each_with_margin(const Workers& workers, const StereoView& view, const Job& job, const Rule& rule) {
  constexpr int kMargin = StereoView::kMargin;
  for_each_row(workers, view.height + 2 * kMargin, [&](int row) {
    const Job unaliased = job;
    for (int x = -kMargin, end = view.width + kMargin; x < end; ++x) rule(unaliased, x, row - kMargin);
  });
}

}  // namespace

void LoadView::run(const Workers& workers) const {
  for_each_with_margin(workers, view, *this, [](const LoadView& job, int x, int y) { load_pixel(job, x, y); });
}

void TakeCensus::run(const Workers& workers) const {
  for_each_row(workers, view.height, [&](int y) { JULESZ_DISPATCH(census_row, workers)(view, y); });
}

void BuildCostVolume::run(const Workers& workers) const {
  for_each_row(workers, pair.own.height, [&](int y) { JULESZ_DISPATCH(cost_row, workers)(*this, y); });
}

void FillOcclusions::run(const Workers& workers) const {
  for_each_row(workers, pair.own.height, [&](int y) { fill_row(*this, y); });
}

void VoteOnFractions::run(const Workers& workers) const {
  for_each_with_margin(workers, pair.own, *this, [](const VoteOnFractions& job, int x, int y) { vote(job, x, y); });
}

void RefineDisparities::run(const Workers& workers) const {
  for_each_row(workers, pair.own.height, [&](int y) { JULESZ_DISPATCH(refine_row, workers)(*this, y); });
}

}  // namespace julesz
#endif
