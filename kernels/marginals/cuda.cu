#include <cub/block/block_scan.cuh>

#include "kernels/marginals/rule.hpp"
#include "kernels/responses/patch_responses.cuh"

namespace julesz {
namespace {

// A block builds one filter's transfer.
__global__ void __launch_bounds__(kTargetBins) build_transfers_kernel(const BuildTransfers build) {
  using Scan = cub::BlockScan<int2, kTargetBins, cub::BLOCK_SCAN_WARP_SCANS>;
  __shared__ Scan::TempStorage scratch;
  __shared__ int target[kTargetBins];
  __shared__ int own[kTargetBins];
  const int filter = blockIdx.x;
  const int bin = threadIdx.x;
  int2 counts = {build.target_counts[filter * kTargetBins + bin],
                 bin < kTransferBins ? build.counts[filter * kTransferBins + bin] : 0};
  Scan(scratch).InclusiveScan(counts, counts, [](int2 a, int2 b) { return int2{a.x + b.x, a.y + b.y}; });
  target[bin] = counts.x;
  own[bin] = counts.y;
  __syncthreads();
  if (bin < kTransferBins) build_segment(build, filter, bin, target, own);
}

/// A block finds the corrections of 16 x 16 patches, keeps them in shared memory, and then updates the cells that
/// hear from those patches alone. A warp takes a row of patches, and then a row of cells.
template <int kLanes, int kStride, int kGroups>
class MarginalTile {
  static constexpr int kReach = kPatchSide / kStride;
  static constexpr int kPatches = kWarpRows;
  static constexpr int kCells = kPatches - kReach + 1;
  static constexpr int kFilterTerms = kPatchPixels * kLanes;
  static constexpr int kDualTerms = kReach * kReach * kGroups * kFilterGroup;
  static constexpr int kCellValues = kStride * kStride * kLanes;
  static constexpr int kDualTiles = ceil_div(kCellValues, kTileColumns);
  using Filters = SharedColumns<kFilterGroup / kTileColumns>;
  using Duals = SharedColumns<kDualTiles>;

 public:
  struct Shared {
    SplitTerms corrections[kGroups][kPatches][kPatches][kQuadThreads];
    // The duals take the filters' place, which keeps the largest tile within Turing's 64 KiB.
    union {
      struct {
        uint4 taps[kGroups][Filters::bytes(kFilterTerms) / sizeof(uint4)];
        Transfer transfers[kGroups * kFilterGroup];
      } filtering;
      uint4 duals[Duals::bytes(kDualTerms) / sizeof(uint4)];
    };
  };

  static LaunchShape shape(const PatchGrid& grid) {
    return {.blocks = dim3(ceil_div(grid.across.cells, kCells), ceil_div(grid.down.cells, kCells)),
            .shared_bytes = sizeof(Shared)};
  }

  __device__ MarginalTile(const MatchMarginals& match, Shared& shared) : match_(match), shared_(shared) {}

  __device__ void run() const {
    load_filters();
    __syncthreads();
    for (int row = warp_in_block(); row < kPatches; row += kBlockWarps) {
      for (int group = 0; group < kGroups; ++group) {
        __syncwarp();  // Keeps the compiler from holding whole banks in registers across these loops.
        correct_patches(row, group);
      }
    }
    __syncthreads();
    Duals(shared_.duals, kDualTerms).fill(match_.duals, kCellValues);
    __syncthreads();
    for (int row = warp_in_block(); row < kCells; row += kBlockWarps) {
      __syncwarp();
      update_cells(row);
    }
  }

 private:
  __device__ Filters filters(int group) const { return {shared_.filtering.taps[group], kFilterTerms}; }

  __device__ void load_filters() const {
    for (int group = 0; group < kGroups; ++group) {
      filters(group).fill(match_.taps + group * kFilterGroup * kFilterTerms);
    }
    for (int i = threadIdx.x; i < sizeof(shared_.filtering.transfers) / sizeof(uint4); i += kBlockThreads) {
      reinterpret_cast<uint4*>(shared_.filtering.transfers)[i] = reinterpret_cast<const uint4*>(match_.transfers)[i];
    }
  }

  __device__ static int patch_corner(const GridAxis& axis, int tile, int patch) {
    return wrapped(axis.offset + (tile * kCells + patch - (kReach - 1)) * kStride, axis.length);
  }

  __device__ void correct_patches(int row, int group) const {
    const int y = patch_corner(match_.grid.down, blockIdx.y, row);
    const Point upper{patch_corner(match_.grid.across, blockIdx.x, warp_row(0)), y};
    const Point lower{patch_corner(match_.grid.across, blockIdx.x, warp_row(1)), y};
    const auto responses = patch_responses<kLanes>(match_.source, upper, lower, filters(group));
    int corrections[2][kThreadTerms];
#pragma unroll
    for (int i = 0; i < kThreadTerms; ++i) {
      const Transfer& transfer =
          shared_.filtering.transfers[group * kFilterGroup + member_of_quad() * kThreadTerms + i];
#pragma unroll
      for (int half = 0; half < 2; ++half) {
        const int position = transfer.axis.position(responses.at(half, i));
        corrections[half][i] =
            correction_at(position, transfer.segments[bin_at(position, kTransferBins)], transfer.correction_scale);
      }
    }
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      const auto pair = [&](int i) -> unsigned { return pair_of(corrections[half][i], corrections[half][i + 1]); };
      shared_.corrections[group][row][warp_row(half)][member_of_quad()] =
          split_terms({pair(0), pair(2), pair(4), pair(6)});
    }
  }

  __device__ void update_cells(int row) const {
    const Duals duals(shared_.duals, kDualTerms);
    WideSums<kDualTiles> sums;
#pragma unroll
    for (int step = 0; step < kDualTerms / kStepTerms; ++step) {
      const int up = step / kGroups / kReach;
      const int left = step / kGroups % kReach;
      const auto& patches = shared_.corrections[step % kGroups][row + kReach - 1 - up];
      // The warp's last rows are not cells of this tile; they read any patch, and are dropped.
      const int lower = smaller(warp_row(1) + kReach - 1 - left, kPatches - 1);
      sums.add(patches[warp_row(0) + kReach - 1 - left][member_of_quad()], patches[lower][member_of_quad()], duals,
               step);
    }
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      if (warp_row(half) < kCells) write_cell(sums, half, row);
    }
  }

  /// A thread's pixels lie in one column of its cell.
  __device__ void write_cell(const WideSums<kDualTiles>& sums, int half, int row) const {
    constexpr int kThreadPixels = Duals::kPerThread / kLanes;
    const PatchGrid& grid = match_.grid;
    const int first = member_of_quad() * kThreadPixels;
    const int across = (blockIdx.x * kCells + warp_row(half)) * kStride + first / kStride;
    const int down = (blockIdx.y * kCells + row) * kStride + first % kStride;
    if (first >= kStride * kStride || across >= grid.across.length) return;
    const int x = grid.across.pixel(across);
    Texel<kLanes> texels[kThreadPixels];
#pragma unroll
    for (int i = 0; i < kThreadPixels; ++i) {
      texels[i] = match_.source.texel<kLanes>(x, grid.down.pixel(smaller(down + i, grid.down.length - 1)));
    }
#pragma unroll
    for (int i = 0; i < kThreadPixels; ++i) {
      if (down + i >= grid.down.length) return;
      Texel<kLanes>& out = match_.destination.texel<kLanes>(x, grid.down.pixel(down + i));
      int movement[kLanes];
      for (int lane = 0; lane < kLanes; ++lane)
        movement[lane] = update_of(sums.at(half, i * kLanes + lane), match_.gain);
      Texel<kLanes>& texel = texels[i];
      if (match_.momentum != 0) {
        const Texel<kLanes> earlier = out;
        for (int lane = 0; lane < kLanes; ++lane) {
          movement[lane] += drift(texel.values[lane], earlier.values[lane], match_.momentum);
        }
      }
      for (int lane = 0; lane < kLanes; ++lane) texel.values[lane] = moved(texel.values[lane], movement[lane]);
      out = texel;
    }
  }

  const MatchMarginals& match_;
  Shared& shared_;
};

template <class Tile>
__global__ void __launch_bounds__(kBlockThreads, 2) match_kernel(const MatchMarginals match) {
  extern __shared__ uint4 shared[];
  Tile(match, *reinterpret_cast<typename Tile::Shared*>(shared)).run();
}

}  // namespace

void BuildTransfers::run(Stream stream) const {
  launch(stream, build_transfers_kernel, {.blocks = dim3(filters), .threads = kTargetBins}, *this);
}

void MatchMarginals::run(Stream stream) const {
  with_lanes(source, [&](auto lanes) {
    with_stride(grid, [&](auto stride) {
      with_constant<1, 2>(filters / kFilterGroup, [&](auto groups) {
        using Tile = MarginalTile<lanes, stride, groups>;
        launch(stream, match_kernel<Tile>, Tile::shape(grid), *this);
      });
    });
  });
}

}  // namespace julesz
