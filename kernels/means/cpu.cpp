#include <algorithm>
#include <span>
#include <utility>
#include <vector>

#include "kernels/common/dispatch.hpp"
#include "kernels/means/rule.hpp"
#include "runtime/host_memory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/means/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/rows/sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

template <int kSign, class Value>
HWY_INLINE void add_row(const Value* HWY_RESTRICT values, int dimensions, const FixedPoint format,
                        std::int64_t* HWY_RESTRICT sums) {
  if constexpr (sizeof(Value) == 1) {
    for (int i = 0; i < dimensions; ++i) sums[i] += kSign * std::int64_t{values[i]};
  } else if (format.digits == 1) {
    for (int i = 0; i < dimensions; ++i) {
      double value = values[i] * format.scale;
      sums[i] += kSign * take_digit(value, 0);
    }
  } else {
    constexpr int kBlock = 32;
    for (int first = 0; first < dimensions; first += kBlock) {
      const int count = std::min(kBlock, dimensions - first);
      double rest[kBlock];
      for (int i = 0; i < count; ++i) rest[i] = values[first + i] * format.scale;
      for (std::int64_t digit = 0; digit < format.digits; ++digit) {
        for (int i = 0; i < count; ++i)
          sums[digit * dimensions + first + i] += kSign * take_digit(rest[i], format.digit_bits);
      }
    }
  }
}

/// Applies the moves, each a point and its old label, to the clusters whose index is `share` modulo `shares`.
template <class Value>
void apply_with(const MovePoints move, std::span<const std::pair<int, int>> moves, int share, int shares) {
  const int dimensions = move.points.dimensions;
  const auto apply = [&]<int kSign>(const auto& cluster_of) HWY_ATTR {
    constexpr std::size_t kBlock = 256;
    for (std::size_t first = 0; first < moves.size(); first += kBlock) {
      std::pair<int, int> own[kBlock];
      int count = 0;
      for (const auto& each : moves.subspan(first, std::min(kBlock, moves.size() - first))) {
        const int cluster = cluster_of(each);
        own[count] = {each.first, cluster};
        count += static_cast<int>((cluster & (INT32_MIN | (shares - 1))) == share);
      }
      for (int i = 0; i < count; ++i) {
        const auto* ahead =
            reinterpret_cast<const char*>(move.points.row<Value>(own[std::min(i + 4, count - 1)].first));
        for (int byte = 0; byte < std::min<int>(dimensions * sizeof(Value), 512); byte += 64)
          __builtin_prefetch(ahead + byte);
        const auto [point, cluster] = own[i];
        add_row<kSign>(move.points.row<Value>(point), dimensions, move.to.format,
                       sums_of(move.to, cluster, dimensions));
      }
    }
  };
  apply.template operator()<1>([&](const auto& each) { return move.winners[each.first]; });
  apply.template operator()<-1>([](const auto& each) { return each.second; });
}

void apply_moves(const MovePoints& move, std::span<const std::pair<int, int>> moves, int share, int shares) {
  with_value_type(move.points, [&](auto value) { apply_with<decltype(value)>(move, moves, share, shares); });
}

void measure_distances(const MeasureDistances& measure, int begin, int end) {
  with_value_type(measure.points, [&](auto value) HWY_ATTR {
    for (int point = begin; point < end; ++point) {
      measure.distances[point] =
          squared_distance(measure.points.row<decltype(value)>(point),
                           measure.centres.row<float>(measure.labels[point]), measure.points.dimensions);
    }
  });
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(apply_moves);
HWY_EXPORT(measure_distances);

// Each thread owns some clusters, so no sum is shared.
void MovePoints::run(const Workers& workers) const {
  constexpr int kPointsPerTask = 1 << 13;
  const HostArray<std::pair<int, int>> moves(points.count);
  std::vector<std::span<const std::pair<int, int>>> lists(ceil_div(points.count, kPointsPerTask));
  workers.for_each_range(points.count, kPointsPerTask, [&](std::int64_t begin, std::int64_t end) {
    std::pair<int, int>* next = moves.data() + begin;
    for (auto point = static_cast<int>(begin); point < end; ++point) {
      const int label = labels != nullptr ? std::exchange(labels[point], winners[point]) : -1;
      *next = {point, label};
      next += static_cast<int>(label != winners[point]);
    }
    lists[begin / kPointsPerTask] = {moves.data() + begin, next};
  });
  const auto shares = static_cast<int>(std::min(std::bit_floor<unsigned>(workers.count()), 16U));
  workers.for_each_range(shares + 1, 1, [&](std::int64_t share, std::int64_t /*end*/) {
    for (const auto list : lists) {
      if (share < shares) {
        JULESZ_DISPATCH(apply_moves, workers)(*this, list, static_cast<int>(share), shares);
        continue;
      }
      *to.moved += std::ssize(list);
      for (const auto& [point, label] : list) {
        ++to.counts[winners[point]];
        if (label >= 0) --to.counts[label];
      }
    }
  });
}

void PlaceCentres::run(const Workers& workers) const {
  workers.for_each_range(count, rows_per_task(4 * std::int64_t{dimensions}),
                         [this](std::int64_t begin, std::int64_t end) {
                           for (auto cluster = static_cast<int>(begin); cluster < end; ++cluster) {
                             for (int dimension = 0; dimension < dimensions; ++dimension)
                               place_value(*this, cluster, dimension);
                           }
                         });
}

void MeasureDistances::run(const Workers& workers) const {
  workers.for_each_range(points.count, rows_per_task(points.dimensions),
                         std::bind_front(JULESZ_DISPATCH(measure_distances, workers), *this));
}

}  // namespace julesz
#endif
