#include "kernels/common/launch.cuh"
#include "kernels/stereo/rule.hpp"

namespace julesz {
namespace {

constexpr int kMargin = StereoView::kMargin;

/// A thread for each pixel of a view, with or without its margin.
struct Pixel {
  int x;
  int y;
  bool exists;

  __device__ Pixel(const StereoView& view, int margin, int threads_each = 1) {
    const auto item = static_cast<unsigned>(thread_item() / threads_each);
    x = item % (view.width + 2 * margin) - margin;
    y = item / (view.width + 2 * margin) - margin;
    exists = y < view.height + margin;
  }
};

LaunchShape shape_for_pixels(const StereoView& view, int threads_each = 1) {
  return shape_for_items(std::int64_t{view.width} * view.height * threads_each);
}

__global__ void load_kernel(const LoadView job) {
  if (const Pixel pixel(job.view, kMargin); pixel.exists) load_pixel(job, pixel.x, pixel.y);
}

__global__ void census_kernel(const TakeCensus job) {
  const Pixel pixel(job.view, 0);
  const std::int64_t index = job.view.index(pixel.x, pixel.y);
  if (pixel.exists) job.view.census[index] = census_at(job.view.smooth + index, job.view.pitch());
}

constexpr int kThreadsPerSite = 8;

__global__ void cost_kernel(const BuildCostVolume job) {
  const StereoPair& pair = job.pair;
  const Pixel pixel(pair.own, 0, kThreadsPerSite);
  if (!pixel.exists) return;
  const std::int64_t row = pair.own.index(0, pixel.y);
  const std::uint32_t census = pair.own.census[row + pixel.x];
  const std::uint32_t colour = pair.own.colours[row + pixel.x];
  std::int32_t* unary = job.unary + (std::int64_t{pixel.y} * pair.own.width + pixel.x) * pair.labels;
  for (int label = threadIdx.x % kThreadsPerSite; label < pair.labels; label += kThreadsPerSite) {
    const int match = pair.match_of(pixel.x, label);
    unary[label] = match < 0 || match >= pair.own.width
                       ? kUnseenCost
                       : matching_cost(census, colour, pair.other.census[row + match], pair.other.colours[row + match]);
  }
  if (threadIdx.x % kThreadsPerSite == 0) weigh_edges(job, pixel.x, pixel.y);
}

// A row is one chain of reads, so each gets a block, and they spread over the device.
__global__ void fill_kernel(const FillOcclusions job) { fill_row(job, blockIdx.x); }

__global__ void vote_kernel(const VoteOnFractions job) {
  if (const Pixel pixel(job.pair.own, kMargin); pixel.exists) vote(job, pixel.x, pixel.y);
}

__global__ void refine_kernel(const RefineDisparities job) {
  const StereoView& view = job.pair.own;
  const Pixel pixel(view, 0);
  if (!pixel.exists) return;
  const std::uint32_t* own = job.votes + view.index(pixel.x, pixel.y);
  int steps = 0;
  int weights = 0;
  for (int dy = -Poll::kRadius; dy <= Poll::kRadius; ++dy) {
#pragma unroll
    for (int dx = -Poll::kRadius; dx <= Poll::kRadius; ++dx)
      Poll::add(*own, own[std::int64_t{dy} * view.pitch() + dx], steps, weights);
  }
  job.disparities[pixel.y * view.width + pixel.x] = Poll::result(job.pair, *own, steps, weights);
}

}  // namespace

void LoadView::run(Stream stream) const { launch(stream, load_kernel, shape_for_items(view.size()), *this); }

void TakeCensus::run(Stream stream) const { launch(stream, census_kernel, shape_for_pixels(view), *this); }

void BuildCostVolume::run(Stream stream) const {
  launch(stream, cost_kernel, shape_for_pixels(pair.own, kThreadsPerSite), *this);
}

void FillOcclusions::run(Stream stream) const {
  launch(stream, fill_kernel, {.blocks = dim3(pair.own.height), .threads = 1}, *this);
}

void VoteOnFractions::run(Stream stream) const { launch(stream, vote_kernel, shape_for_items(pair.own.size()), *this); }

void RefineDisparities::run(Stream stream) const { launch(stream, refine_kernel, shape_for_pixels(pair.own), *this); }

}  // namespace julesz
