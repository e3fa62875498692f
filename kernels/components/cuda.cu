#include "kernels/components/phases.cuh"

namespace julesz {
namespace {

struct PointAtRoots {
  static constexpr int kUnitsPerBlock = 8;

  static std::int64_t units(const LabelComponents& job) { return units_for(job.forest.bonds.sites()); }

  __device__ static void run(const LabelComponents& job, const Share& share) {
    std::uint32_t* parents = job.forest.parents;
    for (std::int64_t site = share.thread(); site < job.forest.bonds.sites(); site += share.threads()) {
      parents[site] = find_root(parents, parents[site]);
    }
  }
};

}  // namespace

void LabelComponents::run(Stream stream) const {
  PhaseList<LinkTiles, JoinTiles, ShortenPaths, PointAtRoots>::launch_each(stream, *this, 1);
}

}  // namespace julesz
