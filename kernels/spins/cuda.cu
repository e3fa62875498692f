#include "kernels/common/launch.cuh"
#include "kernels/spins/rule.hpp"

namespace julesz {
namespace {

template <int kBits>
__global__ void randomise_kernel(const RandomiseSpins randomise) {
  if (thread_item() < 2 * randomise.spins.plane_words()) randomise_word<kBits>(randomise, blockIdx.y, thread_item());
}

}  // namespace

void RandomiseSpins::run(Stream stream) const {
  LaunchShape shape = shape_for_items(2 * spins.plane_words());
  shape.blocks.y = spins.lattices;
  with_bits(spins, [&](auto bits) { launch(stream, randomise_kernel<bits>, shape, *this); });
}

}  // namespace julesz
