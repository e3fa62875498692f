#include <fmt/format.h>

#include <cmath>

#include "bench/pebbles.hpp"
#include "bench/workload.hpp"
#include "patches/labelling.hpp"

namespace julesz::bench {
namespace {

constexpr int kIterations = 10;

struct KMeansCase {
  bool whole;  ///< The call to `kmeans`, rather than its iterations alone on points that the device holds.
  int side;    ///< Of grey patches of a picture, or 0 for normal floats, which have no clusters to speed a search.
  int dimensions;
  int points;
  int clusters;
  Scale scale;
};

class KMeansJob final : public Job {
 public:
  explicit KMeansJob(const KMeansCase& job) : job_(job) {
    if (job.side > 0) {
      const int side = static_cast<int>(std::sqrt(job.points)) + job.side - 1;
      const ImageView view = picture_.emplace(draw_pebbles({side, side}, 1)).view();
      points_ = ImagePatches::of({&view, 1}, {job.side});
      return;
    }
    values_.resize(std::int64_t{job.points} * job.dimensions);
    for (std::size_t i = 0; i < values_.size(); i += 4) {
      const RandomBlock random = Draws{}.at(i);
      for (int word = 0; word < 4; ++word) values_[i + word] = bell(random.words[word]);
    }
    points_ = MatrixRows::of(values_, job.dimensions);
  }

  RunTime run(Context& context) override {
    const auto start = std::chrono::steady_clock::now();
    if (!job_.whole) {
      const Seconds device = iterate(context.scheduler());
      return {std::chrono::steady_clock::now() - start, device};
    }
    centres_ = kmeans(context, points_, {.clusters = job_.clusters, .iterations = kIterations}).centres;
    const Seconds whole = std::chrono::steady_clock::now() - start;
    return {whole, whole};
  }

  [[nodiscard]] std::size_t digest() const override { return digest_of(std::as_bytes(std::span(centres_))); }

 private:
  Seconds iterate(Scheduler& scheduler) {
    Feed feed(scheduler, "iterations", points_, {}, {},
              Centres::bytes(scheduler, job_.clusters, job_.dimensions, 1).scratch_per_point);
    const ValueRange range = sample_range(scheduler, feed, {});
    Centres centres(scheduler, range, {job_.clusters, 1, feed.batch_rows()});
    centres.set(download_rows(scheduler, feed.gather(sample_indices(feed.count(), job_.clusters, {})).rows));
    Sums sums(scheduler, choose_fixed_point(feed, range, feed.count()), job_.clusters, job_.dimensions);
    Labelling labelling(scheduler, feed, centres, kIterations);
    const auto first = scheduler.mark();
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      labelling.relabel(sums.view());
      sums.tally();
      centres.place(sums.view());
    }
    const auto last = scheduler.mark();
    centres_ = download_rows(scheduler, centres.rows());
    return last->since(*first);
  }

  KMeansCase job_;
  std::optional<Image> picture_;
  std::vector<float> values_;
  Points points_;
  std::vector<float> centres_;
};

Workload describe(const KMeansCase& job) {
  const double values = 1.0 * kIterations * job.points * job.dimensions;
  return {.name = fmt::format("cluster/{}/{}/{}x{}/k{}", job.whole ? "kmeans" : "steps",
                              job.side > 0 ? "patches" : "floats", job.points, job.dimensions, job.clusters),
          .scale = job.scale,
          .unit = "TFLOP",
          .amount = 2 * values * job.clusters / 1e12,
          .least_bytes = job.side > 0 ? 9.0 * kIterations * job.points : 4 * values,
          .stays_on_device = !job.whole,
          .prepare = [job] { return std::make_unique<KMeansJob>(job); }};
}

}  // namespace

std::vector<Workload> kmeans_workloads() {
  using enum Scale;
  return {describe({true, 8, 64, 1024, 16, kTiny}),       describe({true, 8, 64, 65'536, 256, kQuick}),
          describe({true, 8, 64, 1 << 20, 1024, kFull}),  describe({true, 16, 256, 1 << 20, 1024, kFull}),
          describe({true, 0, 128, 1 << 20, 1024, kFull}), describe({false, 8, 64, 1 << 22, 1024, kFull}),
          describe({false, 0, 128, 1 << 22, 1024, kFull})};
}

}  // namespace julesz::bench
