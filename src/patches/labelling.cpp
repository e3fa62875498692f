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
      winners_(scheduler.allocate<std::int32_t>(feed.batch_rows())),
      distances_(feed.batch_rows()),
      device_distances_(scheduler.mirror(std::span(distances_))) {}

void Labelling::report(int rows) {
  rows_done_ += rows;
  scheduler_.checkpoint(std::min(rows_done_ / rows_planned_, 1.0));
}

void Labelling::relabel(const ClusterSums& sums, const DistanceBody& body) {
  feed_.for_each_batch([&](std::int64_t first, const Rows& batch) {
    centres_.find(batch, winners_.data());
    labels_.update(first, batch.count,
                   [&](std::int32_t* labels) { scheduler_.enqueue(MovePoints{batch, winners_.data(), labels, sums}); });
    if (body) body(first, measure(batch, centres_.rows(), winners_.data()));
    report(batch.count);
  });
}

std::span<const double> Labelling::measure(const Rows& batch, const Rows& centres, const std::int32_t* labels) {
  const std::span distances = std::span(distances_).first(batch.count);
  scheduler_.enqueue(MeasureDistances{batch, centres, labels, device_distances_.data()});
  scheduler_.download(device_distances_, distances);
  return distances;
}

std::span<const double> Labelling::measure_labelled(std::int64_t first, const Rows& batch, bool settled) {
  std::span<const double> distances;
  labels_.update(first, batch.count, [&](std::int32_t* labels) {
    if (!settled) centres_.find(batch, labels);
    distances = measure(batch, centres_.rows(), labels);
  });
  labels_.download(first, batch.count);
  report(settled ? 0 : batch.count);
  return distances;
}

std::vector<std::int64_t> Labelling::find_furthest(int count) {
  // Points that are as far from their centres, and from an irregular point as well, are taken to be the same.
  std::vector<float> irregular(feed_.dimensions());
  for (std::size_t i = 0; i < irregular.size(); ++i) {
    irregular[i] = static_cast<float>(feed_.largest_value() * uniform_between(Draws{}.at(i).words[0], -1, 1));
  }
  const Buffer<float> landmark = scheduler_.upload(irregular);
  scheduler_.zero(winners_, winners_.size());

  std::map<std::pair<double, double>, std::int64_t> furthest;
  double floor = 0;
  feed_.for_each_batch([&](std::int64_t first, const Rows& batch) {
    const std::vector<double> distances(std::from_range, measure_labelled(first, batch, true));
    const auto marks = measure(batch, {RowType::kFloat, landmark.data(), 1, batch.dimensions}, winners_.data());
    for (int i = 0; i < batch.count; ++i) {
      if (distances[i] > floor) furthest.try_emplace({distances[i], marks[i]}, first + i);
      if (std::ssize(furthest) > count) floor = furthest.extract(furthest.begin()).key().first;
    }
  });
  return furthest | std::views::reverse | std::views::values | std::ranges::to<std::vector>();
}

Assignment Labelling::finish(bool settled, int clusters) {
  Assignment result{.counts = std::vector<std::int64_t>(clusters)};
  using Member = std::pair<double, std::int64_t>;
  std::vector<std::vector<Member>> members(clusters);
  std::vector<double> furthest_member(clusters, INFINITY);
  feed_.for_each_batch([&](std::int64_t point, const Rows& batch) {
    double inertia = result.inertia;
    for (const double distance : measure_labelled(point, batch, settled)) {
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
