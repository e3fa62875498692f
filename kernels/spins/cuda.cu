#include "kernels/common/launch.cuh"
#include "kernels/spins/rule.hpp"

namespace julesz {
namespace {

template <int kBits>
__global__ void start_kernel(const StartSpins start) {
  if (thread_item() < 2 * start.spins.plane_words()) start_word<kBits>(start, blockIdx.y, thread_item());
}

}  // namespace

void StartSpins::run(Stream stream) const {
  LaunchShape shape = shape_for_items(2 * spins.plane_words());
  shape.blocks.y = spins.lattices;
  with_bits(spins, [&](auto bits) { launch(stream, start_kernel<bits>, shape, *this); });
}

}  // namespace julesz
