// Union-find by tiles in shared memory, and then across their seams. A job here is anything with a `forest`.
#pragma once

#include "kernels/common/phases.cuh"
#include "kernels/components/operations.hpp"

namespace julesz {

/// Safe beside other finds and unions: a parent is only ever replaced by another ancestor.
__device__ inline std::uint32_t find_and_halve(volatile std::uint32_t* parents, std::uint32_t site) {
  for (std::uint32_t parent = parents[site]; parent != site; parent = parents[site]) {
    const std::uint32_t grandparent = parents[parent];
    if (grandparent == parent) return parent;
    parents[site] = grandparent;
    site = grandparent;
  }
  return site;
}

__device__ inline void unite(std::uint32_t* parents, std::uint32_t a, std::uint32_t b) {
  while (true) {
    a = find_and_halve(parents, a);
    b = find_and_halve(parents, b);
    if (a == b) return;
    const std::uint32_t greater = larger(a, b);
    b = smaller(a, b);
    a = atomicCAS(&parents[greater], greater, b);
    if (a == greater) return;
  }
}

/// For when no union is under way.
__device__ inline std::uint32_t find_root(const std::uint32_t* parents, std::uint32_t site) {
  for (std::uint32_t parent = parents[site]; parent != site; parent = parents[site]) site = parent;
  return site;
}

inline constexpr int kTileSide = 64;

JULESZ_RULE int tiles_along(int length) { return ceil_div(length, kTileSide); }

/// Gives each site the least site that it is joined to within its tile.
struct LinkTiles {
  static constexpr int kUnitsPerBlock = 1;

  template <class Job>
  JULESZ_RULE static std::int64_t units(const Job& job) {
    return std::int64_t{tiles_along(job.forest.bonds.width)} * tiles_along(job.forest.bonds.height);
  }

  template <class Job>
  __device__ static void run(const Job& job, const Share& share) {
    __shared__ Tile tile;
    const BondPlanes& bonds = job.forest.bonds;
    const unsigned across = tiles_along(bonds.width);
    for (unsigned index = share.block; index < units(job); index += share.blocks) {
      const int left = index % across * kTileSide;
      const int top = index / across * kTileSide;
      tile.load(bonds, share.lattice, left, top);
      __syncthreads();
      tile.start_runs();
      __syncthreads();
      tile.join_rows();
      __syncthreads();
      tile.store(bonds, job.forest.parents_in(share.lattice), left, top);
      __syncthreads();
    }
  }

 private:
  // A row takes one place more than its sites, so that the threads of a warp use different banks.
  static constexpr int kPitch = kTileSide + 1;
  static constexpr int kThreadSites = kTileSide * kTileSide / kBlockThreads;

  /// While linking, a thread has 16 sites of a row, and a warp has the same sites of 32 rows.
  struct Tile {
    std::uint64_t to_left[kTileSide];  ///< For each row, the sites that are bonded to the one before.
    std::uint64_t to_above[kTileSide];
    std::uint32_t parents[kTileSide * kPitch];

    __device__ static int row() { return threadIdx.x % kTileSide; }
    __device__ static int first_column() { return threadIdx.x / kTileSide * kThreadSites; }

    __device__ static std::uint64_t read_row(const BondPlanes& bonds, const std::uint32_t* words, int left) {
      return words[left / 32] | (left + 32 < bonds.width ? std::uint64_t{words[left / 32 + 1]} << 32U : 0);
    }

    __device__ void load(const BondPlanes& bonds, int lattice, int left, int top) {
      const int y = top + row();
      if (threadIdx.x < kTileSide) {
        to_left[row()] = y < bonds.height ? read_row(bonds, bonds.right(lattice, y), left) << 1U : 0;
      } else if (threadIdx.x < 2 * kTileSide) {
        to_above[row()] = row() > 0 && y < bonds.height ? read_row(bonds, bonds.down(lattice, y - 1), left) : 0;
      }
    }

    __device__ void start_runs() {
      const std::uint64_t starts = ~to_left[row()];
      const int first = first_column();
      std::uint32_t start = row() * kPitch + first - __clzll(starts << (63 - first));
      const auto own_starts = static_cast<std::uint32_t>(starts >> first);
#pragma unroll
      for (int i = 0; i < kThreadSites; ++i) {
        const std::uint32_t site = row() * kPitch + first + i;
        if ((own_starts >> i & 1U) != 0) start = site;
        parents[site] = start;
      }
    }

    __device__ void join_rows() {
      if (row() == 0) return;
      const std::uint64_t up = to_above[row()];
      const std::uint64_t closes_a_square = up << 1U & to_left[row()] & to_left[row() - 1];
      std::uint32_t needed = (up & ~closes_a_square) >> first_column() & low_bits(kThreadSites);
      for (; needed != 0; needed &= needed - 1) {
        const std::uint32_t site = row() * kPitch + first_column() + __ffs(needed) - 1;
        unite(parents, site, site - kPitch);
      }
    }

    __device__ void store(const BondPlanes& bonds, std::uint32_t* out, int left, int top) {
      const int x = threadIdx.x % kTileSide;
      if (left + x >= bonds.width) return;
      for (int y = threadIdx.x / kTileSide; y < smaller(kTileSide, bonds.height - top);
           y += kBlockThreads / kTileSide) {
        const std::uint32_t root = find_and_halve(parents, y * kPitch + x);
        out[bonds.site(left + x, top + y)] = bonds.site(left + root % kPitch, top + root / kPitch);
      }
    }
  };
};

/// Calls `Visit::bond(parents, a, b)` for each bond that leaves a tile or wraps.
template <class Visit>
struct AlongSeams {
  static constexpr int kUnitsPerBlock = 1;

  JULESZ_RULE static std::int64_t level_sites(const BondPlanes& bonds) {
    return std::int64_t{tiles_along(bonds.height)} * bonds.width;
  }
  JULESZ_RULE static std::int64_t sites(const BondPlanes& bonds) {
    return level_sites(bonds) + std::int64_t{tiles_along(bonds.width)} * bonds.height;
  }

  template <class Job>
  JULESZ_RULE static std::int64_t units(const Job& job) {
    return units_for(sites(job.forest.bonds));
  }

  template <class Job>
  __device__ static void run(const Job& job, const Share& share) {
    const BondPlanes& bonds = job.forest.bonds;
    std::uint32_t* parents = job.forest.parents_in(share.lattice);
    for (std::int64_t item = share.thread(); item < sites(bonds); item += share.threads()) {
      const bool level = item < level_sites(bonds);
      const auto index = static_cast<unsigned>(level ? item : item - level_sites(bonds));
      const unsigned length = level ? bonds.width : bonds.height;
      const int along = index % length;
      const int across = smaller<int>((index / length + 1) * kTileSide, level ? bonds.height : bonds.width) - 1;
      const int x = level ? along : across;
      const int y = level ? across : along;
      if (!has_bond(level ? bonds.down(share.lattice, y) : bonds.right(share.lattice, y), x)) continue;
      const std::uint32_t other =
          level ? bonds.site(x, next_on_circle(y, bonds.height)) : bonds.site(next_on_circle(x, bonds.width), y);
      Visit::bond(parents, parents[bonds.site(x, y)], parents[other]);
    }
  }
};

struct JoinTiles : AlongSeams<JoinTiles> {
  __device__ static void bond(std::uint32_t* parents, std::uint32_t a, std::uint32_t b) { unite(parents, a, b); }
};

/// Points the tiles' roots at their components', so that the many sites below them have little to climb.
struct ShortenPaths : AlongSeams<ShortenPaths> {
  __device__ static void bond(std::uint32_t* parents, std::uint32_t a, std::uint32_t b) {
    const std::uint32_t root = find_root(parents, a);
    if (parents[a] != root) parents[a] = root;
    if (parents[b] != root) parents[b] = root;
  }
};

}  // namespace julesz
