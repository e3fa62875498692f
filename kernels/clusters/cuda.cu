#include "kernels/clusters/rule.hpp"
#include "kernels/components/phases.cuh"
#include "kernels/random/open_coins.cuh"
#include "kernels/spins/sweeps.cuh"

namespace julesz {
namespace {

template <int kBits>
struct OpenBonds {
  static constexpr int kUnitsPerBlock = 16;

  JULESZ_RULE static std::int64_t units(const DrawBonds& job) { return units_for(job.forest.bonds.plane_words()); }

  __device__ static void run(const DrawBonds& job, const Share& share) {
    const BondPlanes& bonds = job.forest.bonds;
    const Odds<1> odds = job.odds[share.lattice / job.sweeps.replicas];
    const Draws draws = bond_draws(job, share.lattice);
    const auto words = static_cast<std::uint32_t>(bonds.plane_words());
    // Bonds down follow those to the right, in memory and in the positions of their draws.
    std::uint32_t* planes = bonds.right(share.lattice);
    OpenCoins<1> open(odds, draws, 0, planes);
    for (std::uint32_t index = share.thread(); index / kWarp * kWarp < words; index += share.threads()) {
      Likeness alike{};
      if (index < words) {
        const RowComparison<kBits> row(job.sweeps.spins, share.lattice, index / bonds.row_words());
        alike = bondable<kBits, false>(job.sweeps.spins, row, index % bonds.row_words());
      }
#pragma unroll 1
      for (int direction = 0; direction < 2; ++direction) {
        const std::uint32_t position = direction * words + index;
        const std::uint32_t allowed = direction == 0 ? alike.right : alike.down;
        const auto coins = toss<1, std::uint32_t>(odds, {}, draws.at(position, 0), draws.at(position, 1));
        if (index < words) planes[position] = coins.outcome & allowed;
        open.add(position, coins.open & allowed, {});
      }
    }
    open.settle_last();
  }
};

struct DrawFreshLabels {
  static constexpr int kUnitsPerBlock = 16;

  JULESZ_RULE static std::int64_t units(const ClusterSweeps& job) { return units_for(job.fresh_words()); }

  __device__ static void run(const ClusterSweeps& job, const Share& share) {
    const Draws draws = job.sweeps.draws(Purpose::kClusterLabels, share.lattice);
    const auto words = static_cast<std::uint32_t>(job.fresh_words());
    for (std::uint32_t word = share.thread(); word < words; word += share.threads()) {
      job.fresh_in(share.lattice)[word] = uniform_labels(draws.at(word), job.sweeps.spins.states);
    }
  }
};

// A warp relabels 32 columns of a pair of rows.
template <int kBits>
struct TakeRootsLabels {
  static constexpr int kUnitsPerBlock = 8;

  JULESZ_RULE static std::int64_t units(const ClusterSweeps& job) {
    return units_for(std::int64_t{job.sweeps.spins.pairs()} * job.forest.bonds.row_words() * kWarp);
  }

  __device__ static void run(const ClusterSweeps& job, const Share& share) {
    const SpinPlanes& spins = job.sweeps.spins;
    const BondPlanes& bonds = job.forest.bonds;
    const std::uint32_t* parents = as_base(job.forest.parents_in(share.lattice));
    const std::uint32_t* fresh = as_base(job.fresh_in(share.lattice));
    const unsigned across = bonds.row_words();
    for (unsigned index = share.block * kBlockWarps + threadIdx.x / kWarp; index < spins.pairs() * across;
         index += share.blocks * kBlockWarps) {
      const int pair = index / across;
      const int x = index % across * kWarp + threadIdx.x % kWarp;
      // The two colours climb together, so that their waits for memory overlap.
      std::uint32_t roots[2];
      bool exists[2];
#pragma unroll
      for (int colour = 0; colour < 2; ++colour) {
        const int y = 2 * pair + (x + colour) % 2;
        exists[colour] = x < spins.width && y < spins.height;
        roots[colour] = exists[colour] ? parents[bonds.site(x, y)] : 0;
      }
      while (true) {
        const std::uint32_t above[2] = {parents[roots[0]], parents[roots[1]]};
        if (above[0] == roots[0] && above[1] == roots[1]) break;
        roots[0] = above[0];
        roots[1] = above[1];
      }
      const std::uint8_t labels[2] = {fresh_label<kBits>(fresh, roots[0]), fresh_label<kBits>(fresh, roots[1])};
#pragma unroll
      for (int colour = 0; colour < 2; ++colour) {
        std::uint32_t* row = spins.plane(share.lattice, colour) + std::int64_t{pair} * spins.row_words();
        if constexpr (kBits == 1) {
          const std::uint32_t word = __ballot_sync(kWholeWarp, exists[colour] && labels[colour] != 0);
          if (x % kWarp == 0) row[x / kWarp] = word;
        } else if (exists[colour]) {
          reinterpret_cast<std::uint8_t*>(row)[x] = labels[colour];
        }
      }
    }
  }
};

template <int kBits>
using ClusterPhases = PhaseList<OpenBonds<kBits>, LinkTiles, JoinTiles, ShortenPaths, DrawFreshLabels,
                                TakeRootsLabels<kBits>, Census<kBits>>;

}  // namespace

void DrawBonds::run(Stream stream) const {
  with_bits(sweeps.spins,
            [&](auto bits) { PhaseList<OpenBonds<bits>>::launch_each(stream, *this, sweeps.spins.lattices); });
}

void ClusterSweeps::run(Stream stream) const {
  with_bits(sweeps.spins, [&](auto bits) { run_sweeps<ClusterPhases<bits>>(stream, *this, kTileSide * kTileSide); });
}

}  // namespace julesz
