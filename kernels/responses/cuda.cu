// A block filters 128 patches of the sample (blockIdx.x) with one group of filters (blockIdx.y).
#include "kernels/responses/patch_responses.cuh"
#include "kernels/responses/rule.hpp"

namespace julesz {
namespace {

constexpr int kBlockPatches = kBlockWarps * kWarpRows;
constexpr int kGroupTiles = kFilterGroup / kTileColumns;
constexpr int kThreadFilters = kFilterGroup / kQuadThreads;

__device__ int sample_item(int half) {
  return blockIdx.x * kBlockPatches + warp_in_block() * kWarpRows + warp_row(half);
}

/// Rows past the end of the sample repeat its last patch. Holds a barrier.
template <int kLanes, int kTiles>
__device__ WideSums<kTiles> sample_responses(const Filtering& filtering) {
  constexpr int kTerms = kPatchPixels * kLanes;
  using Filters = SharedColumns<kTiles>;
  __shared__ uint4 shared[Filters::bytes(kTerms) / sizeof(uint4)];
  const Filters filters(shared, kTerms);
  filters.fill(filtering.taps + blockIdx.y * Filters::kColumns * kTerms);
  // Placing a patch takes a random draw, so members 0 and 1 of each quad place one each for all four.
  const PatchSample& sample = filtering.sample;
  const Point corner = sample.corner(smaller(sample_item(member_of_quad() % 2), sample.count - 1));
  const auto corner_of = [&](int half) {
    return Point{__shfl_sync(kWholeWarp, corner.x, half, kQuadThreads),
                 __shfl_sync(kWholeWarp, corner.y, half, kQuadThreads)};
  };
  __syncthreads();
  return patch_responses<kLanes>(filtering.canvas, corner_of(0), corner_of(1), filters);
}

template <int kLanes>
__global__ void __launch_bounds__(kBlockThreads) find_ranges_kernel(const FindResponseRanges find) {
  __shared__ int below[kFilterGroup];
  __shared__ int above[kFilterGroup];
  if (threadIdx.x < kFilterGroup) below[threadIdx.x] = above[threadIdx.x] = 0;
  const auto responses = sample_responses<kLanes, kGroupTiles>(find.filtering);
#pragma unroll
  for (int i = 0; i < kThreadFilters; ++i) {
    int low = smaller(responses.at(0, i), responses.at(1, i));
    int high = larger(responses.at(0, i), responses.at(1, i));
    for (int distance = kQuadThreads; distance < kWarp; distance *= 2) {
      low = smaller(low, __shfl_xor_sync(kWholeWarp, low, distance));
      high = larger(high, __shfl_xor_sync(kWholeWarp, high, distance));
    }
    if (quad_in_warp() == 0) {
      atomicMax(&below[member_of_quad() * kThreadFilters + i], -low);
      atomicMax(&above[member_of_quad() * kThreadFilters + i], high);
    }
  }
  __syncthreads();
  if (threadIdx.x >= kFilterGroup) return;
  ResponseRange& range = find.ranges[blockIdx.y * kFilterGroup + threadIdx.x];
  atomicMax(&range.below, below[threadIdx.x]);
  atomicMax(&range.above, above[threadIdx.x]);
}

template <int kLanes>
__global__ void __launch_bounds__(kBlockThreads) count_kernel(const CountResponses count) {
  extern __shared__ int counts[];
  __shared__ ResponseAxis axes[kFilterGroup];
  const int group_bins = kFilterGroup * count.bins;
  for (int bin = threadIdx.x; bin < group_bins; bin += kBlockThreads) counts[bin] = 0;
  if (threadIdx.x < kFilterGroup) {
    axes[threadIdx.x] = ResponseAxis::spanning(count.ranges[blockIdx.y * kFilterGroup + threadIdx.x]);
  }
  const auto responses = sample_responses<kLanes, kGroupTiles>(count.filtering);
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    if (sample_item(half) >= count.filtering.sample.count) break;
#pragma unroll
    for (int i = 0; i < kThreadFilters; ++i) {
      const int filter = member_of_quad() * kThreadFilters + i;
      atomicAdd(&counts[filter * count.bins + bin_at(axes[filter].position(responses.at(half, i)), count.bins)], 1);
    }
  }
  __syncthreads();
  for (int bin = threadIdx.x; bin < group_bins; bin += kBlockThreads) {
    if (counts[bin] != 0) atomicAdd(&count.counts[blockIdx.y * group_bins + bin], counts[bin]);
  }
}

template <int kLanes, int kFilters>
__global__ void __launch_bounds__(kBlockThreads) project_kernel(const ProjectPatches project) {
  constexpr int kCodes = kFilters / kQuadThreads;
  struct alignas(kCodes) Codes {
    std::int8_t codes[kCodes];
  };
  const auto responses = sample_responses<kLanes, kFilters / kTileColumns>(project.filtering);
#pragma unroll
  for (int half = 0; half < 2; ++half) {
    if (sample_item(half) >= project.filtering.sample.count) break;
    Codes out;
#pragma unroll
    for (int i = 0; i < kCodes; ++i) out.codes[i] = code_of(responses.at(half, i), project.scale);
    reinterpret_cast<Codes*>(project.codes)[std::int64_t{sample_item(half)} * kQuadThreads + member_of_quad()] = out;
  }
}

LaunchShape shape_for(const Filtering& filtering, int shared_bytes = 0) {
  return {.blocks = dim3(ceil_div(filtering.sample.count, kBlockPatches), ceil_div(filtering.filters, kFilterGroup)),
          .shared_bytes = shared_bytes};
}

}  // namespace

void FindResponseRanges::run(Stream stream) const {
  with_lanes(filtering.canvas,
             [&](auto lanes) { launch(stream, find_ranges_kernel<lanes>, shape_for(filtering), *this); });
}

void CountResponses::run(Stream stream) const {
  const LaunchShape shape = shape_for(filtering, kFilterGroup * bins * sizeof(int));
  with_lanes(filtering.canvas, [&](auto lanes) { launch(stream, count_kernel<lanes>, shape, *this); });
}

void ProjectPatches::run(Stream stream) const {
  with_lanes(filtering.canvas, [&](auto lanes) {
    with_constant<16, 32>(filtering.filters, [&](auto filters) {
      launch(stream, project_kernel<lanes, filters>, shape_for(filtering), *this);
    });
  });
}

}  // namespace julesz
