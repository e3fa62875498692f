#include "texture/filter_pursuit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "texture/marginal_matcher.hpp"

namespace julesz {

double histogram_gap(std::span<const std::int32_t> target, std::span<const std::int32_t> counts) {
  const std::int64_t target_total = std::reduce(target.begin(), target.end());
  const std::int64_t total = std::reduce(counts.begin(), counts.end());
  // The mean distance between quantiles is the area between the cumulative shares.
  std::int64_t lead = 0;
  std::int64_t area = 0;
  std::int64_t sum = 0;
  std::int64_t squares = 0;
  for (std::int64_t bin = 0; bin < std::ssize(target); ++bin) {
    lead += target[bin] * total - counts[bin] * target_total;
    area += std::abs(lead);
    sum += bin * target[bin];
    squares += bin * bin * target[bin];
  }
  constexpr double kVarianceWithinBin = 1.0 / 12;
  const double variance =
      static_cast<double>(squares * target_total - sum * sum) / static_cast<double>(target_total * target_total);
  return static_cast<double>(area) / static_cast<double>(total * target_total) /
         std::sqrt(variance + kVarianceWithinBin);
}

void pursue_filters(Scheduler& scheduler, const Canvas& exemplar, const PatchSample& exemplar_sample,
                    const Canvas& canvas, const PatchSample& sample, const std::vector<std::int8_t>& candidates,
                    std::span<std::int8_t> chosen) {
  const TargetHistograms targets(scheduler, exemplar, exemplar_sample, candidates);
  const auto filters = static_cast<int>(targets.ranges.size());
  const auto counts = scheduler.allocate_zeroed<std::int32_t>(targets.counts.size());
  scheduler.enqueue(CountResponses{
      {canvas, sample, targets.taps.data(), filters}, targets.ranges.data(), kTargetBins, counts.data()});
  const std::vector<std::int32_t> wanted = scheduler.download(targets.counts);
  const std::vector<std::int32_t> found = scheduler.download(counts);

  std::vector<std::pair<double, std::int64_t>> ranking(filters);
  for (std::int64_t filter = 0; filter < filters; ++filter) {
    const auto bins_of = [&](const auto& all) { return std::span(all).subspan(filter * kTargetBins, kTargetBins); };
    ranking[filter] = {-histogram_gap(bins_of(wanted), bins_of(found)), filter};
  }
  std::ranges::sort(ranking);
  const std::int64_t taps = std::ssize(candidates) / filters;
  for (std::int64_t rank = 0; rank * taps < std::ssize(chosen); ++rank) {
    std::copy_n(&candidates[ranking[rank].second * taps], taps, &chosen[rank * taps]);
  }
}

}  // namespace julesz
