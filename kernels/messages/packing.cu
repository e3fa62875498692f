#include "kernels/common/block_reduce.cuh"
#include "kernels/messages/packing.hpp"

namespace julesz {
namespace {

/// Neighbouring threads that take one site of a grid.
struct Team {
  static constexpr int kSize = 8;
  int rank;
  int x;
  int y;

  __device__ explicit Team(int width) : rank(threadIdx.x % kSize) {
    const auto site = static_cast<int>(thread_item() / kSize);
    x = site % width;
    y = site / width;
  }

  template <class T>
  __device__ T least(T value) const {
    const unsigned members = ((1U << kSize) - 1) << (threadIdx.x % kWarp - rank);
    for (int distance = 1; distance < kSize; distance *= 2)
      value = smaller(value, __shfl_xor_sync(members, value, distance));
    return value;
  }
};

LaunchShape shape_for_teams(int width, int height) {
  return shape_for_items(std::int64_t{width} * height * Team::kSize);
}

template <class Cost, class Value>
__global__ void pack_kernel(const PackGrid<Cost, Value> job) {
  const Team team(job.costs.width);
  const Place place = job.grid.layout.row_major(team.x, team.y);
  if (team.y < job.costs.height) pack_site(job, team.x, team.y, place.slot, job.grid.unary + place.row, team);
}

template <class Cost>
__global__ void coarsen_kernel(const CoarsenGrid<Cost> job) {
  const Team team(ceil_div(job.costs.width, 2));
  if (2 * team.y < job.costs.height) coarsen_site(job, team.x, team.y, team);
}

template <class Value>
__global__ void inherit_kernel(const InheritMessages<Value> job) {
  const Team team(job.grid.layout.width);
  if (team.y >= job.grid.layout.height) return;
  const MessageGrid<Value>& grid = job.grid;
  const Place place = grid.layout.row_major(team.x, team.y);
  const Place parent = job.coarse.layout.row_major(team.x / 2, team.y / 2);
#pragma unroll
  for (int axis = 0; axis < 2; ++axis) {
    inherit_message(job.coarse.messages[axis] + parent.row, grid.weights[axis][place.slot], grid.labels,
                    grid.messages[axis] + place.row, team);
  }
}

template <class Value>
__global__ void collect_kernel(const CollectReport<Value> job) {
  const SiteLayout& layout = job.grid.layout;
  const int end = smaller<int>((blockIdx.x + 1) * job.kSitesPerPart, layout.width * layout.height);
  ReportSums sums;
  for (int site = blockIdx.x * job.kSitesPerPart + threadIdx.x; site < end; site += kBlockThreads) {
    sums.add(collect_site(job, site, layout.row_major(site % layout.width, site / layout.width)));
  }
  sums = reduce_over_block(sums, [](ReportSums a, const ReportSums& b) {
    a.add(b);
    return a;
  });
  if (threadIdx.x == 0) job.parts[blockIdx.x] = sums;
}

__global__ void unpack_kernel(const UnpackBeliefs job) {
  const Team team(job.grid.layout.width);
  const MessageGrid<float>& grid = job.grid;
  if (team.y >= grid.layout.height) return;
  const float* beliefs = grid.beliefs + grid.layout.row_major(team.x, team.y).row;
  float* marginal = job.marginals + thread_item() / Team::kSize * grid.labels;
  for (int label = team.rank; label < grid.labels; label += Team::kSize) marginal[label] = beliefs[label];
}

}  // namespace

template <class Cost, class Value>
void PackGrid<Cost, Value>::run(Stream stream) const {
  launch(stream, pack_kernel<Cost, Value>, shape_for_teams(costs.width, costs.height), *this);
}

template <class Cost>
void CoarsenGrid<Cost>::run(Stream stream) const {
  launch(stream, coarsen_kernel<Cost>, shape_for_teams(ceil_div(costs.width, 2), ceil_div(costs.height, 2)), *this);
}

template <class Value>
void InheritMessages<Value>::run(Stream stream) const {
  launch(stream, inherit_kernel<Value>, shape_for_teams(grid.layout.width, grid.layout.height), *this);
}

template <class Value>
void CollectReport<Value>::run(Stream stream) const {
  launch(stream, collect_kernel<Value>,
         {.blocks = dim3(ceil_div(grid.layout.width * grid.layout.height, kSitesPerPart))}, *this);
}

void UnpackBeliefs::run(Stream stream) const {
  launch(stream, unpack_kernel, shape_for_teams(grid.layout.width, grid.layout.height), *this);
}

template void PackGrid<std::int32_t, std::int16_t>::run(Stream) const;
template void PackGrid<std::int32_t, float>::run(Stream) const;
template void PackGrid<float, std::int16_t>::run(Stream) const;
template void PackGrid<float, float>::run(Stream) const;
template void CoarsenGrid<std::int32_t>::run(Stream) const;
template void CoarsenGrid<float>::run(Stream) const;
template void InheritMessages<std::int16_t>::run(Stream) const;
template void InheritMessages<float>::run(Stream) const;
template void CollectReport<std::int16_t>::run(Stream) const;
template void CollectReport<float>::run(Stream) const;

}  // namespace julesz
