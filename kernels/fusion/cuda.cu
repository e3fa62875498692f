#include "kernels/common/add_to.cuh"
#include "kernels/common/launch.cuh"
#include "kernels/fusion/rule.hpp"

namespace julesz {
namespace {

__global__ void bond_kernel(const BondDifferences job) {
  const BondPlanes& bonds = job.regions.bonds;
  const auto word = static_cast<int>(thread_item());
  if (word < bonds.plane_words()) bond_word(job, word % bonds.row_words(), word / bonds.row_words());
}

template <class Cost>
__global__ void weigh_kernel(const ChooseRegions<Cost> job) {
  const auto site = static_cast<int>(thread_item());
  if (site >= job.costs.sites() || !differs(job, site)) return;
  add_to(job.losses[job.regions.parents[site]], site_loss(job, site));
}

template <class Cost>
__global__ void keep_kernel(const ChooseRegions<Cost> job) {
  if (thread_item() < job.costs.sites()) keep_better(job, thread_item());
}

}  // namespace

void BondDifferences::run(Stream stream) const {
  launch(stream, bond_kernel, shape_for_items(regions.bonds.plane_words()), *this);
}

template <class Cost>
void ChooseRegions<Cost>::run(Stream stream) const {
  launch(stream, weigh_kernel<Cost>, shape_for_items(costs.sites()), *this);
  launch(stream, keep_kernel<Cost>, shape_for_items(costs.sites()), *this);
}

template void ChooseRegions<std::int32_t>::run(Stream) const;
template void ChooseRegions<float>::run(Stream) const;

}  // namespace julesz
