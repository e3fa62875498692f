#include "kernels/common/dot_product.cuh"
#include "kernels/common/tensor_core.cuh"
#include "kernels/primitives/rule.hpp"

namespace julesz {
namespace {

static_assert(kCoarseGroup == kTileColumns);

// A warp takes 16 patches. A thread gets the products with two neighbouring bases, which may be one start's.
template <int kRank>
__global__ void __launch_bounds__(kBlockThreads, 4) find_starts_kernel(const FindStarts find) {
  constexpr int kSteps = kCoarseTerms / kStepTerms;
  constexpr int kParts = kCoarseTerms / kThreadTerms;
  const int first = warp_item() * kWarpRows;
  if (first >= find.count) return;
  SplitTerms rows[kSteps][2];
  for (int step = 0; step < kSteps; ++step) {
    for (int half = 0; half < 2; ++half) {
      const std::int64_t patch = smaller(first + warp_row(half), find.count - 1);
      rows[step][half] = split_terms(
          __ldg(reinterpret_cast<const uint4*>(find.coarse) + patch * kParts + step * kQuadThreads + member_of_quad()));
    }
  }
  int best[2] = {};
  for (int basis = 0; basis < find.basis_count; basis += kTileColumns) {
    int high[4] = {};
    int low[4] = {};
    for (int step = 0; step < kSteps; ++step) {
      const uint2 column = __ldg(reinterpret_cast<const uint2*>(find.bases) + (basis + quad_in_warp()) * kParts +
                                 step * kQuadThreads + member_of_quad());
      multiply_signed(high, rows[step][0].high, rows[step][1].high, column);
      multiply_unsigned(low, rows[step][0].low, rows[step][1].low, column);
    }
    const int start = (basis + 2 * member_of_quad()) / kRank;
    for (int half = 0; half < 2; ++half) {
      const auto left = static_cast<float>(high[2 * half] * 256 + low[2 * half]);
      const auto right = static_cast<float>(high[2 * half + 1] * 256 + low[2 * half + 1]);
      const int key = kRank == 2 ? start_key(__float_as_int(left * left + right * right), start)
                                 : larger(start_key(__float_as_int(left * left), start),
                                          start_key(__float_as_int(right * right), start + 1));
      best[half] = larger(best[half], key);
    }
  }
  for (int half = 0; half < 2; ++half) {
    best[half] = larger(best[half], __shfl_xor_sync(kWholeWarp, best[half], 1));
    best[half] = larger(best[half], __shfl_xor_sync(kWholeWarp, best[half], 2));
    const int patch = first + warp_row(half);
    if (member_of_quad() == 0 && patch < find.count) find.fits[patch].geometry = find.geometries[start_of(best[half])];
  }
}

// A warp takes a patch, and all its lanes make the same choices.
__global__ void __launch_bounds__(kBlockThreads) fit_primitives_kernel(const FitPrimitives job) {
  const int patch = warp_item();
  if (patch >= job.patches.count) return;
  const Fit fit = Fitter<WarpDotProduct>{job, patch, {job.patches.terms}}.run();
  if (lane_in_warp() == 0) job.fits[patch] = fit;
}

}  // namespace

void FindStarts::run(Stream stream) const {
  with_constant<1, 2>(rank, [&](auto constant) {
    launch(stream, find_starts_kernel<constant>, shape_for_warps(ceil_div(count, kWarpRows)), *this);
  });
}

void FitPrimitives::run(Stream stream) const {
  launch(stream, fit_primitives_kernel, shape_for_warps(patches.count), *this);
}

}  // namespace julesz
