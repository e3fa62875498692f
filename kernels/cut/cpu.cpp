#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/cut/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/dispatch.hpp"
#include "kernels/cut/build-inl.hpp"
#include "kernels/cut/forests.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

constexpr int kChunkSites = 256;

/// Carries excess of either sign down each column and then along the last row, as far as the arcs allow. That solves
/// a chain outright, and elsewhere it merges many small excesses, each of which would need a path of its own.
template <class Flow>
HWY_INLINE void sweep_excess(const FlowNetwork<Flow>& network, SiteStrip strip) {
  Flow* HWY_RESTRICT excess = network.excess();
  const auto carry = [&](Direction direction, int begin, int end) HWY_ATTR {
    const int offset = network.offset(2 * direction);
    Flow* HWY_RESTRICT forward = network.residual(2 * direction);
    Flow* HWY_RESTRICT backward = network.residual(2 * direction + 1);
    for (int site = begin; site < end; ++site) {
      const Flow amount = clamped<Flow>(excess[site], -backward[site + offset], forward[site]);
      forward[site] -= amount;
      backward[site + offset] += amount;
      excess[site] -= amount;
      excess[site + offset] += amount;
    }
  };
  carry(kDown, strip.begin, strip.end - network.width);
  carry(kRight, strip.end - network.width, strip.end - 1);
}

template <class Flow>
HWY_INLINE void plant_roots(const FlowNetwork<Flow>& network, SiteStrip chunk, SiteStrip strip, Frontiers& frontiers) {
  const Flow* excess = network.excess();
  std::int32_t* HWY_RESTRICT levels = network.levels;
  int any = 0;
  for (int site = chunk.begin; site < chunk.end; ++site) {
    levels[site] = static_cast<int>(excess[site] > 0) - static_cast<int>(excess[site] < 0);
    any |= levels[site];
  }
  if (any == 0) return;
  // For each root, the most that it could exchange with a site of another kind.
  Flow openings[kChunkSites] = {};
  for (int arc = 0; arc < network.arcs; ++arc) {
    const int offset = network.offset(arc);
    const int begin = std::max(chunk.begin, strip.begin - offset);
    const int end = std::min(chunk.end, strip.end - offset);
    const Flow* outward = network.residual(arc);
    const Flow* inward = network.residual(opposite(arc));
    for (int site = begin; site < end; ++site) {
      const Flow own = excess[site];
      const Flow other = excess[site + offset];
      openings[site - chunk.begin] |= (outward[site] & -static_cast<Flow>((own > 0) & (other <= 0))) |
                                      (inward[site + offset] & -static_cast<Flow>((own < 0) & (other >= 0)));
    }
  }
  const hn::ScalableTag<Flow> lanes;
  for (int index = 0; index < chunk.end - chunk.begin; index += hn::Lanes(lanes)) {
    std::uint64_t open = bits_of(lanes, hn::LoadU(lanes, openings + index) > hn::Zero(lanes));
    for (; open != 0; open &= open - 1) {
      const int site = chunk.begin + index + std::countr_zero(open);
      frontiers[excess[site] > 0 ? 0 : 1].push_back(site);
    }
  }
}

template <class Flow>
HWY_INLINE Frontiers prepare_strip(const FlowNetwork<Flow>& network, SiteStrip strip) {
  sweep_excess(network, strip);
  Frontiers frontiers;
  for (int site = strip.begin; site < strip.end; site += kChunkSites) {
    plant_roots(network, {site, std::min(site + kChunkSites, strip.end)}, strip, frontiers);
  }
  return frontiers;
}

// Highway 1.0 exports no templates.
HWY_FLATTEN void build_narrow(const BuildNetwork<std::int32_t, std::int32_t>& job, int top, int bottom, bool seam) {
  build_rows(job, top, bottom, seam);
}
HWY_FLATTEN void build_wide(const BuildNetwork<std::int32_t, std::int64_t>& job, int top, int bottom, bool seam) {
  build_rows(job, top, bottom, seam);
}
HWY_FLATTEN void build_scaled(const BuildNetwork<float, std::int64_t>& job, int top, int bottom, bool seam) {
  build_rows(job, top, bottom, seam);
}
Frontiers prepare_narrow(const FlowNetwork<std::int32_t>& network, SiteStrip strip) {
  return prepare_strip(network, strip);
}
Frontiers prepare_wide(const FlowNetwork<std::int64_t>& network, SiteStrip strip) {
  return prepare_strip(network, strip);
}

HWY_FLATTEN void apply_to_sites(const ApplyCut& job, int begin, int end) {
  const Move move = job.move;
  std::int32_t* labels = job.labels;
  const std::int32_t* levels = job.levels;
  if (move.kind == Move::kWhole) {
    for (int site = begin; site < end; ++site) labels[site] = static_cast<int>(levels[site] > 0);
    return;
  }
  for (int run = begin; run < end; run += kRunSites) {
    const int run_end = std::min(run + kRunSites, end);
    int changes = 0;
    for (int site = run; site < run_end; ++site)
      changes |= chosen_label(move, labels[site], levels[site]) ^ labels[site];
    for (int site = run; changes != 0 && site < run_end; ++site) apply_choice(job, site);
  }
}

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {
namespace {

constexpr int kSitesPerTask = 1 << 14;

/// A strip should fit in a core's cache, but thin ones leave most of the flow to the last, serial pass.
int rows_per_strip(int width, int height, int threads) {
  constexpr int kSitesInCache = 1 << 17;
  constexpr int kLeastRows = 32;
  const int strips = std::max(threads, width * height / kSitesInCache);
  return std::max({ceil_div(height, strips), kLeastRows, kSitesPerTask / width});
}

}  // namespace

HWY_EXPORT(build_narrow);
HWY_EXPORT(build_wide);
HWY_EXPORT(build_scaled);
HWY_EXPORT(prepare_narrow);
HWY_EXPORT(prepare_wide);
HWY_EXPORT(apply_to_sites);

template <class Cost, class Flow>
void BuildNetwork<Cost, Flow>::run(const Workers& workers) const {
  const auto build = [&] {
    if constexpr (!std::is_integral_v<Cost>) {
      return JULESZ_DISPATCH(build_scaled, workers);
    } else if constexpr (sizeof(Flow) > sizeof(Cost)) {
      return JULESZ_DISPATCH(build_wide, workers);
    } else {
      return JULESZ_DISPATCH(build_narrow, workers);
    }
  }();
  // With two rows or more in a band, no two seams share a row.
  const int rows = std::max(2, kSitesPerTask / costs.width);
  workers.for_each_range(costs.height, rows, [&](int top, int bottom) { build(*this, top, bottom, false); });
  workers.for_each_range(costs.height, rows, [&](int top, int) {
    if (top > 0) build(*this, top - 1, top + 1, true);
  });
}

std::int64_t FlowScratch::answer(const Workers&) const {
  return ceil_div<std::int64_t>(size.area(), sizeof(std::int32_t));
}

template <class Flow>
void AdvanceFlow<Flow>::run(const Workers& workers) const {
  const auto prepare = [&] {
    if constexpr (sizeof(Flow) > sizeof(std::int32_t)) {
      return JULESZ_DISPATCH(prepare_wide, workers);
    } else {
      return JULESZ_DISPATCH(prepare_narrow, workers);
    }
  }();
  auto* parents = reinterpret_cast<ParentArc*>(scratch);
  const auto solve_strip = [&](int top, int bottom) {
    const SiteStrip strip{top * network.width, bottom * network.width};
    std::fill(parents + strip.begin, parents + strip.end, ParentArc::kNone);
    grow_forests(workers, network, parents, strip, prepare(network, strip));
  };
  // Flow found within a strip stands in the whole grid, and the cut is the same however the flow was found.
  const int rows = rows_per_strip(network.width, network.height, workers.count());
  workers.for_each_range(network.height, rows, solve_strip);
  if (rows < network.height) solve_strip(0, network.height);
  *finished = 1;
}

void ApplyCut::run(const Workers& workers) const {
  workers.for_each_range(size.area(), kSitesPerTask,
                         [&](int begin, int end) { JULESZ_DISPATCH(apply_to_sites, workers)(*this, begin, end); });
}

template void BuildNetwork<std::int32_t, std::int32_t>::run(const Workers&) const;
template void BuildNetwork<std::int32_t, std::int64_t>::run(const Workers&) const;
template void BuildNetwork<float, std::int64_t>::run(const Workers&) const;
template void AdvanceFlow<std::int32_t>::run(const Workers&) const;
template void AdvanceFlow<std::int64_t>::run(const Workers&) const;

}  // namespace julesz
#endif
