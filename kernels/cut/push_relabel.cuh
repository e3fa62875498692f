// The GPU's maximum flow: push-relabel, a tile at a time in registers and shared memory.
//
// Each launch takes a list of tiles and leaves a list for the next. It works out its phase from the last launch's
// record, so the host can enqueue many launches without waiting.
#pragma once

#include "kernels/common/launch.cuh"
#include "kernels/cut/tiles.cuh"

namespace julesz {

/// Lowers heights to the exact distance from a sink. With `kFromSources` it instead gives height 0 to every site that
/// a source reaches. The first launch starts afresh, and later ones carry news across the tiles' borders.
template <bool kFromSources, int kArcs, class Flow>
__device__ void spread_heights(const FlowNetwork<Flow>& network, const Tile& tile, bool afresh, const TileList& next,
                               TileHeights& heights) {
  constexpr int kRise = kFromSources ? 0 : 1;
  const auto first_height = [&](int site) {
    if (!afresh) return height_of(network.levels[site]);
    return (kFromSources ? network.excess()[site] > 0 : network.excess()[site] < 0) ? 0 : kUnreachable;
  };
  // Whether `site` may take its height from the site along `arc`.
  const auto leans = [&](int site, int arc) {
    return (kFromSources ? network.residual(opposite(arc))[site + network.offset(arc)] : network.residual(arc)[site]) >
           0;
  };
  const int before = heights.load(tile, first_height);
  unsigned open = 0;
  JULESZ_UNROLL
  for (int arc = 0; arc < kArcs; ++arc) {
    if (before > 0 && tile.in_grid() && tile.in_grid(arc) && leans(tile.site(), arc)) open |= 1U << arc;
  }
  int height = before;
  for (bool lowered = true; __syncthreads_or(lowered);) {
    const int last = height;
    JULESZ_UNROLL
    for (int arc = 0; arc < kArcs; ++arc) {
      if (open >> arc & 1U) height = smaller(height, heights.beside(arc) + kRise);
    }
    lowered = height < last;
    if (lowered) heights.set(height);
  }
  if (!tile.in_grid()) return;
  if (afresh || height < before) network.levels[tile.site()] = level_of(height);
  if (height == before) return;
  JULESZ_UNROLL
  for (int arc = 0; arc < kArcs; ++arc) {
    if (tile.holds(arc) || !tile.in_grid(arc) || heights.beside(arc) <= height + kRise) continue;
    if (leans(tile.site() + network.offset(arc), opposite(arc))) next.add(tile.x + arc_x(arc), tile.y + arc_y(arc));
  }
}

/// Pushes and relabels in lockstep, along the arcs inside the tile. The tiling shifts from launch to launch, so every
/// arc gets its turn and no two blocks write the same word.
template <int kArcs, class Flow>
__device__ void discharge(const FlowNetwork<Flow>& network, const Tile& tile, const TileList& next,
                          TileHeights& heights) {
  constexpr int kSteps = 24;
  // One word for each edge, which its higher end writes and its lower end reads.
  __shared__ Flow sent[kArcs / 2][kCutTileSide * kCutTileSide];
  const auto word_of = [&](int arc) -> Flow& {
    return sent[arc / 2][threadIdx.x + (arc % 2 == 0 ? 0 : arc_y(arc) * kCutTileSide + arc_x(arc))];
  };
  Flow excess = tile.in_grid() ? network.excess()[tile.site()] : 0;
  const bool has_work = excess > 0 && height_of(network.levels[tile.site()]) < kUnreachable;
  if (!__syncthreads_or(has_work)) return;

  // A height outside the tile may be out of date. It is then too low, which is safe.
  int height = heights.load(tile, [&](int site) { return height_of(network.levels[site]); });
  Flow residuals[kArcs];
  unsigned inside = 0;
  JULESZ_UNROLL
  for (int arc = 0; arc < kArcs; ++arc) {
    residuals[arc] = tile.in_grid() ? network.residual(arc)[tile.site()] : 0;
    if (tile.holds(arc)) inside |= 1U << arc;
  }
  bool busy = true;
  for (int step = 0; __syncthreads_or(busy) && step < kSteps; ++step) {
    const bool active = excess > 0 && height < kUnreachable;
    busy = false;
    unsigned higher = 0;
    bool has_way_down = false;
    JULESZ_UNROLL
    for (int arc = 0; arc < kArcs; ++arc) {
      const int other = heights.beside(arc);
      if (other > height) higher |= 1U << arc;
      if (other >= height) continue;
      if (inside >> arc & 1U) {
        const Flow amount = active ? smaller(excess, residuals[arc]) : 0;
        busy |= amount > 0;
        excess -= amount;
        residuals[arc] -= amount;
        word_of(arc) = amount;
      }
      has_way_down |= residuals[arc] > 0;
    }
    __syncthreads();
    JULESZ_UNROLL
    for (int arc = 0; arc < kArcs; ++arc) {
      if (!((inside & higher) >> arc & 1U)) continue;
      const Flow amount = word_of(arc);
      excess += amount;
      residuals[arc] += amount;
    }
    // Sites with no excess rise too, which steers flow away from spent sinks before it gets there.
    const bool rises = excess >= 0 && !has_way_down && height < kUnreachable;
    if (rises) {
      height = kUnreachable;
      JULESZ_UNROLL
      for (int arc = 0; arc < kArcs; ++arc) {
        if (residuals[arc] > 0) height = smaller(height, heights.beside(arc) + 1);
      }
      heights.set(height);
    }
    busy |= rises && excess > 0;
  }
  if (!tile.in_grid()) return;
  network.excess()[tile.site()] = excess;
  network.levels[tile.site()] = level_of(height);
  JULESZ_UNROLL
  for (int arc = 0; arc < kArcs; ++arc) network.residual(arc)[tile.site()] = residuals[arc];
  if (excess > 0 && height < kUnreachable) next.add(tile.x, tile.y);
}

inline constexpr int kBlocksPerMultiprocessor = 2;

enum class FlowPhase : int { kRelabel, kPush, kMark, kFinished };

/// What a launch did. Its blocks count the last field, which the launch before it cleared.
struct LaunchRecord {
  FlowPhase phase;
  int age;     ///< Earlier launches of this phase.
  int credit;  ///< Relabelling earns it and pushing spends it, so that neither can waste much more than half the time.
  int tiles_listed;
};

__device__ inline LaunchRecord launch_after(const LaunchRecord& last) {
  using enum FlowPhase;
  constexpr int kMostCredit = 1 << 30;
  // In tiles. A launch with few of them still takes as long as one for each multiprocessor.
  const int cost = larger<int>(last.tiles_listed, gridDim.x / kBlocksPerMultiprocessor);
  const bool more = last.tiles_listed > 0;
  const int age = last.age + 1;
  switch (last.phase) {
    case kRelabel:
      return more ? LaunchRecord{kRelabel, age, smaller(last.credit + cost, kMostCredit)}
                  : LaunchRecord{kPush, 0, last.credit};
    case kPush:
      // Heights never overestimate, so excess at an unreachable height stays where it is.
      if (!more) return {kMark};
      if (age >= kShifts && last.credit < cost) return {kRelabel};
      return {kPush, age, last.credit - cost};
    default:
      return more ? LaunchRecord{kMark, age} : LaunchRecord{kFinished};
  }
}

/// The scratch holds three records, two lists of tiles, and a flag for each tile of each list.
inline constexpr int kRecords = 3;
inline constexpr int kRecordWords = kRecords * sizeof(LaunchRecord) / sizeof(std::int32_t);

template <class Flow>
struct FlowLaunch {
  static constexpr const char* kName = AdvanceFlow<Flow>::kName;
  AdvanceFlow<Flow> job;
  bool first;
  int turn;  ///< The launch's number, modulo 2 x kRecords.
};

template <class Flow, int kArcs>
__global__ void __launch_bounds__(kCutTileSide* kCutTileSide) flow_kernel(const FlowLaunch<Flow> launch) {
  using enum FlowPhase;
  __shared__ TileHeights heights;
  const FlowNetwork<Flow>& network = launch.job.network;
  auto* records = reinterpret_cast<LaunchRecord*>(launch.job.scratch);
  const LaunchRecord last = records[(launch.turn + kRecords - 1) % kRecords];
  const LaunchRecord now = launch.first ? LaunchRecord{kRelabel} : launch_after(last);
  LaunchRecord& record = records[launch.turn % kRecords];
  if (blockIdx.x == 0 && threadIdx.x == 0) {
    record.phase = now.phase;
    record.age = now.age;
    record.credit = now.credit;
    records[(launch.turn + 1) % kRecords].tiles_listed = 0;
    *launch.job.finished = now.phase == kFinished;
  }
  if (now.phase == kFinished) return;

  const Size size{network.width, network.height};
  const Tiling tiling(size, now.phase == kPush ? now.age : 0);
  const auto list_at = [&](int turn) { return launch.job.scratch + kRecordWords + turn % 2 * 2 * tiling.most_tiles(); };
  std::int32_t* listed = list_at(launch.turn);
  const TileList next{Tiling(size, now.phase == kPush ? now.age + 1 : 0), &record.tiles_listed,
                      list_at(launch.turn + 1)};
  // A phase starts with every tile, and that also clears the flags of a list which the last phase left unfinished.
  const int count = now.age == 0 ? tiling.most_tiles() : last.tiles_listed;
  for (int index = blockIdx.x; index < count; index += gridDim.x) {
    const int number = now.age == 0 ? index : listed[index];
    if (threadIdx.x == 0) listed[tiling.most_tiles() + number] = 0;
    const Tile tile(tiling, number);
    if (tile.is_empty()) continue;
    if (now.phase == kPush) {
      discharge<kArcs>(network, tile, next, heights);
    } else if (now.phase == kRelabel) {
      spread_heights<false, kArcs>(network, tile, now.age == 0, next, heights);
    } else {
      spread_heights<true, kArcs>(network, tile, now.age == 0, next, heights);
    }
    __syncthreads();
  }
}

}  // namespace julesz
