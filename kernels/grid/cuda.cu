#include "kernels/common/block_reduce.cuh"
#include "kernels/grid/rule.hpp"

namespace julesz {
namespace {

template <class Cost>
__global__ void survey_kernel(const SurveyCosts<Cost> job) {
  const std::int64_t begin = std::int64_t{blockIdx.x} * job.kCostsPerPart;
  const auto count = static_cast<int>(smaller<std::int64_t>(job.count - begin, job.kCostsPerPart));
  const CostRange<Cost> range = reduce_over_block(survey(job.costs + begin, count, threadIdx.x, kBlockThreads),
                                                  [](CostRange<Cost> a, const CostRange<Cost>& b) {
                                                    a.add(b);
                                                    return a;
                                                  });
  if (threadIdx.x == 0) job.parts[blockIdx.x] = range;
}

template <class Cost>
__global__ void cheapest_kernel(const CheapestLabels<Cost> job) {
  if (thread_item() < job.costs.sites()) job.labels[thread_item()] = cheapest_label(job.costs, thread_item());
}

template <class Cost>
__global__ void energy_kernel(const SumEnergy<Cost> job) {
  const int end = smaller<int>((blockIdx.x + 1) * job.kSitesPerPart, job.costs.sites());
  double energy = 0;
  for (int site = blockIdx.x * job.kSitesPerPart + threadIdx.x; site < end; site += kBlockThreads) {
    energy += site_energy(job.costs, job.labels, site % job.costs.width, site / job.costs.width);
  }
  energy = sum_over_block(energy);
  if (threadIdx.x == 0) job.parts[blockIdx.x] = energy;
}

}  // namespace

template <class Cost>
void SurveyCosts<Cost>::run(Stream stream) const {
  launch(stream, survey_kernel<Cost>, {.blocks = dim3(ceil_div(count, kCostsPerPart))}, *this);
}

template <class Cost>
void CheapestLabels<Cost>::run(Stream stream) const {
  launch(stream, cheapest_kernel<Cost>, shape_for_items(costs.sites()), *this);
}

template <class Cost>
void SumEnergy<Cost>::run(Stream stream) const {
  launch(stream, energy_kernel<Cost>, {.blocks = dim3(ceil_div(costs.sites(), kSitesPerPart))}, *this);
}

template void SurveyCosts<std::int32_t>::run(Stream) const;
template void SurveyCosts<float>::run(Stream) const;
template void CheapestLabels<std::int32_t>::run(Stream) const;
template void CheapestLabels<float>::run(Stream) const;
template void SumEnergy<std::int32_t>::run(Stream) const;
template void SumEnergy<float>::run(Stream) const;

}  // namespace julesz
