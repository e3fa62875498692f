#include "kernels/common/add_to.cuh"
#include "kernels/means/rule.hpp"
#include "kernels/rows/sums.cuh"

namespace julesz {
namespace {

// Each lane checks a point, and then the warp moves those that changed, which soon are few.
template <class Value>
__global__ void move_kernel(const MovePoints move) {
  const int lane = threadIdx.x % kWarp;
  const std::int64_t point = thread_item();
  int winner = -1;
  int label = -1;
  if (point < move.points.count) {
    winner = move.winners[point];
    if (move.labels != nullptr) label = move.labels[point];
  }
  if (winner != label) {
    if (move.labels != nullptr) move.labels[point] = winner;
    add_to(move.to.counts[winner], 1);
    if (label >= 0) add_to(move.to.counts[label], -1);
  }
  const int moved = __syncthreads_count(winner != label);
  if (threadIdx.x == 0 && moved > 0) add_to(*move.to.moved, moved);

  const int dimensions = move.points.dimensions;
  const FixedPoint format = move.to.format;
  for (unsigned waiting = __ballot_sync(kWholeWarp, winner != label); waiting != 0; waiting &= waiting - 1) {
    const int owner = __ffs(waiting) - 1;
    const int from = __shfl_sync(kWholeWarp, label, owner);
    std::int64_t* gaining = sums_of(move.to, __shfl_sync(kWholeWarp, winner, owner), dimensions);
    std::int64_t* losing = sums_of(move.to, larger(from, 0), dimensions);
    const Value* values = move.points.row<Value>(point - lane + owner);
#pragma unroll 4
    for (int i = lane; i < dimensions; i += kWarp) {
      double rest = __ldg(values + i) * format.scale;
#pragma unroll 1
      for (int at = i; at < format.digits * dimensions; at += dimensions) {
        const std::int64_t digit = take_digit(rest, format.digit_bits);
        add_to(gaining[at], digit);
        if (from >= 0) add_to(losing[at], -digit);
      }
    }
  }
}

__global__ void place_centres_kernel(const PlaceCentres place) {
  if (thread_item() >= std::int64_t{place.count} * place.dimensions) return;
  place_value(place, static_cast<int>(thread_item() / place.dimensions),
              static_cast<int>(thread_item() % place.dimensions));
}

template <class Value>
__global__ void measure_kernel(const MeasureDistances measure) {
  const int point = team_row(measure.points.count);
  const double distance = squared_distance(
      measure.points.row<Value>(point), measure.centres.row<float>(measure.labels[point]), measure.points.dimensions);
  if (member_of_team() == 0) measure.distances[point] = distance;
}

}  // namespace

void MovePoints::run(Stream stream) const {
  with_value_type(
      points, [&](auto value) { launch(stream, move_kernel<decltype(value)>, shape_for_items(points.count), *this); });
}

void PlaceCentres::run(Stream stream) const {
  launch(stream, place_centres_kernel, shape_for_items(std::int64_t{count} * dimensions), *this);
}

void MeasureDistances::run(Stream stream) const {
  with_value_type(points, [&](auto value) {
    launch(stream, measure_kernel<decltype(value)>, shape_for_teams(points.count), *this);
  });
}

}  // namespace julesz
