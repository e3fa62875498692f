#include "kernels/messages/site_update.cuh"

namespace julesz {
namespace {

template <class Value, bool kSoft, int kHeld>
__global__ void __launch_bounds__(kMessageThreads, kHeld > 8 ? 1 : 4) colour_kernel(const SiteJob<Value> job) {
  const unsigned pairs = ceil_div(job.grid.layout.width, 2);
  const unsigned pair = blockIdx.x * (kMessageThreads >> job.group_bits) + (threadIdx.x >> job.group_bits);
  const int y = pair / pairs;
  SiteUpdate<Value, kSoft, kHeld>(job, pair % pairs * 2 + (y + (job.pass == Pass::kOdd)) % 2, y).run();
}

// A block takes a band of rows, each one step behind the one before, which is raster order. It follows the band before
// at a distance. Bands are handed out as blocks start, so a block waits only for one that is running.
template <class Value, bool kSoft, int kHeld>
__global__ void __launch_bounds__(kMessageThreads, 1) sweep_kernel(const SiteJob<Value> job) {
  constexpr int kStepsBetweenNews = 4;
  constexpr int kStepsAhead = 4;
  __shared__ int band;
  if (threadIdx.x == 0) band = atomicAdd(job.counters, 1);
  __syncthreads();
  volatile int* progress = job.counters + 1;
  const SiteLayout& layout = job.grid.layout;
  const auto in_order = [&](int turn, int turns) { return job.pass == Pass::kForward ? turn : turns - 1 - turn; };
  const int rows = blockDim.x >> job.group_bits;
  const int row = threadIdx.x >> job.group_bits;
  const int y = in_order(band * rows + row, layout.height);
  const int steps = layout.width + smaller(rows, layout.height) - 1;
  for (int step = 0; step < steps; ++step) {
    if (step % kStepsBetweenNews == 0) {
      if (threadIdx.x == 0) {
        __threadfence();
        progress[band] = step;
        const int needed = smaller(step + kStepsBetweenNews + rows - 1, steps);
        while (band > 0 && progress[band - 1] < needed) {
        }
        __threadfence();
      }
      __syncthreads();
    }
    SiteUpdate<Value, kSoft, kHeld>(job, in_order(step + kStepsAhead - row, layout.width), y).prefetch();
    SiteUpdate<Value, kSoft, kHeld>(job, in_order(step - row, layout.width), y).run();
    __syncthreads();
  }
  if (threadIdx.x == 0) {
    __threadfence();
    progress[band] = steps;
  }
}

template <bool kSoft, int kHeld, class Value>
void launch_pass(Stream stream, const PassMessages<Value>& pass) {
  const SiteLayout& layout = pass.grid.layout;
  const SiteJob<Value> job{pass, static_cast<int>(std::bit_width(layout.row_length / kHeld - 1U))};
  const int sites_each = kMessageThreads >> job.group_bits;
  if (!pass.is_sweep()) {
    const int blocks = ceil_div(ceil_div(layout.width, 2) * layout.height, sites_each);
    launch(stream, colour_kernel<Value, kSoft, kHeld>, {.blocks = dim3(blocks), .threads = kMessageThreads}, job);
    return;
  }
  const int bands = ceil_div(layout.height, sites_each);
  check_cuda(cudaMemsetAsync(pass.counters, 0, (bands + 1) * sizeof(int), stream.handle), pass.kName);
  launch(stream, sweep_kernel<Value, kSoft, kHeld>, {.blocks = dim3(bands), .threads = kMessageThreads}, job);
}

}  // namespace

template <class Value>
void PassMessages<Value>::run(Stream stream) const {
  with_constant<2, 8, 32>(labels_per_thread(grid.labels), [&](auto held) {
    if constexpr (!std::is_integral_v<Value>) {
      if (rule == MessageRule::kSumProduct) return launch_pass<true, decltype(held)::value>(stream, *this);
    }
    launch_pass<false, decltype(held)::value>(stream, *this);
  });
}

template void PassMessages<std::int16_t>::run(Stream) const;
template void PassMessages<float>::run(Stream) const;

}  // namespace julesz
