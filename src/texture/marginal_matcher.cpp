#include "texture/marginal_matcher.hpp"

#include <cmath>

#include "texture/filter_bank.hpp"
#include "texture/filter_pursuit.hpp"

namespace julesz {

FilterBanks::FilterBanks(int banks, int filters_in_each, int canvas_lanes)
    : filters(filters_in_each),
      lanes(canvas_lanes),
      taps(std::int64_t{banks} * filters * kPatchPixels * lanes),
      duals(taps.size()),
      weights(std::int64_t{banks} * filters) {}

std::span<std::int8_t> FilterBanks::taps_of(int bank) {
  const std::int64_t size = std::int64_t{filters} * kPatchPixels * lanes;
  return std::span(taps).subspan(bank * size, size);
}

void FilterBanks::finish(int bank, int stride) {
  const std::span<const std::int8_t> own = taps_of(bank);
  find_duals(own, lanes, stride, std::span(duals).subspan(bank * own.size(), own.size()),
             std::span(weights).subspan(std::int64_t{bank} * filters, filters));
}

TargetHistograms::TargetHistograms(Scheduler& scheduler, const Canvas& exemplar, const PatchSample& sample,
                                   const std::vector<std::int8_t>& filter_taps)
    : taps(scheduler.upload(filter_taps)),
      ranges(scheduler.allocate_zeroed<ResponseRange>(taps.size() / kPatchPixels / exemplar.lanes())),
      counts(scheduler.allocate_zeroed<std::int32_t>(ranges.size() * kTargetBins)) {
  const Filtering filtering{exemplar, sample, taps.data(), static_cast<int>(ranges.size())};
  scheduler.enqueue(FindResponseRanges{filtering, ranges.data()});
  scheduler.enqueue(CountResponses{filtering, ranges.data(), kTargetBins, counts.data()});
}

MarginalMatcher::MarginalMatcher(Scheduler& scheduler, const FilterBanks& banks, const Canvas& exemplar,
                                 const PatchSample& sample)
    : scheduler_(scheduler),
      filters_(banks.filters),
      targets_(scheduler, exemplar, sample, banks.taps),
      duals_(scheduler.upload(banks.duals)),
      weights_(scheduler.upload(banks.weights)),
      counts_(scheduler.allocate_zeroed<std::int32_t>(weights_.size() * kTransferBins)),
      transfers_(scheduler.allocate<Transfer>(weights_.size())) {}

std::int64_t MarginalMatcher::bytes_per_filter(int lanes) {
  constexpr std::int64_t kTables =
      sizeof(ResponseRange) + sizeof(float) + sizeof(Transfer) + (kTargetBins + kTransferBins) * sizeof(std::int32_t);
  return kTables + std::int64_t{2} * kPatchPixels * lanes;
}

void MarginalMatcher::measure(int bank, const Canvas& canvas, const PatchSample& sample) {
  const std::int64_t first = std::int64_t{bank} * filters_;
  const std::int8_t* taps = targets_.taps.data() + first * kPatchPixels * canvas.lanes();
  const ResponseRange* ranges = targets_.ranges.data() + first;
  std::int32_t* counts = counts_.data() + first * kTransferBins;
  scheduler_.enqueue(CountResponses{{canvas, sample, taps, filters_}, ranges, kTransferBins, counts});
  scheduler_.enqueue(BuildTransfers{.filters = filters_,
                                    .ranges = ranges,
                                    .target_counts = targets_.counts.data() + first * kTargetBins,
                                    .counts = counts,
                                    .weights = weights_.data() + first,
                                    .transfers = transfers_.data() + first});
}

void MarginalMatcher::match(int bank, const MarginalStep& step) const {
  const std::int64_t first = std::int64_t{bank} * filters_;
  const std::int64_t first_tap = first * kPatchPixels * step.source.lanes();
  scheduler_.enqueue(MatchMarginals{.source = step.source,
                                    .destination = step.destination,
                                    .grid = step.grid,
                                    .filters = filters_,
                                    .taps = targets_.taps.data() + first_tap,
                                    .transfers = transfers_.data() + first,
                                    .duals = duals_.data() + first_tap,
                                    .gain = step.gain,
                                    .momentum = static_cast<int>(std::lround(step.momentum * kUnitMomentum))});
}

std::vector<double> MarginalMatcher::gaps() const {
  constexpr int kMerged = kTargetBins / kTransferBins;
  const std::vector<std::int32_t> fine = scheduler_.download(targets_.counts);
  const std::vector<std::int32_t> found = scheduler_.download(counts_);
  std::vector<std::int32_t> wanted(found.size());
  for (std::size_t bin = 0; bin < fine.size(); ++bin) wanted[bin / kMerged] += fine[bin];
  std::vector<double> gaps(weights_.size() / filters_);
  for (std::int64_t filter = 0; filter < weights_.size(); ++filter) {
    const auto bins_of = [&](const auto& all) { return std::span(all).subspan(filter * kTransferBins, kTransferBins); };
    gaps[filter / filters_] += histogram_gap(bins_of(wanted), bins_of(found)) / filters_;
  }
  return gaps;
}

}  // namespace julesz
