#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "julesz/errors.hpp"
#include "kernels/rows/operations.hpp"
#include "patches/labelling.hpp"
#include "patches/seed_sample.hpp"
#include "patches/seeding.hpp"

namespace julesz {
namespace {

// Mini-batches are drawn several at a time, because each drawing may read the whole collection.
constexpr std::int64_t kMiniBatchValues = 16 << 20;
constexpr std::int64_t kMaxMiniBatchTerms = std::int64_t{1} << 40;

void validate(const KMeansOptions& options, int dimensions) {
  if (options.clusters < 1 || options.clusters > kMaxClusters) {
    throw InvalidArgument(fmt::format("clusters must be 1 to {}, not {}", kMaxClusters, options.clusters));
  }
  if (options.iterations < 0) throw InvalidArgument(fmt::format("iterations cannot be {}", options.iterations));
  if (options.batch < 0) throw InvalidArgument(fmt::format("a batch cannot have {} points", options.batch));
  if (std::int64_t{options.batch} * options.iterations > kMaxMiniBatchTerms) {
    throw InvalidArgument(fmt::format("the batches may hold {} points in all", kMaxMiniBatchTerms));
  }
  if (options.start.empty()) return;
  if (const int rows = count_centres(options.start, dimensions, "starting centres"); rows != options.clusters) {
    throw InvalidArgument(fmt::format("there are {} starting centres for {} clusters", rows, options.clusters));
  }
}

std::int64_t batches_at_once(const KMeansOptions& options, int dimensions) {
  return std::clamp<std::int64_t>(kMiniBatchValues / (dimensions + 6) / options.batch, 1,
                                  std::max(options.iterations, 1));
}

MemoryPlan plan_memory(const Scheduler& scheduler, std::int64_t points, int dimensions, const KMeansOptions& options) {
  const std::int64_t values = std::int64_t{options.clusters} * dimensions;
  MemoryPlan plan{.device = Centres::bytes(scheduler, options.clusters, dimensions, 1).index + 8 * values,
                  .host = 4 * points + 8 * values + Labelling::kBytesPerCluster * options.clusters};
  // The feed refuses an empty collection, but only after this.
  if (options.start.empty() && points > 0) {
    const std::int64_t sample = SeedSample::largest_size(points, options.clusters, dimensions);
    plan.device += bytes_for_seeding(scheduler, sample, options.clusters, dimensions);
  }
  if (options.batch > 0) {
    const std::int64_t drawn = batches_at_once(options, dimensions) * options.batch;
    plan.device += drawn * (8 * std::int64_t{dimensions} + 12);
    plan.host += drawn * 24;
  }
  return plan;
}

struct Start {
  ValueRange range;
  FixedPoint format;
  std::optional<SeedSample> sample;  ///< Unless the centres are given.
  HeldRows sampled{};
};

Start prepare(Scheduler& scheduler, Feed& feed, const KMeansOptions& options) {
  Start start;
  if (options.start.empty()) {
    start.sample.emplace(feed.count(), options.clusters, feed.dimensions(), options.seed);
    start.sampled = feed.gather(start.sample->indices());
    const Rows& sample = start.sampled.rows;
    const auto few = scheduler.upload(
        sample_indices(sample.count, points_for_range(feed.dimensions()), {options.seed, Purpose::kPointSample}));
    const auto memory = scheduler.allocate<std::byte>(few.size() * sample.row_bytes());
    const Rows rows{sample.type, memory.data(), static_cast<int>(few.size()), feed.dimensions()};
    scheduler.enqueue(PickRows{sample, few.data(), 0, rows.count, memory.data()});
    start.range = judge_range(feed, scheduler.workers(), download_rows(scheduler, rows), {});
  } else {
    start.range = sample_range(scheduler, feed, options.start);
  }
  start.format = choose_fixed_point(feed, start.range, feed.count() + std::int64_t{options.batch} * options.iterations);
  return start;
}

std::vector<float> first_centres(Scheduler& scheduler, const Start& start, const KMeansOptions& options) {
  if (!start.sample) return options.start;
  return choose_start(scheduler, start.sampled.rows, start.sample->masses(), options.clusters, start.range,
                      start.format, options.seed);
}

/// Gives the empty clusters, in order, the distinct points that are furthest from their centres. Returns whether any
/// got one.
bool refill(Scheduler& scheduler, Feed& feed, Labelling& labelling, Centres& centres,
            const std::vector<std::int64_t>& counts) {
  const auto empty = static_cast<int>(std::ranges::count(counts, 0));
  if (empty == 0) return false;
  const std::vector<std::int64_t> furthest = labelling.find_furthest(empty);
  if (furthest.empty()) return false;
  const std::vector<float> rows = download_rows(scheduler, feed.gather(furthest).rows);
  std::vector<float> values = download_rows(scheduler, centres.rows());
  const std::size_t dimensions = feed.dimensions();
  for (std::size_t cluster = 0, used = 0; used < rows.size(); ++cluster) {
    if (counts[cluster] > 0) continue;
    values.resize(std::max(values.size(), (cluster + 1) * dimensions));
    std::copy_n(&rows[used], dimensions, &values[cluster * dimensions]);
    used += dimensions;
  }
  centres.set(values);
  return true;
}

/// Each centre is the mean of every point that it has ever won, beginning with those that the start was chosen from.
void run_mini_batches(Scheduler& scheduler, Feed& feed, Centres& centres, const ClusterSums& sums, const Rows& sample,
                      const KMeansOptions& options) {
  const auto winners = scheduler.allocate<std::int32_t>(std::max(options.batch, sample.count));
  const auto win = [&](const Rows& batch) {
    centres.find(batch, winners.data());
    scheduler.enqueue(MovePoints{batch, winners.data(), nullptr, sums});
  };
  if (sample.count > 0) win(sample);
  const Draws draws{options.seed, Purpose::kMiniBatch};
  const std::int64_t at_once = batches_at_once(options, feed.dimensions());
  for (std::int64_t done = 0; done < options.iterations; done += at_once) {
    std::vector<std::int64_t> indices(std::min(at_once, options.iterations - done) * options.batch);
    for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
      indices[i] = uniform_index(draws.at(done * options.batch + i), feed.count());
    }
    const HeldRows drawn = feed.gather(indices);
    for (int first = 0; first < drawn.rows.count; first += options.batch) {
      win(drawn.rows.part(first, options.batch));
      centres.place(sums);
      scheduler.checkpoint(0);
    }
  }
}

}  // namespace

KMeansResult kmeans(Context& context, const Points& points, const KMeansOptions& options) {
  Scheduler& scheduler = context.scheduler();
  const int dimensions = dimensions_of(points);
  validate(options, dimensions);
  Feed feed(scheduler, "k-means", points, options.normalisation,
            plan_memory(scheduler, count_of(points), dimensions, options),
            Centres::bytes(scheduler, options.clusters, dimensions, 1).scratch_per_point + Labelling::kBytesPerRow);
  Start start = prepare(scheduler, feed, options);
  Centres centres(scheduler, start.range, {options.clusters, 1, feed.batch_rows()});
  centres.set(first_centres(scheduler, start, options));
  Sums sums(scheduler, start.format, options.clusters, dimensions);
  Labelling labelling(scheduler, feed, centres, options.batch > 0 ? 1 : options.iterations + 1.0);
  if (options.batch == 0 && options.iterations > 0) feed.keep_whitened_rows();

  KMeansResult result;
  if (options.batch > 0) {
    for (bool filling = true; filling && centres.rows().count < options.clusters;) {
      labelling.relabel(sums.view());
      filling = refill(scheduler, feed, labelling, centres, sums.tally().counts);
    }
    sums.clear();
    run_mini_batches(scheduler, feed, centres, sums.view(), start.sampled.rows, options);
    result.iterations = options.iterations;
  }
  // The first pass also checks the start, which is chosen again if its sample missed something.
  bool labelled = false;
  while (options.batch == 0 && start.sample && start.sample->may_grow()) {
    labelling.relabel(sums.view(), std::bind_front(&SeedSample::see, &*start.sample));
    labelled = !start.sample->add_missed();
    if (labelled) break;
    start.sampled = feed.gather(start.sample->indices());
    centres.set(first_centres(scheduler, start, options));
  }
  for (bool refilled = false; result.iterations < options.iterations; ++result.iterations) {
    if (!std::exchange(labelled, false)) labelling.relabel(sums.view());
    const Sums::Tally tally = sums.tally();
    result.converged = tally.moved == 0 && !refilled;
    if (result.converged) break;
    centres.place(sums.view());
    refilled = refill(scheduler, feed, labelling, centres, tally.counts);
  }

  static_cast<Assignment&>(result) = labelling.finish(labelled || result.converged, options.clusters);
  result.centres = download_rows(scheduler, centres.rows());
  const std::size_t used = result.centres.size();
  result.centres.resize(std::int64_t{options.clusters} * dimensions);
  for (std::size_t at = used; at < result.centres.size(); ++at) result.centres[at] = result.centres[at % dimensions];
  return result;
}

}  // namespace julesz
