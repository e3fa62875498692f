#pragma once

#include <functional>

#include "julesz/kmeans.hpp"
#include "patches/centres.hpp"
#include "patches/per_point.hpp"

namespace julesz {

/// The labels of a feed's points, and the passes over them. They start at -1.
class Labelling {
 public:
  /// What a labelling takes on the device for each row of a batch.
  static constexpr std::int64_t kBytesPerRow = 2 * sizeof(std::int32_t) + sizeof(double);

  /// `passes` is how many will be made, for the progress reports.
  Labelling(Scheduler& scheduler, Feed& feed, Centres& centres, double passes);

  /// Labels each point by its nearest centre, and keeps `sums` in step.
  void relabel(const ClusterSums& sums);

  /// Up to `count` distinct points that are furthest from their centres and not on them, furthest first.
  std::vector<std::int64_t> find_furthest(int count);

  /// The last pass. It relabels the points unless they are `settled`.
  Assignment finish(bool settled, int clusters);

 private:
  using DistanceBody = std::function<void(std::int64_t first, std::span<const double> distances)>;

  void measure(bool settled, const DistanceBody& body);
  void report(int rows);

  Scheduler& scheduler_;
  Feed& feed_;
  Centres& centres_;
  double rows_planned_;
  double rows_done_ = 0;
  std::vector<std::int32_t> host_labels_;
  PerPoint<std::int32_t> labels_;
  Buffer<std::int32_t> winners_;
};

/// Throws InvalidArgument, naming `role`, unless `centres` are whole rows of usable values. Returns how many.
int count_centres(std::span<const float> centres, int dimensions, std::string_view role);

/// Judged from a sample of the feed, and from the centres.
ValueRange sample_range(Scheduler& scheduler, Feed& feed, std::span<const float> centres);

}  // namespace julesz
