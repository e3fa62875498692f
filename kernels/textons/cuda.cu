#include "kernels/common/launch.cuh"
#include "kernels/textons/rule.hpp"

namespace julesz {
namespace {

constexpr int kBalanceThreads = 1024;

// The sample is small, so one block does it all and saves the launches that a wider reduction would need.
template <int kDimensions>
__global__ void __launch_bounds__(kBalanceThreads) balance_kernel(const BalanceTextons balance) {
  __shared__ int wins[kMaxCentres];
  __shared__ unsigned long long total_error;
  const FindNearest& search = balance.search;
  for (int texton = threadIdx.x; texton < balance.textons; texton += kBalanceThreads) wins[texton] = 0;
  if (threadIdx.x == 0) total_error = 0;
  __syncthreads();
#pragma unroll 8
  for (int point = threadIdx.x; point < search.points.count; point += kBalanceThreads) {
    atomicAdd(&wins[__ldg(search.winners + point)], 1);
  }
  if (balance.measure_error) {
    unsigned sum = 0;
#pragma unroll 4
    for (int point = threadIdx.x; point < search.points.count; point += kBalanceThreads) {
      sum += winner_error<kDimensions>(search, point);
    }
    for (int distance = 1; distance < kWarp; distance *= 2) sum += __shfl_xor_sync(kWholeWarp, sum, distance);
    if (threadIdx.x % kWarp == 0) atomicAdd(&total_error, static_cast<unsigned long long>(sum));
  }
  __syncthreads();
  const float error = balance.measure_error ? mean_error(total_error, search.points.count) : *balance.error;
  if (balance.measure_error && threadIdx.x == 0) *balance.error = error;
  for (int texton = threadIdx.x; texton < balance.textons; texton += kBalanceThreads) {
    balance_texton(balance, texton, wins[texton], error);
  }
}

__global__ void place_kernel(const PlaceTextons place) {
  if (thread_item() < place.count) place.labels[thread_item()] = place.places[place.winners[thread_item()]];
}

}  // namespace

void BalanceTextons::run(Stream stream) const {
  with_constant<16, 32>(search.points.dimensions, [&](auto dimensions) {
    launch(stream, balance_kernel<dimensions>, {.blocks = dim3(1), .threads = kBalanceThreads}, *this);
  });
}

void PlaceTextons::run(Stream stream) const { launch(stream, place_kernel, shape_for_items(count), *this); }

}  // namespace julesz
