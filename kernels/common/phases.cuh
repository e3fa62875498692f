// Work on many lattices, written as phases that any number of blocks can share.
//
// A phase has `units(job)`, the most blocks that it could keep busy on one lattice; `kUnitsPerBlock`, the most that
// are worth giving to one; and `run(job, share)`. Large lattices get a kernel for each phase. A small one stays with
// one block, which runs phase after phase with only a barrier between.
#pragma once

#include "kernels/common/launch.cuh"

namespace julesz {

struct Share {
  int lattice;
  unsigned block;
  unsigned blocks;

  [[nodiscard]] __device__ unsigned thread() const { return block * blockDim.x + threadIdx.x; }
  [[nodiscard]] __device__ unsigned threads() const { return blocks * blockDim.x; }
};

JULESZ_RULE std::int64_t units_for(std::int64_t threads) { return ceil_div<std::int64_t>(threads, kBlockThreads); }

template <class Phase, class Job>
__global__ void __launch_bounds__(kBlockThreads) phase_kernel(const Job job) {
  Phase::run(job, Share{static_cast<int>(blockIdx.y), blockIdx.x, gridDim.x});
}

template <class... Phases>
struct PhaseList {
  template <class Job>
  static void launch_each(Stream stream, const Job& job, int lattices) {
    (launch_one<Phases>(stream, job, lattices), ...);
  }

  template <class Job>
  __device__ static void run_in_block(const Job& job, int lattice) {
    (run_one<Phases>(job, lattice), ...);
  }

 private:
  template <class Phase, class Job>
  static void launch_one(Stream stream, const Job& job, int lattices) {
    constexpr int kBlocksToFillAMultiprocessor = 4;
    const std::int64_t units = Phase::units(job);
    if (units == 0) return;
    const auto each = clamped<std::int64_t>(
        ceil_div(units * lattices, kBlocksToFillAMultiprocessor * stream.multiprocessors), 1, Phase::kUnitsPerBlock);
    launch(stream, phase_kernel<Phase, Job>, {.blocks = dim3(ceil_div(units, each), lattices)}, job);
  }

  template <class Phase, class Job>
  __device__ static void run_one(const Job& job, int lattice) {
    if (Phase::units(job) == 0) return;
    Phase::run(job, Share{lattice, 0, 1});
    __syncthreads();
  }
};

}  // namespace julesz
