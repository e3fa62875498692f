// The CPU's loops that turn a move into a network. They are written for the compiler to vectorise.
#if defined(JULESZ_CUT_BUILD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_CUT_BUILD_INL
#undef JULESZ_CUT_BUILD_INL
#else
#define JULESZ_CUT_BUILD_INL
#endif

#include <hwy/highway.h>

#include <algorithm>

#include "kernels/cut/rule.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

/// A run is as many sites as a word has bits.
inline constexpr int kRunSites = 64;

template <class Lanes>
HWY_INLINE std::uint64_t bits_of(Lanes lanes, hn::Mask<Lanes> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(lanes, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

/// A bit for each site of a run that has a real choice. In a swap most have none.
HWY_INLINE std::uint64_t movers(const Move& move, const std::int32_t* labels, int count) {
  const hn::ScalableTag<std::int32_t> lanes;
  const auto step = static_cast<int>(hn::Lanes(lanes));
  std::uint64_t bits = 0;
  int index = 0;
  for (; index + step <= count; index += step) {
    const auto held = hn::LoadU(lanes, labels + index);
    const auto second = held == hn::Set(lanes, move.second);
    bits |=
        bits_of(lanes, move.kind == Move::kSwap ? hn::Or(second, held == hn::Set(lanes, move.first)) : hn::Not(second))
        << index;
  }
  for (; index < count; ++index) bits |= std::uint64_t{move.low(labels[index]) != move.high(labels[index])} << index;
  return bits;
}

template <class Cost, class Flow>
HWY_INLINE void set_unary_excess(const BuildNetwork<Cost, Flow>& job, int begin, int end) {
  const FlowUnits units = job.units;
  const Move move = job.move;
  Flow* HWY_RESTRICT excess = job.network.excess();
  if (move.kind == Move::kWhole) {
    const Cost* unary = job.costs.unary;
    for (std::int64_t site = begin; site < end; ++site) {
      excess[site] = unary_excess<Flow>(units, unary[2 * site], unary[2 * site + 1]);
    }
    return;
  }
  for (int run = begin; run < end; run += kRunSites) {
    const int count = std::min(kRunSites, end - run);
    const std::int32_t* labels = job.labels + run;
    std::uint64_t moving = movers(move, labels, count);
    if (moving == 0) {
      std::fill_n(excess + run, count, 0);
      continue;
    }
    Cost low[kRunSites] = {};
    Cost high[kRunSites] = {};
    for (; moving != 0; moving &= moving - 1) {
      const int index = std::countr_zero(moving);
      low[index] = job.costs.unary_at(run + index)[move.low(labels[index])];
      high[index] = job.costs.unary_at(run + index)[move.high(labels[index])];
    }
    for (int index = 0; index < count; ++index)
      excess[run + index] = unary_excess<Flow>(units, low[index], high[index]);
  }
}

/// Adds `count` edges along a row, from site `first` on.
template <class Cost, class Flow>
HWY_INLINE void add_edge_run(const BuildNetwork<Cost, Flow>& job, int direction, int first, int count,
                             const Cost* weights) {
  const FlowUnits units = job.units;
  const Move move = job.move;
  const int second = first + job.network.offset(2 * direction);
  Flow* HWY_RESTRICT forward = job.network.residual(2 * direction) + first;
  Flow* HWY_RESTRICT backward = job.network.residual(2 * direction + 1) + second;
  Flow first_excess[kRunSites];
  Flow second_excess[kRunSites];
  const auto set_edge = [&](int index, const PairChoices<Cost>& pairs) HWY_ATTR {
    const EdgeFlows<Flow> edge = edge_flows<Flow>(units, weights[index], pairs);
    forward[index] = edge.forward;
    backward[index] = edge.backward;
    first_excess[index] = edge.first_excess;
    second_excess[index] = edge.second_excess;
  };
  if (move.kind == Move::kWhole) {
    const PairChoices<Cost> pairs = pair_choices(job.costs, move, 0, 0);
    for (int index = 0; index < count; ++index) set_edge(index, pairs);
  } else {
    const std::int32_t* firsts = job.labels + first;
    const std::int32_t* seconds = job.labels + second;
    std::uint64_t moving = movers(move, firsts, count) | movers(move, seconds, count);
    if (moving == 0) return;
    Cost looked_up[4][kRunSites] = {};
    // Each kind gets a loop of its own, in which the choices are simpler.
    const auto look_up = [&](Move::Kind kind) HWY_ATTR {
      for (; moving != 0; moving &= moving - 1) {
        const int index = std::countr_zero(moving);
        const auto pairs = pair_choices(job.costs, {kind, move.first, move.second}, firsts[index], seconds[index]);
        looked_up[0][index] = pairs.neither;
        looked_up[1][index] = pairs.first;
        looked_up[2][index] = pairs.second;
        looked_up[3][index] = pairs.both;
      }
    };
    move.kind == Move::kSwap ? look_up(Move::kSwap) : look_up(Move::kExpansion);
    for (int index = 0; index < count; ++index) {
      set_edge(index, {looked_up[0][index], looked_up[1][index], looked_up[2][index], looked_up[3][index]});
    }
  }
  Flow* excess = job.network.excess();
  for (int index = 0; index < count; ++index) excess[first + index] += first_excess[index];
  for (int index = 0; index < count; ++index) excess[second + index] += second_excess[index];
}

/// Starts the sites of rows `top` to `bottom` and adds the edges among them. With `seam`, it adds only the edges
/// between those rows, which other calls have started.
template <class Cost, class Flow>
HWY_INLINE void build_rows(const BuildNetwork<Cost, Flow>& job, int top, int bottom, bool seam) {
  const int width = job.costs.width;
  if (!seam) {
    set_unary_excess(job, top * width, bottom * width);
    for (int arc = 0; arc < job.network.arcs; ++arc) {
      std::fill_n(job.network.residual(arc) + top * width, (bottom - top) * width, 0);
    }
  }
  Cost ones[kRunSites];
  std::ranges::fill(ones, 1);
  for (int direction = seam ? kDown : kRight; direction < job.network.arcs / 2; ++direction) {
    const Cost* weights = job.costs.weights[direction];
    if (weights == nullptr && direction > kDown) continue;
    const int edges = width - std::abs(step_x(direction));
    for (int y = top; y < bottom - step_y(direction); ++y) {
      for (int x = 0; x < edges; x += kRunSites) {
        add_edge_run(job, direction, y * width + x + (direction == kDownLeft ? 1 : 0), std::min(kRunSites, edges - x),
                     weights == nullptr ? ones : weights + y * edges + x);
      }
    }
  }
}

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
