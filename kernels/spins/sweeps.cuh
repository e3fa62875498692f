// The GPU's way through a batch of sweeps.
#pragma once

#include "kernels/common/phases.cuh"
#include "kernels/spins/rule.hpp"

namespace julesz {

/// Shares a table out so that each thread walks down part of a column, and a warp's threads keep step.
struct ColumnWalk {
  unsigned columns;
  int rows_each;
  unsigned walks;

  __device__ ColumnWalk(int rows, int column_count, const Share& share) : columns(column_count) {
    rows_each = ceil_div<unsigned>(rows, larger(share.threads() / columns, 1U));
    walks = ceil_div<unsigned>(rows, rows_each) * columns;
  }

  /// Whether any thread in the warp of `walk` has work.
  [[nodiscard]] __device__ bool warp_has(unsigned walk) const { return walk / kWarp * kWarp < walks; }
  [[nodiscard]] __device__ int column(unsigned walk) const { return walk % columns; }
  /// Past the table for a thread with no work.
  [[nodiscard]] __device__ int first_row(unsigned walk) const { return walk / columns * rows_each; }
};

template <int kBits>
struct Census {
  static constexpr int kUnitsPerBlock = 64;

  template <class Job>
  JULESZ_RULE static std::int64_t units(const Job& job) {
    const SpinPlanes& spins = job.sweeps.spins;
    return job.sweeps.is_measured() ? units_for(spins.plane_words()) : 0;
  }

  template <class Job>
  __device__ static void run(const Job& job, const Share& share) {
    __shared__ Tally counts[1 << kBits];
    __shared__ unsigned label_counts[1 << kBits];
    const SpinPlanes& spins = job.sweeps.spins;
    for (int label = threadIdx.x; label < spins.states; label += blockDim.x) counts[label] = label_counts[label] = 0;
    __syncthreads();
    unsigned alike = 0;
    unsigned ones = 0;
    const ColumnWalk table(spins.pairs(), spins.row_words(), share);
    for (unsigned walk = share.thread(); walk < table.walks; walk += share.threads()) {
      const int word = table.column(walk);
      const int end = smaller(table.first_row(walk) + table.rows_each, spins.pairs());
      for (int pair = table.first_row(walk); pair < end; ++pair) {
#pragma unroll
        for (int y = 2 * pair; y < 2 * pair + 2; ++y) {
          if (y == spins.height) break;
          const RowComparison<kBits> row(spins, share.lattice, y);
          const Likeness likeness = row.any(word);
          alike += __popc(likeness.right) + __popc(likeness.down);
          if constexpr (kBits == 1) {
            ones += __popc(row.labels(word));
          } else {
            const std::uint32_t labels = row.labels(word);
            for (int shift = 0; shift < 32; shift += 8) atomicAdd(&label_counts[labels >> shift & 0xffU], 1);
          }
        }
      }
    }
    add_over_warp(counts[0], alike);
    if constexpr (kBits == 1) add_over_warp(counts[1], ones);
    __syncthreads();
    for (int label = threadIdx.x; label < spins.states; label += blockDim.x) {
      const Tally count = kBits == 1 || label == 0 ? counts[label] : label_counts[label];
      if (count != 0) atomicAdd(job.sweeps.tally(share.lattice) + label, count);
    }
  }

 private:
  __device__ static void add_over_warp(Tally& total, unsigned value) {
    for (int distance = 1; distance < kWarp; distance *= 2) value += __shfl_xor_sync(kWholeWarp, value, distance);
    if (threadIdx.x % kWarp == 0 && value != 0) atomicAdd(&total, Tally{value});
  }
};

template <class Phases, class Job>
__global__ void __launch_bounds__(kBlockThreads, 2) resident_sweeps_kernel(Job job) {
  for (; job.sweeps.count > 0; job.sweeps.pop()) Phases::run_in_block(job, blockIdx.x);
}

/// `job.sweeps` is the batch. A lattice of at most `small_sites` is quicker in one block, of `small_threads`,
/// than behind launches.
template <class Phases, class Job>
void run_sweeps(Stream stream, Job job, std::int64_t small_sites, int small_threads = kBlockThreads) {
  constexpr std::int64_t kMostSitesInABlock = 1 << 20;
  const SpinPlanes& spins = job.sweeps.spins;
  const bool fills_the_device = spins.lattices >= 2 * stream.multiprocessors;
  if (spins.sites() <= (fills_the_device ? kMostSitesInABlock : small_sites)) {
    launch(stream, resident_sweeps_kernel<Phases, Job>, {.blocks = dim3(spins.lattices), .threads = small_threads},
           job);
    return;
  }
  for (; job.sweeps.count > 0; job.sweeps.pop()) Phases::launch_each(stream, job, spins.lattices);
}

}  // namespace julesz
