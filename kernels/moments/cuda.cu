#include "kernels/common/launch.cuh"
#include "kernels/moments/operations.hpp"

namespace julesz {
namespace {

constexpr int kTile = 16;
static_assert(kTile * kTile == kBlockThreads && MultiplyColumns::kColumnGroup % kTile == 0);

// A block takes a tile of the product, and a thread one value of it.
__global__ void __launch_bounds__(kBlockThreads) multiply_columns_kernel(const MultiplyColumns job) {
  __shared__ double left[kTile][kTile];
  __shared__ double right[kTile][kTile];
  if (blockIdx.x > blockIdx.y) return;
  const int down = threadIdx.x / kTile;
  const int across = threadIdx.x % kTile;
  double sum = 0;
  for (int first = 0; first < job.rows; first += kTile) {
    const bool inside = first + down < job.rows;
    const double* values = job.values + std::int64_t{first + down} * job.columns + across;
    left[down][across] = inside ? values[blockIdx.y * kTile] : 0;
    right[down][across] = inside ? values[blockIdx.x * kTile] : 0;
    __syncthreads();
    for (int term = 0; term < kTile; ++term) sum += left[term][down] * right[term][across];
    __syncthreads();
  }
  job.products[(blockIdx.y * kTile + down) * job.columns + blockIdx.x * kTile + across] = sum;
}

}  // namespace

void MultiplyColumns::run(Stream stream) const {
  launch(stream, multiply_columns_kernel, {.blocks = dim3(columns / kTile, columns / kTile)}, *this);
}

}  // namespace julesz
