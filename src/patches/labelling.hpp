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
  static constexpr std::int64_t kBytesPerRow = 2 * sizeof(std::int32_t) + 2 * sizeof(double);
  /// And what it takes on the host for each cluster.
  static constexpr std::int64_t kBytesPerCluster = 256;

  using DistanceBody = std::function<void(std::int64_t first, std::span<const double> distances)>;

  /// `passes` is how many will be made, for the progress reports.
  Labelling(Scheduler& scheduler, Feed& feed, Centres& centres, double passes);

  /// Labels each point by its nearest centre, and keeps `sums` in step. `body`, if given, gets the squared distances.
  void relabel(const ClusterSums& sums, const DistanceBody& body = nullptr);

  /// Up to `count` distinct points that are furthest from their centres and not on them, furthest first.
  std::vector<std::int64_t> find_furthest(int count);

  /// The last pass. It relabels the points unless they are `settled`.
  Assignment finish(bool settled, int clusters);

 private:
  std::span<const double> measure(const Rows& batch, const Rows& centres, const std::int32_t* labels);
  /// Also brings the batch's labels to the host. It first relabels the points unless they are `settled`.
  std::span<const double> measure_labelled(std::int64_t first, const Rows& batch, bool settled);
  void report(int rows);

  Scheduler& scheduler_;
  Feed& feed_;
  Centres& centres_;
  double rows_planned_;
  double rows_done_ = 0;
  std::vector<std::int32_t> host_labels_;
  PerPoint<std::int32_t> labels_;
  Buffer<std::int32_t> winners_;
  std::vector<double> distances_;
  Buffer<double> device_distances_;
};

/// Throws InvalidArgument, naming `role`, unless `centres` are whole rows of usable values. Returns how many.
int count_centres(std::span<const float> centres, int dimensions, std::string_view role);

/// Judged from a sample of the feed, and from the centres.
ValueRange sample_range(Scheduler& scheduler, Feed& feed, std::span<const float> centres);

}  // namespace julesz
