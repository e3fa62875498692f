#include "pursuit/coder.hpp"

#include <algorithm>

namespace julesz {
namespace {

template <class T>
Buffer<const T> share_any(Scheduler& scheduler, const std::vector<T>& values) {
  return values.empty() ? Buffer<const T>() : scheduler.share(std::span(values));
}

}  // namespace

HeldDictionary::HeldDictionary(Scheduler& scheduler, SharedDictionary dictionary)
    : host(std::move(dictionary)),
      bases(share_any(scheduler, host->bases)),
      contrasts(share_any(scheduler, host->contrasts)),
      starts(share_any(scheduler, host->starts)),
      coarse_bases(share_any(scheduler, host->coarse_bases)) {}

HeldCodes::HeldCodes(Scheduler& scheduler, std::span<const Code> codes) {
  std::vector<std::int16_t> all_weights;
  std::vector<int> all_bases;
  for (const Code& code : codes) {
    all_weights.append_range(code.histograms.weights);
    all_bases.push_back(code.base());
  }
  weights = scheduler.upload(all_weights);
  bases = scheduler.upload(all_bases);
}

Coder::Coder(Scheduler& scheduler, const Bands& bands, int channels, float scale)
    : scheduler_(scheduler),
      bands_(bands),
      channels_(channels),
      scale_(scale),
      cosines_(scheduler.upload(bands.cosines)),
      order_(scheduler.upload(bands.order)),
      temporal_cosines_(scheduler.upload(bands.temporal_cosines)) {}

std::int64_t Coder::transformed_bytes(const Bands& bands) {
  return (std::int64_t{bands.frames} * bands.terms + kCoarseTerms) * sizeof(std::int16_t);
}

std::int64_t Coder::counted_bytes(const Bands& bands) { return bands.features() * sizeof(std::int16_t) + sizeof(Fit); }

Transformed Coder::transform(const Rows& rows, std::int64_t room) const {
  Transformed patches{rows.count, room, scheduler_.allocate<std::int16_t>(room * bands_.frames * bands_.terms),
                      scheduler_.allocate<std::int16_t>(room * kCoarseTerms)};
  scheduler_.enqueue(TransformPatches{rows, bands_.side, channels_, bands_.frames, scale_, cosines_.data(),
                                      order_.data(), bands_.terms, patches.terms.data(), patches.coarse.data()});
  return patches;
}

Counted Coder::count(const Transformed& patches, int count, const HeldDictionary& dictionary) const {
  const Dictionary& host = *dictionary.host;
  const Coefficients terms{patches.terms.data(), count, bands_.frames, bands_.terms};
  const BasisGrid grid = host.grid(dictionary.bases.data(), dictionary.contrasts.data());
  Counted counted{.memory = scheduler_.allocate<std::int16_t>(patches.room * bands_.features())};
  if (host.rank > 0) {
    counted.fits = scheduler_.allocate<Fit>(patches.room);
    if (!host.starts.empty()) {
      scheduler_.enqueue(FindStarts{patches.coarse.data(), count, dictionary.coarse_bases.data(),
                                    static_cast<int>(host.coarse_bases.size() / kCoarseTerms), host.rank,
                                    dictionary.starts.data(), counted.fits.data()});
    }
    scheduler_.enqueue(FitPrimitives{terms, grid, host.least_share, counted.fits.data()});
  }
  counted.counts = {counted.memory.data(), counted.fits.data(), count, bands_.features()};
  // No amplitude exceeds 128 times the side, so this step fits them all in a byte.
  CountBins bins{.patches = terms,
                 .grid = grid,
                 .amplitude_step = bands_.side,
                 .temporal_cosines = temporal_cosines_.data(),
                 .counts = counted.counts};
  std::ranges::copy(bands_.ends, bins.band_ends);
  scheduler_.enqueue(bins);
  return counted;
}

void Coder::measure(const BinCounts& counts, const HeldCodes& codes, int* lengths) const {
  scheduler_.enqueue(
      MeasureLengths{counts, static_cast<int>(codes.bases.size()), codes.weights.data(), codes.bases.data(), lengths});
}

}  // namespace julesz
