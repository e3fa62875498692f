#pragma once

#include <span>

#include "kernels/means/operations.hpp"
#include "kernels/nearest/operations.hpp"
#include "patches/value_range.hpp"

namespace julesz {

/// A set of centres on the device, ready to be searched.
class Centres {
 public:
  struct Limits {
    int centres;
    int neighbours;
    int points;  ///< Searched at once.
  };

  Centres(Scheduler& scheduler, const ValueRange& range, const Limits& limits);

  /// The device memory that a set takes, and what it takes for each point searched at once.
  static SearchBytes::Answer bytes(const Scheduler& scheduler, int centres, int dimensions, int neighbours);

  [[nodiscard]] const Rows& rows() const { return rows_; }

  void set(std::span<const float> values);
  /// Moves each centre that has points to their mean.
  void place(const ClusterSums& sums);

  void find(const Rows& points, std::int32_t* winners, int neighbours = 1);

 private:
  Scheduler& scheduler_;
  float reach_;
  int most_points_;
  Buffer<float> origin_;
  Buffer<float> values_;
  Buffer<std::byte> index_;
  Buffer<std::byte> scratch_;
  Rows rows_;
  bool indexed_ = false;
};

/// The sums and counts of clusters on the device. They start at zero.
class Sums {
 public:
  Sums(Scheduler& scheduler, FixedPoint format, int clusters, int dimensions);

  [[nodiscard]] ClusterSums view() const { return {format_, sums_.data(), tallies_.data() + 1, tallies_.data()}; }

  struct Tally {
    std::int64_t moved;  ///< Since the last tally.
    std::vector<std::int64_t> counts;
  };
  /// Waits for the device.
  Tally tally();

  void clear();

 private:
  Scheduler& scheduler_;
  FixedPoint format_;
  Buffer<std::int64_t> sums_;
  Buffer<std::int64_t> tallies_;
};

}  // namespace julesz
