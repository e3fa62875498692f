#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "lattice/sampler.hpp"

namespace julesz {
namespace {

using Clock = std::chrono::steady_clock;

// A batch ends in a wait for the device. Batches grow until that costs nothing, but pauses must stay prompt.
constexpr Seconds kBatchTime{0.05};
constexpr int kFirstBatchSites = 1 << 18;
constexpr int kMostBatchSweeps = 1 << 20;
constexpr std::int64_t kMostBatchTallies = 1 << 19;

std::int64_t tallies_per_measurement(const LatticeOptions& options) {
  return std::int64_t{options.lattices()} * options.states;
}

std::int64_t measurements_per_batch(const LatticeOptions& options) {
  return std::min(options.measurements_after(options.total_sweeps()),
                  ceil_div(kMostBatchTallies, tallies_per_measurement(options)));
}

MemoryPlan plan_memory(const LatticeRun& run) {
  const LatticeOptions& options = run.options;
  const std::int64_t tallies =
      measurements_per_batch(options) * tallies_per_measurement(options) * std::int64_t{sizeof(Tally)};
  // A series that no machine could hold must not overflow before it is refused.
  const std::int64_t observations =
      std::min(options.measurements_after(options.total_sweeps()) * options.lattices(), std::int64_t{1} << 57);
  const bool has_room = observations <= static_cast<std::int64_t>(run.series.capacity());
  return {.device = Sampler::bytes(options) + tallies,
          .host = tallies + (has_room ? 0 : observations * std::int64_t{sizeof(Observation)}),
          .mirrored = planes_of(options).total_words() * std::int64_t{sizeof(std::uint32_t)}};
}

/// The sweeps after `done`: at most `limit`, and no more than a batch's tallies can record.
Sweeps next_batch(const LatticeOptions& options, const SpinPlanes& spins, std::int64_t done, std::int64_t limit) {
  std::int64_t count = std::min(limit, options.total_sweeps() - done);
  std::int64_t next_measured = count;
  const std::int64_t every = std::min<std::int64_t>(options.measure_every, kMostBatchSweeps);
  if (measurements_per_batch(options) > 0) {
    next_measured = options.burn_in + (options.measurements_after(done) + 1) * options.measure_every - 1 - done;
    count = std::min(count, next_measured + measurements_per_batch(options) * every);
  }
  return {.spins = spins,
          .replicas = options.replicas,
          .seed = options.seed,
          .step = done,
          .count = static_cast<int>(count),
          .next_measured = static_cast<int>(std::min(next_measured, count)),
          .measure_every = static_cast<int>(every)};
}

/// Appends the batch's measurements to `series`.
void run_batch(Scheduler& scheduler, Sampler& sampler, const LatticeOptions& options, Sweeps batch,
               const Buffer<Tally>& tallies, std::vector<Observation>& series) {
  const std::int64_t measurements =
      options.measurements_after(batch.step + batch.count) - options.measurements_after(batch.step);
  std::vector<Tally> counts(measurements * tallies_per_measurement(options));
  scheduler.zero(tallies, std::ssize(counts));
  batch.tallies = tallies.data();
  sampler.enqueue(batch);
  scheduler.download(tallies, std::span(counts));
  for (std::size_t at = 0; at < counts.size(); at += options.states) series.push_back(observe(options, &counts[at]));
}

/// Changes nothing but the series until its last step, which cannot fail.
AdvanceSummary advance_copy(Scheduler& scheduler, LatticeRun& run, const Pause& pause, Clock::time_point start) {
  const LatticeOptions& options = run.options;
  const bool starting = run.packed_labels.empty();
  std::vector<std::uint32_t> labels = run.packed_labels;
  labels.resize(planes_of(options).total_words());
  const Buffer<std::uint32_t> words =
      starting ? scheduler.mirror(std::span(labels)) : scheduler.share(std::span(labels));
  const SpinPlanes spins = planes_of(options, words.data());
  if (starting) {
    const int label = options.start == LatticeStart::kOrdered && options.field < 0 ? 1 : 0;
    scheduler.enqueue(StartSpins{spins, options.start == LatticeStart::kRandom, options.seed, label});
  }
  Sampler sampler(scheduler, options);
  const auto tallies = scheduler.allocate<Tally>(measurements_per_batch(options) * tallies_per_measurement(options));

  const auto device_start = scheduler.mark();
  std::int64_t done = run.sweeps_done;
  std::int64_t limit = ceil_div<std::int64_t>(kFirstBatchSites, spins.sites() * spins.lattices);
  for (bool pausing = false; done < options.total_sweeps() && !pausing;) {
    const auto batch_start = scheduler.mark();
    const Sweeps batch = next_batch(options, spins, done, limit);
    run_batch(scheduler, sampler, options, batch, tallies, run.series);
    done += batch.count;
    const double growth = std::min(kBatchTime / scheduler.mark()->since(*batch_start), 32.0);
    limit = std::clamp(static_cast<int>(growth * batch.count), 1, kMostBatchSweeps);
    scheduler.checkpoint(static_cast<double>(done) / static_cast<double>(options.total_sweeps()));
    pausing = Clock::now() - start >= pause.after || (pause.when != nullptr && *pause.when);
  }
  const Seconds device_elapsed = scheduler.mark()->since(*device_start);
  scheduler.download(words, std::span(labels));

  run.packed_labels = std::move(labels);
  const std::int64_t before = std::exchange(run.sweeps_done, done);
  return {done - before, Clock::now() - start, device_elapsed};
}

}  // namespace

AdvanceSummary advance(Context& context, LatticeRun& run, const Pause& pause) {
  const auto start = Clock::now();
  validate(run);
  const LatticeOptions& options = run.options;
  Scheduler& scheduler = context.scheduler();
  scheduler.begin_job(fmt::format("a run of {} {}x{} lattice{} and {} measurements", options.lattices(),
                                  options.size.width, options.size.height, options.lattices() == 1 ? "" : "s",
                                  options.measurements_after(options.total_sweeps())),
                      plan_memory(run));
  run.series.reserve(options.measurements_after(options.total_sweeps()) * options.lattices());
  const std::size_t measured = run.series.size();
  try {
    return advance_copy(scheduler, run, pause, start);
  } catch (...) {
    run.series.resize(measured);
    throw;
  }
}

}  // namespace julesz
