#include "kernels/common/launch.cuh"
#include "kernels/local/mean_field_rule.hpp"

namespace julesz {
namespace {

constexpr int kMostThreads = 128;

struct OneCell {
  using Real = float;
  using Whole = std::int32_t;

  template <class T>
  static JULESZ_RULE T load(const T* from) {
    return *from;
  }
  template <class T>
  static JULESZ_RULE void store(T value, T* to) {
    *to = value;
  }
  static JULESZ_RULE Whole truncated(float value) { return static_cast<Whole>(value); }
  static JULESZ_RULE bool any_positive(float value) { return value > 0; }

  struct Reader {
    const float* first;

    JULESZ_RULE Reader(const float* tiles, const Planes& planes, std::int64_t cell)
        : first(tiles + planes.in_tiles(cell)) {}
    JULESZ_RULE float operator[](int label) const { return first[label * kTileCells]; }
  };
};

struct TableLookup {
  int labels;

  JULESZ_RULE float operator()(const float* table, int label, int neighbour) const {
    return (table + neighbour)[label * labels];
  }
};

/// A thread for each cell of a colour, with its columns in shared memory. Many labels leave room for few threads.
LaunchShape shape_for_cells(const Planes& planes, const Colour& colour, int columns) {
  constexpr int kSharedBytes = 64 << 10;  // The most that a Turing card gives a block.
  const int bytes_each = columns * planes.labels * static_cast<int>(sizeof(float));
  int threads = kMostThreads;
  while (threads * bytes_each > (threads > kWarp ? kSharedBytes / 2 : kSharedBytes)) threads /= 2;
  return {dim3(ceil_div(planes.length, threads), colour.planes), threads, threads * bytes_each};
}

__device__ Column thread_scratch(int column, int labels) {
  extern __shared__ float scratch[];
  return {scratch + column * labels * blockDim.x + threadIdx.x, static_cast<int>(blockDim.x)};
}

template <bool kLarge>
__global__ void __launch_bounds__(kMostThreads) labels_kernel(const UpdateLabels job) {
  const Planes& planes = job.costs.planes;
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= planes.length) return;
  const int plane = job.colour.plane(blockIdx.y);
  const std::int64_t cell = planes.first_cell(plane) + index;
  const Column energies = thread_scratch(0, planes.labels);
  float least = 0;
  if constexpr (kLarge) {
    exact_local_energies(job, plane, index, energies);
  } else {
    least = local_energies<OneCell>(job, TableLookup{planes.labels}, plane, cell, energies);
  }
  if (job.changed != nullptr) {
    if (take_best_label<OneCell>(job, cell, energies, least)) raise_flag(job.changed);
    return;
  }
  const RandomBlock block = job.draws.at(random_position(index), plane);
  const int word = random_word(index);
  const std::uint32_t random =
      word < 2 ? (word == 0 ? block.words[0] : block.words[1]) : (word == 2 ? block.words[2] : block.words[3]);
  draw_label<OneCell>(job, cell, energies, least, static_cast<std::int32_t>(random >> kSpareRandomBits));
}

__global__ void __launch_bounds__(kMostThreads) mean_field_kernel(const MeanField job) {
  const Planes& planes = job.costs.planes;
  const int index = blockIdx.x * blockDim.x + threadIdx.x;
  if (index >= planes.length) return;
  const Column sums = thread_scratch(0, planes.labels);
  const Column fields = thread_scratch(1, planes.labels);
  if (mean_field_step<OneCell>(job, job.colour.plane(blockIdx.y), index, sums, fields)) raise_flag(job.changed);
}

template <class Step>
__global__ void site_kernel(const ForEachSite<Step> job) {
  const auto site = static_cast<int>(thread_item());
  const int width = job.planes.width;
  if (site < width * job.planes.height) job.step(job.planes, site, site % width, site / width);
}

}  // namespace

void UpdateLabels::run(Stream stream) const {
  launch(stream, large.unary != nullptr ? labels_kernel<true> : labels_kernel<false>,
         shape_for_cells(costs.planes, colour, 1), *this);
}

void MeanField::run(Stream stream) const {
  launch(stream, mean_field_kernel, shape_for_cells(costs.planes, colour, 2), *this);
}

template <class Step>
void ForEachSite<Step>::run(Stream stream) const {
  launch(stream, site_kernel<Step>, shape_for_items(planes.width * planes.height), *this);
}

#define JULESZ_INSTANCE(Step) template void ForEachSite<Step>::run(Stream) const;
JULESZ_FOR_EACH_CONVERSION(JULESZ_INSTANCE)

}  // namespace julesz
