#include "patches/labelling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>

#include "julesz/errors.hpp"

namespace julesz {

Labelling::Labelling(Scheduler& scheduler, Feed& feed, Centres& centres, double passes)
    : scheduler_(scheduler),
      feed_(feed),
      centres_(centres),
      rows_planned_(passes * static_cast<double>(feed.count())),
      host_labels_(feed.count(), -1),
      labels_(scheduler, host_labels_),
      winners_(scheduler.allocate<std::int32_t>(feed.batch_rows())) {}

void Labelling::report(int rows) {
  rows_done_ += rows;
  scheduler_.checkpoint(std::min(rows_done_ / rows_planned_, 1.0));
}

void Labelling::relabel(const ClusterSums& sums) {
  feed_.for_each_batch([&](std::int64_t first, const Rows& batch) {
    centres_.find(batch, winners_.data());
    labels_.update(first, batch.count,
                   [&](std::int32_t* labels) { scheduler_.enqueue(MovePoints{batch, winners_.data(), labels, sums}); });
    report(batch.count);
  });
}

void Labelling::measure(bool settled, const DistanceBody& body) {
  std::vector<double> distances(feed_.batch_rows());
  const Buffer<double> device_distances = scheduler_.mirror(std::span(distances));
  feed_.for_each_batch([&](std::int64_t first, const Rows& batch) {
    labels_.update(first, batch.count, [&](std::int32_t* labels) {
      if (!settled) centres_.find(batch, labels);
      scheduler_.enqueue(MeasureDistances{batch, centres_.rows(), labels, device_distances.data()});
    });
    labels_.download(first, batch.count);
    scheduler_.download(device_distances, std::span(distances).first(batch.count));
    body(first, std::span(distances).first(batch.count));
    report(settled ? 0 : batch.count);
  });
}

std::vector<std::int64_t> Labelling::find_furthest(int count) {
  // Equal points have equal distances and labels, so each is entered once.
  std::map<std::pair<double, int>, std::int64_t> furthest;
  double floor = 0;
  measure(true, [&](std::int64_t point, std::span<const double> distances) {
    for (const double distance : distances) {
      if (distance > floor) furthest.try_emplace({distance, host_labels_[point]}, point);
      if (std::ssize(furthest) > count) floor = furthest.extract(furthest.begin()).key().first;
      ++point;
    }
  });
  return furthest | std::views::reverse | std::views::values | std::ranges::to<std::vector>();
}

Assignment Labelling::finish(bool settled, int clusters) {
  Assignment result{.counts = std::vector<std::int64_t>(clusters)};
  using Member = std::pair<double, std::int64_t>;
  std::vector<std::vector<Member>> members(clusters);
  std::vector<double> furthest_member(clusters, INFINITY);
  measure(settled, [&](std::int64_t point, std::span<const double> distances) {
    double inertia = result.inertia;
    for (const double distance : distances) {
      const int label = host_labels_[point++];
      inertia += distance;
      ++result.counts[label];
      if (distance >= furthest_member[label]) continue;
      std::vector<Member>& kept = members[label];
      if (kept.size() == kKeptMembers) kept.pop_back();
      kept.emplace(std::ranges::upper_bound(kept, distance, {}, &Member::first), distance, point - 1);
      if (kept.size() == kKeptMembers) furthest_member[label] = kept.back().first;
    }
    result.inertia = inertia;
  });
  for (const auto& kept : members) result.members.emplace_back(std::from_range, std::views::values(kept));
  result.labels = std::move(host_labels_);
  scheduler_.checkpoint(1);
  return result;
}

int count_centres(std::span<const float> centres, int dimensions, std::string_view role) {
  if (centres.empty() || centres.size() % dimensions != 0 || centres.size() / dimensions > kMaxClusters) {
    throw InvalidArgument(fmt::format("the {} must be 1 to {} rows of {} values, not {} values", role, kMaxClusters,
                                      dimensions, centres.size()));
  }
  check_values(centres, dimensions, 0, role);
  return static_cast<int>(centres.size() / dimensions);
}

ValueRange sample_range(Scheduler& scheduler, Feed& feed, std::span<const float> centres) {
  const auto indices =
      sample_indices(feed.count(), points_for_range(feed.dimensions()), {.purpose = Purpose::kPointSample});
  return judge_range(feed, scheduler.workers(), download_rows(scheduler, feed.gather(indices).rows), centres);
}

}  // namespace julesz
