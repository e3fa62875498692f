#include "patches/seeding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <tuple>
#include <utility>

#include "kernels/rows/operations.hpp"
#include "patches/centres.hpp"

namespace julesz {
namespace {

constexpr int kMostRounds = 64;
constexpr int kMergeNeighbours = 8;

int seeds_wanted(int clusters) { return 2 * clusters + 8; }
int largest_round(int clusters) { return clusters / 4 + 2; }
int most_seeds(std::int64_t points, int clusters) {
  return static_cast<int>(std::min<std::int64_t>(seeds_wanted(clusters), points));
}

/// Up to `count` distinct points, ascending: one from each equal share of the weights.
std::vector<std::int64_t> draw_by_weight(const std::vector<double>& weights, int count, const Draws& draws) {
  const double share = std::accumulate(weights.begin(), weights.end(), 0.0) / count;
  const auto mark = [&](int index) { return share * (index + uniform_between(draws.at(index).words[0], 0, 1)); };
  std::vector<std::int64_t> drawn;
  double sum = 0;
  double next = mark(0);
  for (int point = 0, passed = 0; point < std::ssize(weights) && passed < count; ++point) {
    sum += weights[point];
    if (sum <= next) continue;
    drawn.push_back(point);
    while (sum > next && ++passed < count) next = mark(passed);
  }
  return drawn;
}

/// Groups of points.
struct Groups {
  int dimensions;
  std::vector<float> means;
  std::vector<double> sizes;

  [[nodiscard]] int count() const { return static_cast<int>(sizes.size()); }
  float* mean(std::int64_t group) { return means.data() + group * dimensions; }

  void merge(int from, int into) {
    const double share = sizes[from] / (sizes[from] + sizes[into]);
    for (int i = 0; i < dimensions; ++i) mean(into)[i] += static_cast<float>(share * (mean(from)[i] - mean(into)[i]));
    sizes[into] += std::exchange(sizes[from], 0);
  }

  void drop_empty() {
    for (int group = 0, kept = 0; group < count(); ++group) {
      if (sizes[group] > 0 && kept++ != group) std::copy_n(mean(group), dimensions, mean(kept - 1));
    }
    std::erase(sizes, 0);
    means.resize(sizes.size() * dimensions);
  }
};

/// The sample, grouped by its nearest seeds.
Groups draw_seeds(Scheduler& scheduler, const Rows& sample, std::span<const double> masses, int clusters,
                  Centres& centres, FixedPoint format, Draws draws) {
  const int wanted = most_seeds(sample.count, clusters);
  const auto device_winners = scheduler.allocate<std::int32_t>(sample.count);
  const auto device_distances = scheduler.allocate<double>(sample.count);
  const auto device_drawn = scheduler.allocate<std::int64_t>(std::min(wanted, largest_round(clusters)));
  const auto drawn_rows = scheduler.allocate<std::byte>(device_drawn.size() * sample.row_bytes());
  std::vector<double> weights(std::from_range, masses);
  std::vector<double> distances(sample.count);
  std::vector<std::int32_t> owners(sample.count);
  std::vector<std::int32_t> winners(sample.count);
  int seeds = 0;
  for (; seeds < wanted && draws.step < kMostRounds; ++draws.step) {
    const auto drawn =
        draw_by_weight(weights, std::min({4 * seeds + 4, largest_round(clusters), wanted - seeds}), draws);
    if (drawn.empty()) break;
    const Rows rows{sample.type, drawn_rows.data(), static_cast<int>(drawn.size()), sample.dimensions};
    scheduler.upload<std::int64_t>(device_drawn, drawn);
    scheduler.enqueue(PickRows{sample, device_drawn.data(), 0, rows.count, drawn_rows.data()});
    centres.set(download_rows(scheduler, rows));
    centres.find(sample, device_winners.data());
    scheduler.enqueue(MeasureDistances{sample, centres.rows(), device_winners.data(), device_distances.data()});
    scheduler.download(device_winners, std::span(winners));
    scheduler.download(device_distances, std::span(distances));
    if (seeds == 0) weights.assign(sample.count, INFINITY);
    for (int point = 0; point < sample.count; ++point) {
      const double weight = masses[point] * distances[point];
      owners[point] += static_cast<int>(weight < weights[point]) * (seeds + winners[point] - owners[point]);
      weights[point] = std::min(weights[point], weight);
    }
    seeds += rows.count;
    scheduler.checkpoint(0);
  }

  Sums sums(scheduler, format, seeds, sample.dimensions);
  scheduler.upload<std::int32_t>(device_winners, owners);
  scheduler.enqueue(MovePoints{sample, device_winners.data(), nullptr, sums.view()});
  centres.set(std::vector<float>(std::int64_t{seeds} * sample.dimensions));
  centres.place(sums.view());
  Groups groups{sample.dimensions, download_rows(scheduler, centres.rows()), std::vector<double>(seeds)};
  for (int point = 0; point < sample.count; ++point) groups.sizes[owners[point]] += masses[point];
  groups.drop_empty();
  return groups;
}

using Merger = std::tuple<double, int, int>;

/// Each group's cheapest merger with a near one, by Ward's cost, cheapest first.
std::vector<Merger> find_mergers(const Workers& workers, Groups& groups, const std::vector<std::int32_t>& neighbours) {
  const std::int64_t each = std::ssize(neighbours) / groups.count();
  std::vector<Merger> mergers(groups.count(), {INFINITY, 0, 0});
  workers.for_each_range(
      groups.count(), rows_per_task(each * groups.dimensions), [&](std::int64_t begin, std::int64_t end) {
        for (auto group = static_cast<int>(begin); group < end; ++group) {
          for (const int other : std::span(neighbours).subspan(group * each, each)) {
            if (other == group) continue;
            const double distance =
                std::transform_reduce(groups.mean(group), groups.mean(group + 1), groups.mean(other), 0.0, std::plus{},
                                      [](double a, double b) { return (a - b) * (a - b); });
            const double weight = 1 / groups.sizes[group] + 1 / groups.sizes[other];
            mergers[group] =
                std::min(mergers[group], {distance / weight, std::min(group, other), std::max(group, other)});
          }
        }
      });
  std::ranges::sort(mergers);
  mergers.erase(std::ranges::unique(mergers).begin(), mergers.end());
  return mergers;
}

void merge_down(Scheduler& scheduler, Groups& groups, int clusters, Centres& centres) {
  const auto neighbours = scheduler.allocate<std::int32_t>(std::int64_t{groups.count()} * kMergeNeighbours);
  while (groups.count() > clusters) {
    const int each = std::min(kMergeNeighbours, groups.count());
    centres.set(groups.means);
    centres.find(centres.rows(), neighbours.data(), each);
    std::vector<Merger> mergers = find_mergers(
        scheduler.workers(), groups, scheduler.download(neighbours.data(), std::int64_t{groups.count()} * each));
    // However the spare groups lie, at least half as many mergers join groups of one true cluster.
    mergers.resize(ceil_div(groups.count() - clusters, 2));
    std::vector<int> heirs(groups.count());
    std::ranges::iota(heirs, 0);
    for (auto [cost, into, from] : mergers) {
      while (heirs[into] != into) into = heirs[into] = heirs[heirs[into]];
      while (heirs[from] != from) from = heirs[from] = heirs[heirs[from]];
      if (into != from) groups.merge(from, heirs[from] = into);
    }
    groups.drop_empty();
    scheduler.checkpoint(0);
  }
}

}  // namespace

std::int64_t bytes_for_seeding(const Scheduler& scheduler, std::int64_t sample, int clusters, int dimensions) {
  const int seeds = most_seeds(sample, clusters);
  const auto search = Centres::bytes(scheduler, seeds, dimensions, kMergeNeighbours);
  return search.index + sample * (search.scratch_per_point + 20 + 5 * std::int64_t{dimensions}) +
         seeds * (64 + 9 * std::int64_t{dimensions});
}

std::vector<float> choose_start(Scheduler& scheduler, const Rows& sample, std::span<const double> masses, int clusters,
                                const ValueRange& range, FixedPoint format, std::uint64_t seed) {
  Centres centres(scheduler, range, {most_seeds(sample.count, clusters), kMergeNeighbours, sample.count});
  Groups groups = draw_seeds(scheduler, sample, masses, clusters, centres, format, {seed, Purpose::kClusterSeeds});
  merge_down(scheduler, groups, clusters, centres);
  return std::move(groups.means);
}

}  // namespace julesz
