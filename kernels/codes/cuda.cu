#include "kernels/codes/rule.hpp"
#include "kernels/common/add_to.cuh"
#include "kernels/common/dot_product.cuh"

namespace julesz {
namespace {

/// The block's product of two padded square matrices, with each sum in the order of its terms. A thread takes four
/// neighbouring columns.
__device__ void multiply(const float* left, const float* right, int side, int pitch, float* out) {
  const int quads = pitch / 4;
  for (int i = threadIdx.x; i < side * quads; i += blockDim.x) {
    const float* row = left + i / quads * pitch;
    const float4* columns = reinterpret_cast<const float4*>(right) + i % quads;
    float4 sum{};
#pragma unroll 4
    for (int term = 0; term < side; ++term) {
      const float factor = row[term];
      const float4 values = columns[term * quads];
      sum = {sum.x + factor * values.x, sum.y + factor * values.y, sum.z + factor * values.z,
             sum.w + factor * values.w};
    }
    reinterpret_cast<float4*>(out)[i] = sum;
  }
  __syncthreads();
}

// A block takes one frame of one patch.
template <class Value, int kChannels>
__global__ void __launch_bounds__(kBlockThreads) transform_kernel(const TransformPatches job) {
  extern __shared__ float4 planes[];
  const int side = job.side;
  const int pitch = job.pitch();
  auto* plane = reinterpret_cast<float*>(planes);
  float* half = plane + side * pitch;
  const std::int64_t patch = blockIdx.x;
  const int frame = blockIdx.y;
  const float origin = luma_origin<kChannels>(job.rows.row<Value>(patch), job.frames * side * side);
  const Value* pixels = job.rows.row<Value>(patch) + frame * side * side * kChannels;
  for (int row = threadIdx.x / kCosinePitchUnit; row < side; row += blockDim.x / kCosinePitchUnit) {
    for (int column = threadIdx.x % kCosinePitchUnit; column < pitch; column += kCosinePitchUnit) {
      plane[row * pitch + column] =
          column < side ? coded_luma<kChannels>(pixels + (row * side + column) * kChannels, origin, job.scale) : 0;
    }
  }
  __syncthreads();
  multiply(job.cosines, plane, side, pitch, half);
  multiply(half, job.cosines + pitch * pitch, side, pitch, plane);
  const auto pick = [&](const std::int16_t* order, int count, std::int16_t* out) {
    for (int i = threadIdx.x; i < count; i += blockDim.x)
      out[i] = order[i] == kNoTerm ? 0 : rounded_term(plane[order[i]]);
  };
  pick(job.order, job.terms, job.coefficients + (patch * job.frames + frame) * job.terms);
  if (frame == key_frame(job.frames)) pick(job.order + job.terms, kCoarseTerms, job.coarse + patch * kCoarseTerms);
}

constexpr int kMaxFeatures = kMaxTemporalBands * kSpatialBands * kMagnitudeBins;

__device__ int bin_of(int magnitude) {
  int bin = 0;
#pragma unroll
  for (int i = 0; i + 1 < kMagnitudeBins; ++i) bin += magnitude >= bin_end(i);
  return bin;
}

// A warp takes a patch, and a lane takes a term in all its frames.
template <int kMostFrames>
__global__ void __launch_bounds__(kBlockThreads) count_bins_kernel(const CountBins job) {
  __shared__ int histograms[kBlockWarps][kMaxFeatures];
  __shared__ int all_amplitudes[kBlockWarps][kMostFrames][kMaxRank];
  const int patch = warp_item();
  if (patch >= job.counts.count || !job.counts.has(patch)) return;
  int* histogram = histograms[threadIdx.x / kWarp];
  auto& amplitudes = all_amplitudes[threadIdx.x / kWarp];
  const int terms = job.patches.terms;
  const int frames = kMostFrames == 1 ? 1 : job.patches.frames;
  const int rank = job.counts.fits == nullptr ? 0 : job.grid.rank;
  for (int i = lane_in_warp(); i < job.counts.features; i += kWarp) histogram[i] = 0;
  int geometries[kMostFrames] = {};
#pragma unroll
  for (int frame = 0; frame < kMostFrames; ++frame) {
    if (frame >= frames || rank == 0) break;
    geometries[frame] = geometry_in_frame(job.grid, job.counts.fits[patch], frame, frames);
    for (int index = 0; index < rank; ++index) {
      const int product =
          WarpDotProduct{terms}(job.patches.of(patch, frame), basis_of(job.grid, geometries[frame], index, terms));
      if (lane_in_warp() == 0) amplitudes[frame][index] = coded_amplitude(product, job.amplitude_step);
    }
  }
  __syncwarp();
  for (int term = lane_in_warp(); term < job.band_ends[kSpatialBands - 1]; term += kWarp) {
    int band = 0;
#pragma unroll
    for (const int end : job.band_ends) band += term >= end;
    int residuals[kMostFrames] = {};
#pragma unroll
    for (int frame = 0; frame < kMostFrames; ++frame) {
      if (frame >= frames) break;
      int sum = 0;
      for (int index = 0; index < rank; ++index) {
        sum += amplitudes[frame][index] * basis_of(job.grid, geometries[frame], index, terms)[term];
      }
      residuals[frame] = job.patches.of(patch, frame)[term] - rounded_shift(sum, kBasisBits);
    }
    for (int frequency = term == 0 ? 1 : 0; frequency < frames; ++frequency) {
      int sum = 0;
#pragma unroll
      for (int frame = 0; frame < kMostFrames; ++frame) {
        if (frame < frames) sum += job.temporal_cosines[frequency * frames + frame] * residuals[frame];
      }
      const int bin = bin_of(abs(rounded_shift(sum, kTemporalBits)));
      if (bin > 0)
        atomicAdd(&histogram[(temporal_band(frequency, frames) * kSpatialBands + band) * kMagnitudeBins + bin - 1], 1);
    }
  }
  __syncwarp();
  // A term was counted in the last bin that it lies beyond, and lies beyond all before that too.
  for (int i = lane_in_warp(); i < job.counts.features; i += kWarp) {
    int beyond = histogram[i];
    for (int distance = 1; distance < kMagnitudeBins; distance *= 2) {
      const int later = __shfl_down_sync(kWholeWarp, beyond, distance);
      if (i % kMagnitudeBins + distance < kMagnitudeBins) beyond += later;
    }
    job.counts.of(patch)[i] = static_cast<std::int16_t>(beyond);
  }
}

// A warp takes a patch.
__global__ void __launch_bounds__(kBlockThreads) measure_kernel(const MeasureLengths job) {
  const BinCounts& counts = job.counts;
  const int patch = warp_item();
  if (patch >= counts.count) return;
  const bool coded = counts.has(patch);
  for (int first = 0; first < job.codes; first += kWarp) {
    int length = kNoLength;
    for (int code = first; coded && code < smaller(first + kWarp, job.codes); ++code) {
      const int sum = WarpDotProduct{counts.features}(counts.of(patch), job.weights + code * counts.features);
      if (code - first == lane_in_warp()) length = job.bases[code] + sum;
    }
    const std::int64_t code = first + lane_in_warp();
    if (code < job.codes) job.lengths[code * counts.count + patch] = length;
  }
}

constexpr int kPatchesPerTally = 256;

// A warp takes a code and a run of patches. It finds the wins of 32 at once, and then a lane sums pairs of counts.
__global__ void __launch_bounds__(kBlockThreads) tally_kernel(const TallyWins job) {
  constexpr int kMostPairs = kMaxFeatures / 2 / kWarp;
  const BinCounts& counts = job.counts;
  const std::int64_t code = warp_item() % job.codes;
  const int begin = warp_item() / job.codes * kPatchesPerTally;
  const int end = smaller(begin + kPatchesPerTally, counts.count);
  int sums[kMostPairs][2] = {};
  int wins = 0;
  std::int64_t saved = 0;
  for (int first = begin; first < end; first += kWarp) {
    const int patch = first + lane_in_warp();
    const int margin = patch < end ? job.bars[patch] - job.lengths[code * counts.count + patch] : -kNoLength;
    const bool won = margin + job.slack > 0;
    if (won) saved += margin;
    for (unsigned left = __ballot_sync(kWholeWarp, won); left != 0; left &= left - 1, ++wins) {
      const auto* pairs = reinterpret_cast<const Pair*>(counts.of(first + __ffs(left) - 1));
#pragma unroll
      for (int i = 0; i < kMostPairs; ++i) {
        if (2 * i * kWarp >= counts.features) break;
        const Pair pair = __ldg(pairs + i * kWarp + lane_in_warp());
        sums[i][0] += first_of(pair);
        sums[i][1] += second_of(pair);
      }
    }
  }
  if (wins == 0) return;
  std::int64_t* totals = job.totals + code * (TallyWins::kCounts + counts.features);
  saved = sum_over_warp(saved);
  if (lane_in_warp() == 0) {
    add_to(totals[TallyWins::kWins], wins);
    add_to(totals[TallyWins::kSaved], saved);
  }
#pragma unroll
  for (int i = 0; i < kMostPairs; ++i) {
    if (2 * i * kWarp >= counts.features) break;
    add_to(totals[TallyWins::kCounts + 2 * (i * kWarp + lane_in_warp())], sums[i][0]);
    add_to(totals[TallyWins::kCounts + 2 * (i * kWarp + lane_in_warp()) + 1], sums[i][1]);
  }
}

__global__ void __launch_bounds__(kBlockThreads) choose_kernel(const ChooseCodes job) {
  __shared__ CodeTotals totals[kMaxCodes];
  for (int code = threadIdx.x; code < job.codes; code += kBlockThreads) totals[code] = {};
  __syncthreads();
  if (const std::int64_t patch = thread_item(); patch < job.count) {
    int shortest = kNoLength;
    int chosen = 0;
    for (int code = 0; code < job.codes; ++code) {
      const int length = job.lengths[std::int64_t{job.rows[code]} * job.count + patch];
      if (length >= shortest) continue;
      add_to(totals[code].saved, code == 0 ? length : shortest - length);
      shortest = length;
      chosen = code;
    }
    job.labels[patch] = chosen;
    add_to(totals[chosen].members, 1);
    add_to(totals[chosen].length, shortest);
  }
  __syncthreads();
  for (int code = threadIdx.x; code < job.codes; code += kBlockThreads) {
    add_to(job.totals[code].saved, totals[code].saved);
    add_to(job.totals[code].members, totals[code].members);
    add_to(job.totals[code].length, totals[code].length);
  }
}

}  // namespace

void TransformPatches::run(Stream stream) const {
  const LaunchShape shape{.blocks = dim3(rows.count, frames),
                          .threads = smaller(round_up(side * pitch() / 4, kWarp), kBlockThreads),
                          .shared_bytes = 2 * side * pitch() * static_cast<int>(sizeof(float))};
  with_value_type(rows, [&]<class Value>(Value) {
    launch(stream, channels == 1 ? transform_kernel<Value, 1> : transform_kernel<Value, 3>, shape, *this);
  });
}

void CountBins::run(Stream stream) const {
  launch(stream, patches.frames == 1 ? count_bins_kernel<1> : count_bins_kernel<kMaxCodedFrames>,
         shape_for_warps(counts.count), *this);
}

void MeasureLengths::run(Stream stream) const { launch(stream, measure_kernel, shape_for_warps(counts.count), *this); }

void TallyWins::run(Stream stream) const {
  launch(stream, tally_kernel, shape_for_warps(std::int64_t{codes} * ceil_div(counts.count, kPatchesPerTally)), *this);
}

void ChooseCodes::run(Stream stream) const { launch(stream, choose_kernel, shape_for_items(count), *this); }

}  // namespace julesz
