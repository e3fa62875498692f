#include "bench/measurement.hpp"

#include <algorithm>
#include <array>
#include <cctype>

#include "bench/copy_rate.hpp"

namespace julesz::bench {
namespace {

constexpr int kLeastRuns = 3;
constexpr int kMostRuns = 51;

bool is_simulator(std::string name) {
  std::ranges::transform(name, name.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return std::ranges::any_of(std::array{"sim", "emulat", "not a gpu"},
                             [&](const char* sign) { return name.contains(sign); });
}

Seconds median(std::vector<RunTime>& runs, Seconds RunTime::* part) {
  std::ranges::sort(runs, {}, part);
  return (runs[(runs.size() - 1) / 2].*part + runs[runs.size() / 2].*part) / 2;
}

/// Timing each operation slows a GPU, so this has a context and a run of its own.
std::vector<OperationTime> profile(ContextOptions options, Job& job) {
  options.profile = true;
  Context context(options);
  job.run(context);
  context.take_profile();
  job.run(context);
  return context.take_profile();
}

}  // namespace

Bench::Bench(const ContextOptions& context_options)
    : options(context_options), context(options), timed(!is_simulator(context.device().name)) {
  if (timed) copy_rate = measure_copy_rate(context);
}

Measurement measure(Bench& bench, const Workload& workload, const Effort& effort) {
  const std::unique_ptr<Job> job = workload.prepare();
  job->run(bench.context);
  std::vector<RunTime> runs{job->run(bench.context)};
  const std::size_t digest = job->digest();
  if (!bench.timed) return {.digest = digest};

  for (Seconds spent{}; runs.size() < kLeastRuns || (spent < effort.budget && runs.size() < kMostRuns);) {
    spent += runs.emplace_back(job->run(bench.context)).whole;
  }
  Timing timing{.median = {median(runs, &RunTime::whole), median(runs, &RunTime::device)},
                .runs = static_cast<int>(runs.size())};
  if (effort.profile) timing.profile = profile(bench.options, *job);
  return {digest, timing};
}

}  // namespace julesz::bench
