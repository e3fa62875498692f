#pragma once

#include "kernels/common/launch.cuh"
#include "kernels/random/coins.hpp"

namespace julesz {

/// A warp's words with open coins. Few have any, so they wait in shared memory until there is one for each lane.
/// The whole warp makes each call together.
template <int kClasses>
class OpenCoins {
 public:
  /// Heads turn over bits of `words`.
  __device__ OpenCoins(const Odds<kClasses>& odds, const Draws& draws, std::uint32_t first_draw, std::uint32_t* words)
      : odds_(odds), draws_(draws), first_draw_(first_draw), words_(words) {
    __shared__ Entry entries[kBlockWarps][2 * kWarp];
    entries_ = entries[threadIdx.x / kWarp];
  }

  /// The word must already hold the toss's outcome.
  __device__ void add(std::uint32_t position, std::uint32_t open, const CoinClasses<kClasses, std::uint32_t>& classes) {
    const unsigned adding = __ballot_sync(kWholeWarp, open != 0);
    if (open != 0) entries_[count_ + __popc(adding & lower_lanes_)] = {position, open, classes};
    count_ += __popc(adding);
    if (count_ >= kWarp) settle_last();
  }

  /// Settles up to a warp's worth. Call it once more after the last `add`.
  __device__ void settle_last() {
    __syncwarp();
    const int index = count_ - 1 - static_cast<int>(threadIdx.x % kWarp);
    if (index >= 0) {
      Entry entry = entries_[index];
      std::uint32_t heads = 0;
      for (std::uint32_t draw = first_draw_ + kFirstSettlingDraw; entry.open != 0; ++draw) {
        heads |= settle_four(odds_, entry.classes, draws_.at(entry.position, draw), entry.open);
      }
      if (heads != 0) atomicXor(words_ + entry.position, heads);
    }
    count_ = larger(count_ - kWarp, 0);
    __syncwarp();
  }

 private:
  struct alignas(16) Entry {
    std::uint32_t position;
    std::uint32_t open;
    CoinClasses<kClasses, std::uint32_t> classes;
  };

  const Odds<kClasses>& odds_;
  const Draws draws_;
  std::uint32_t first_draw_;
  std::uint32_t* words_;
  Entry* entries_;
  int count_ = 0;
  unsigned lower_lanes_ = (1U << threadIdx.x % kWarp) - 1;
};

}  // namespace julesz
