#include "kernels/common/tensor_core.cuh"
#include "kernels/nearest/short_codes.hpp"

namespace julesz {
namespace {

// Small blocks spread a small search over more multiprocessors.
constexpr int kSearchWarps = 4;

template <int kDimensions>
__device__ uint2 thread_terms(const Rows& rows, std::int64_t index) {
  const std::int64_t part = index * kQuadThreads + member_of_quad();
  if constexpr (kDimensions == kStepTerms) {
    return __ldg(reinterpret_cast<const uint2*>(rows.values) + part);
  } else {
    return {__ldg(reinterpret_cast<const unsigned*>(rows.values) + part), 0};
  }
}

// A block takes 16 points, and its warps share out the centres, which every block reads and so stay in the cache.
template <int kDimensions>
__global__ void __launch_bounds__(kSearchWarps* kWarp) short_codes_kernel(const FindNearest find) {
  __shared__ int warp_bests[kSearchWarps][kWarpRows];
  const int first = blockIdx.x * kWarpRows;
  const uint2 upper = thread_terms<kDimensions>(find.points, smaller(first + warp_row(0), find.points.count - 1));
  const uint2 lower = thread_terms<kDimensions>(find.points, smaller(first + warp_row(1), find.points.count - 1));
  int best[2] = {kNeverWins, kNeverWins};
#pragma unroll 8
  for (int centre = warp_in_block() * kTileColumns; centre < find.centres.count;
       centre += kSearchWarps * kTileColumns) {
    int products[4] = {};
    multiply_signed(products, upper, lower, thread_terms<kDimensions>(find.centres, centre + quad_in_warp()));
    const int2 keys = __ldg(reinterpret_cast<const int2*>(keys_of(find) + centre) + member_of_quad());
    for (int half = 0; half < 2; ++half) {
      best[half] = larger(
          best[half], larger(products[2 * half] * kMaxCentres + keys.x, products[2 * half + 1] * kMaxCentres + keys.y));
    }
  }
  for (int half = 0; half < 2; ++half) {
    best[half] = larger(best[half], __shfl_xor_sync(kWholeWarp, best[half], 1));
    best[half] = larger(best[half], __shfl_xor_sync(kWholeWarp, best[half], 2));
    if (member_of_quad() == 0) warp_bests[warp_in_block()][warp_row(half)] = best[half];
  }
  __syncthreads();
  if (threadIdx.x >= smaller(kWarpRows, find.points.count - first)) return;
  int score = kNeverWins;
  for (const auto& bests : warp_bests) score = larger(score, bests[threadIdx.x]);
  find.winners[first + threadIdx.x] = owner_of(score);
}

}  // namespace

void search_short_codes(const FindNearest& find, Stream stream) {
  const LaunchShape shape{.blocks = dim3(ceil_div(find.points.count, kWarpRows)), .threads = kSearchWarps * kWarp};
  with_constant<16, 32>(find.points.dimensions,
                        [&](auto terms) { launch(stream, short_codes_kernel<terms>, shape, find); });
}

}  // namespace julesz
