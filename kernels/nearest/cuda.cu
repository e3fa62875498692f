// One screen finds each point's best scores. The points that it leaves open are screened again to list their
// candidates, and then settled.
#include <cmath>

#include "kernels/nearest/rule.hpp"
#include "kernels/nearest/screen.cuh"
#include "kernels/nearest/short_codes.hpp"
#include "kernels/rows/sums.cuh"

namespace julesz {
namespace {

struct HalfIndex : IndexCentres {
  Stages stages;
  float scale;
};

// A quad takes a centre.
__global__ void index_kernel(const HalfIndex job) {
  const Stages& stages = job.stages;
  const auto centre = static_cast<int>(thread_item() / kQuadThreads);
  const int chunk = centre / kChunkCentres;
  RoundedTerms sums;
  double squared_length = 0;
  float unclamped = 0;
  for (int step = 0; step < stages.slabs * stages.slab_steps; ++step) {
    float values[kThreadTerms] = {};
#pragma unroll
    for (int i = 0; i < kThreadTerms; ++i) {
      const int term = step * kStepTerms + member_of_quad() * kThreadTerms + i;
      const float origin = term < job.centres.dimensions ? job.origin[term] : 0;
      if (centre == 0) stages.origin()[term] = origin;
      if (centre >= job.centres.count || term >= job.centres.dimensions) continue;
      const float value = (job.centres.row<float>(centre)[term] - origin) * job.scale;
      unclamped = fmaf(value, value, unclamped);
      values[i] = clamped(value, -kLargestHalf, kLargestHalf);
    }
    uint4* stage = stages.stage(std::int64_t{chunk} * stages.slabs + step / stages.slab_steps);
    stage[Stages::words_for(step % stages.slab_steps) + threadIdx.x] = sums.round(values);
    squared_length += sums.squared_length;
    sums.squared_length = 0;
  }
  squared_length = sum_over_quad(squared_length);
  const float error = 1.01F * sqrtf(sum_over_quad(sums.squared_error));
  const float length = 1.01F * sqrtf(sum_over_quad(unclamped));
  if (member_of_quad() != 0) return;
  for (int slab = 0; slab < stages.slabs; ++slab) {
    reinterpret_cast<float*>(stages.stage(std::int64_t{chunk} * stages.slabs + slab))[centre % kChunkCentres] =
        centre < job.centres.count ? static_cast<float>(-squared_length / 2) : kPaddingScore;
  }
  stages.scale()->scale = job.scale;
  atomicMax(reinterpret_cast<int*>(&stages.scale()->centre_error), __float_as_int(error));
  atomicMax(reinterpret_cast<int*>(&stages.scale()->centre_length), __float_as_int(length));
}

/// Its candidates follow it in memory.
struct OpenPoint {
  int point;
  float floor;     ///< No true neighbour scores less.
  int candidates;  ///< If there is no room for them, every centre is tried.
};

struct Search : FindNearest {
  Stages stages;

  __host__ __device__ static int room_for(int neighbours) { return 21 + 8 * neighbours; }
  /// One word more than an open point takes, to leave room for their count.
  static int scratch_bytes(int neighbours) { return sizeof(OpenPoint) + (room_for(neighbours) + 1) * sizeof(int); }

  __host__ __device__ int* open_count() const { return static_cast<int*>(scratch); }
  __device__ OpenPoint& open(std::int64_t index) const {
    return *reinterpret_cast<OpenPoint*>(open_count() + 1 +
                                         index * (sizeof(OpenPoint) / sizeof(int) + room_for(neighbours)));
  }
  __device__ int* candidates_of(OpenPoint& point) const { return reinterpret_cast<int*>(&point + 1); }

  __device__ void leave_open(int point, float floor) const {
    open(atomicAdd(open_count(), 1)) = {point, floor, floor == -INFINITY ? room_for(neighbours) + 1 : 0};
  }

  /// The least score of a true neighbour, given one that enough centres reach; or minus infinity if none is known.
  __device__ float floor_under(float score, const RoundedTerms& sums) const {
    const float squared_length = sums.squared_length;
    const float point_error = 1.01F * sqrtf(sums.squared_error);
    const float length = sqrtf(squared_length);
    const float squared_distance = fmaxf(squared_length - 2 * score, 0);
    const float centre_length = stages.scale()->centre_length;
    // Bounds the lengths of the point and of any contender, added together.
    const float extent =
        1.125F * (length + fminf(length + sqrtf(squared_distance), centre_length) + 2 * point_error) + 1e-3F;
    // Tensor cores truncate each of their 16 terms, and a score's last bits may hold its slot.
    const float sum_error = static_cast<float>(stages.terms() / 8 + 6) * 0x1p-20F * extent * extent;
    const float centre_error = fminf(stages.scale()->centre_error, 0x1.01p-11F * (extent - length) + 1e-5F);
    const float known = sqrtf(squared_distance + sum_error) + centre_error;
    // The point's error changes the gap between two squared distances only by its part along the line of the centres.
    const float further = fminf(known + 2 * point_error, sqrtf(known * known + 4 * point_error * centre_length));
    const float reach = further + centre_error + 0x1p-21F * extent;
    // Past this, a contender may have been clamped or the point may have overflowed.
    return extent < kLargestHalf ? (squared_length - reach * reach - sum_error) / 2 : -INFINITY;
  }
};

struct Verdict {
  float score;  ///< As many centres reach it as there are neighbours to find.
  float rival;  ///< The winner stands if this is too low for a true neighbour.
  int winner;
};

/// The two best scores of each row. The low bits of a score are its slot.
struct BestTwo {
  static constexpr unsigned kSlotBits = 15;
  float best[kThreadRows] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
  float second[kThreadRows] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
  float best_before[kThreadRows] = {-INFINITY, -INFINITY, -INFINITY, -INFINITY};
  int best_chunk[kThreadRows] = {};

  __device__ void take(int row, int slot, float score) {
    const float marked = __uint_as_float((__float_as_uint(score) & ~kSlotBits) | slot);
    second[row] = fmaxf(second[row], fminf(best[row], marked));
    best[row] = fmaxf(best[row], marked);
  }

  __device__ void end_chunk(int chunk) {
#pragma unroll
    for (int row = 0; row < kThreadRows; ++row) {
      if (best[row] > best_before[row]) best_chunk[row] = chunk;
      best_before[row] = best[row];
    }
  }

  __device__ Verdict verdict(const Search& /*search*/, int row) const {
    Verdict all{best[row], second[row], centre_at(best_chunk[row], __float_as_uint(best[row]) & kSlotBits)};
    for (int distance = 1; distance < kQuadThreads; distance *= 2) {
      const Verdict other{__shfl_xor_sync(kWholeWarp, all.score, distance),
                          __shfl_xor_sync(kWholeWarp, all.rival, distance),
                          __shfl_xor_sync(kWholeWarp, all.winner, distance)};
      all = {fmaxf(all.score, other.score), fmaxf(fmaxf(all.rival, other.rival), fminf(all.score, other.score)),
             other.score > all.score ? other.winner : all.winner};
    }
    return all;
  }
};

/// The best score in each of 32 classes of centres. The nth of those is reached by at least n centres.
struct ClassBests {
  static constexpr int kClasses = FindNearest::kMostNeighbours / kQuadThreads;
  float bests[kThreadRows][kClasses];

  __device__ ClassBests() {
#pragma unroll
    for (int i = 0; i < kThreadRows * kClasses; ++i) bests[i / kClasses][i % kClasses] = kPaddingScore;
  }

  __device__ void take(int row, int slot, float score) {
    bests[row][slot % kClasses] = fmaxf(bests[row][slot % kClasses], score);
  }

  __device__ void end_chunk(int /*chunk*/) {}

  __device__ Verdict verdict(const Search& search, int row) const {
    float nth = kPaddingScore;
#pragma unroll 1
    for (int member = 0; member < kQuadThreads; ++member) {
#pragma unroll
      for (const float own : bests[row]) {
        const float score = __shfl_sync(kWholeWarp, own, member, kQuadThreads);
        int reached = 0;
#pragma unroll
        for (const float other : bests[row]) reached += other >= score ? 1 : 0;
        if (sum_over_quad(reached) >= search.neighbours) nth = fmaxf(nth, score);
      }
    }
    return {nth, INFINITY, 0};
  }
};

struct Collector {
  const Search& search;
  float floors[kThreadRows];
  std::uint64_t hits = 0;  ///< 16 slots for each row.

  __device__ void take(int row, int slot, float score) {
    if (score >= floors[row]) hits |= std::uint64_t{1} << (row * 16 + slot);
  }

  __device__ void end_chunk(int chunk) {
#pragma unroll 1
    for (; hits != 0; hits &= hits - 1) {
      const int hit = __ffsll(hits) - 1;
      OpenPoint& point = search.open(grid_row(hit / 16));
      const int place = atomicAdd(&point.candidates, 1);
      if (place < Search::room_for(search.neighbours)) search.candidates_of(point)[place] = centre_at(chunk, hit % 16);
    }
  }
};

constexpr int blocks_at_once(int steps) { return steps >= 1 && steps <= 4 ? 2 : 1; }

template <int kSteps, class Reader>
__global__ void __launch_bounds__(kBlockThreads, blocks_at_once(kSteps))
    screen_kernel(const __grid_constant__ Search search) {
  ThreadRows rows{search.points, search.stages};
#pragma unroll
  for (int row = 0; row < kThreadRows; ++row) rows.indices[row] = smaller(grid_row(row), search.points.count - 1);
  Reader reader;
  const RoundedTerms sums = screen<kSteps>(rows, reader);
  Verdict own{};
#pragma unroll
  for (int row = 0; row < kThreadRows; ++row) {
    const Verdict verdict = reader.verdict(search, row);
    if (row == member_of_quad()) own = verdict;
  }
  const int point = grid_row(member_of_quad());
  if (point >= search.points.count) return;
  const float floor = search.floor_under(own.score, sums);
  if (own.rival < floor) {
    search.winners[std::int64_t{point} * search.neighbours] = own.winner;
  } else {
    search.leave_open(point, floor);
  }
}

template <int kSteps>
__global__ void __launch_bounds__(kBlockThreads, blocks_at_once(kSteps))
    collect_kernel(const __grid_constant__ Search search) {
  const int count = *search.open_count();
  if (static_cast<int>(blockIdx.x) * kBlockRows >= count) return;
  ThreadRows rows{search.points, search.stages};
  Collector collector{search};
#pragma unroll
  for (int row = 0; row < kThreadRows; ++row) {
    const OpenPoint& point = search.open(smaller(grid_row(row), count - 1));
    rows.indices[row] = point.point;
    collector.floors[row] = grid_row(row) < count && point.floor != -INFINITY ? point.floor : NAN;
  }
  screen<kSteps>(rows, collector);
}

template <class Value>
__device__ float rough_squared_distance(const Value* point, const float* centre, int dimensions) {
  return ordered_sum(dimensions, [&](int i) { return (point[i] - centre[i]) * (point[i] - centre[i]); });
}

// A warp takes an open point, each of its teams a candidate, and lane i keeps the ith nearest so far.
template <class Value>
__global__ void settle_kernel(const Search search) {
  constexpr int kTeams = kWarp / kSumParts;
  const int lane = threadIdx.x % kWarp;
  const int count = *search.open_count();
  for (auto item = static_cast<int>(thread_item() / kWarp); item < count; item += gridDim.x * kBlockWarps) {
    OpenPoint& open = search.open(item);
    const bool listed = open.candidates <= Search::room_for(search.neighbours);
    const int candidates = listed ? open.candidates : search.centres.count;
    double kept_distance = INFINITY;
    int kept = INT32_MAX;
    for (int first = 0; first < candidates; first += kTeams) {
      const int place = smaller(first + lane / kSumParts, candidates - 1);
      const int team_centre = listed ? search.candidates_of(open)[place] : place;
      const Value* point = search.points.row<Value>(open.point);
      const float* tried = search.centres.row<float>(team_centre);
      const int dimensions = search.points.dimensions;
      if (first > 0) {
        const double to_beat = __shfl_sync(kWholeWarp, kept_distance, search.neighbours - 1);
        const float rough = rough_squared_distance(point, tried, dimensions);
        if (__all_sync(kWholeWarp, surely_beyond(rough, dimensions, to_beat))) continue;
      }
      const double team_distance = squared_distance(point, tried, dimensions);
      for (int team = 0; team < smaller(kTeams, candidates - first); ++team) {
        const double distance = __shfl_sync(kWholeWarp, team_distance, team * kSumParts);
        const int centre = __shfl_sync(kWholeWarp, team_centre, team * kSumParts);
        const int rank =
            __popc(__ballot_sync(kWholeWarp, kept_distance < distance || (kept_distance == distance && kept < centre)));
        if (rank >= search.neighbours) continue;
        const double distance_before = __shfl_up_sync(kWholeWarp, kept_distance, 1);
        const int before = __shfl_up_sync(kWholeWarp, kept, 1);
        if (lane < rank) continue;
        kept_distance = lane == rank ? distance : distance_before;
        kept = lane == rank ? centre : before;
      }
    }
    if (lane < search.neighbours) search.winners[std::int64_t{open.point} * search.neighbours + lane] = kept;
  }
}

}  // namespace

SearchBytes::Answer SearchBytes::answer(Stream /*stream*/) const {
  return {Stages(centres, dimensions, nullptr).bytes(), Search::scratch_bytes(neighbours)};
}

void IndexCentres::run(Stream stream) const {
  // A power of two keeps bytes exact. It puts the reach between 8 and 16, which leaves room above and below.
  const HalfIndex job{
      *this, {centres.count, centres.dimensions, index}, std::ldexp(1.0F, smaller(3 - std::ilogb(reach), 120))};
  check_cuda(cudaMemsetAsync(index, 0, sizeof(HalfScale), stream.handle), kName);
  launch(stream, index_kernel, {.blocks = dim3(job.stages.chunks)}, job);
}

void FindNearest::run(Stream stream) const {
  if (points.type == RowType::kCode) return search_short_codes(*this, stream);
  const Search search{*this, {centres.count, centres.dimensions, index}};
  const LaunchShape shape{.blocks = dim3(ceil_div(points.count, kBlockRows)),
                          .shared_bytes = search.stages.shared_bytes()};
  check_cuda(cudaMemsetAsync(search.open_count(), 0, sizeof(int), stream.handle), kName);
  with_constant<0, 1, 2, 4, 6, 8>(search.stages.slabs == 1 ? search.stages.slab_steps : 0, [&](auto steps) {
    launch(stream, neighbours == 1 ? screen_kernel<steps, BestTwo> : screen_kernel<0, ClassBests>, shape, search);
    launch(stream, collect_kernel<steps>, shape, search);
  });
  const dim3 blocks(smaller(ceil_div(points.count, kBlockWarps), 8 * stream.multiprocessors));
  with_value_type(points,
                  [&](auto value) { launch(stream, settle_kernel<decltype(value)>, {.blocks = blocks}, search); });
}

}  // namespace julesz
