#include "kernels/cut/push_relabel.cuh"
#include "kernels/cut/rule.hpp"

namespace julesz {
namespace {

/// Each edge is worked out from both ends, so that a thread writes only its own site.
template <class Cost, class Flow>
__global__ void build_kernel(const BuildNetwork<Cost, Flow> job) {
  const GridCosts<Cost>& costs = job.costs;
  if (thread_item() >= costs.sites()) return;
  const auto site = static_cast<int>(thread_item());
  const int x = site % costs.width;
  const int y = site / costs.width;
  const auto label_at = [&](int where) { return job.move.kind == Move::kWhole ? 0 : job.labels[where]; };
  const int label = label_at(site);
  const int low = job.move.low(label);
  const int high = job.move.high(label);
  Flow excess = low == high ? 0 : unary_excess<Flow>(job.units, costs.unary_at(site)[low], costs.unary_at(site)[high]);
  JULESZ_UNROLL
  for (int arc = 0; arc < 2 * kDirections; ++arc) {
    if (arc == job.network.arcs) break;
    const bool first = arc % 2 == 0;
    const Cost weight = first ? costs.weight(arc / 2, x, y) : costs.weight(arc / 2, x + arc_x(arc), y + arc_y(arc));
    EdgeFlows<Flow> edge{};
    if (low != high && weight != 0) {
      const int other = label_at(site + job.network.offset(arc));
      edge = edge_flows<Flow>(job.units, weight,
                              pair_choices(costs, job.move, first ? label : other, first ? other : label));
    }
    job.network.residual(arc)[site] = first ? edge.forward : edge.backward;
    excess += first ? edge.first_excess : edge.second_excess;
  }
  job.network.excess()[site] = excess;
}

__global__ void apply_kernel(const ApplyCut job) {
  const std::int64_t site = thread_item();
  if (site >= job.size.area() || *job.finished == 0) return;
  if (job.move.kind == Move::kWhole) {
    job.labels[site] = job.levels[site] > 0;
  } else {
    apply_choice(job, static_cast<int>(site));
  }
}

}  // namespace

template <class Cost, class Flow>
void BuildNetwork<Cost, Flow>::run(Stream stream) const {
  launch(stream, build_kernel<Cost, Flow>, shape_for_items(costs.sites()), *this);
}

std::int64_t FlowScratch::answer(Stream) const { return kRecordWords + std::int64_t{4} * Tiling(size, 0).most_tiles(); }

template <class Flow>
void AdvanceFlow<Flow>::run(Stream stream) const {
  // A wait costs about as much as a few idle launches, so rounds start short and grow. Each is whole turns.
  constexpr int kTurns = 2 * kRecords;
  const auto launches = static_cast<int>(kTurns * smaller<std::int64_t>(2 + round, 8));
  const Size size{network.width, network.height};
  if (round == 0) {
    check_cuda(cudaMemsetAsync(scratch, 0, FlowScratch{size}.answer(stream) * sizeof(*scratch), stream.handle), kName);
  }
  const Tiling tiling(size, 0);
  const LaunchShape shape{
      .blocks = dim3(smaller(tiling.most_tiles(), kBlocksPerMultiprocessor * stream.multiprocessors)),
      .threads = kCutTileSide * tiling.block_rows()};
  for (int index = 0; index < launches; ++index) {
    launch(stream, network.arcs == 4 ? flow_kernel<Flow, 4> : flow_kernel<Flow, 8>, shape,
           FlowLaunch<Flow>{*this, round == 0 && index == 0, index % kTurns});
  }
}

void ApplyCut::run(Stream stream) const { launch(stream, apply_kernel, shape_for_items(size.area()), *this); }

template void BuildNetwork<std::int32_t, std::int32_t>::run(Stream) const;
template void BuildNetwork<std::int32_t, std::int64_t>::run(Stream) const;
template void BuildNetwork<float, std::int64_t>::run(Stream) const;
template void AdvanceFlow<std::int32_t>::run(Stream) const;
template void AdvanceFlow<std::int64_t>::run(Stream) const;

}  // namespace julesz
