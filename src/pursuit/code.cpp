#include "pursuit/code.hpp"

#include <algorithm>
#include <numeric>

#include "kernels/codes/rule.hpp"

namespace julesz {
namespace {

using Histogram = std::array<double, kMagnitudeBins>;

constexpr double kBitsPerUsedBin = 8;
/// Added to every bin, so that no term is impossible.
constexpr double kPriorCount = 0.05;

constexpr Histogram kIntegersInBin = [] {
  Histogram integers{1};
  for (int bin = 1; bin < kMagnitudeBins; ++bin) integers[bin] = 2 * (bin_end(bin) - bin_end(bin - 1));
  return integers;
}();

int parts_of(double bits) { return static_cast<int>(std::ceil(bits * kPartsPerBit)); }

template <class Count>
Histogram histogram_of(std::span<const Count> beyond, int band, std::int64_t terms) {
  Histogram histogram;
  for (int bin = 0; bin < kMagnitudeBins; ++bin) {
    const std::int64_t later = beyond[band * kMagnitudeBins + bin];
    histogram[bin] = static_cast<double>(terms - later);
    terms = later;
  }
  return histogram;
}

/// Each term costs what the first bin does, and the step to the next bin for each that it lies beyond.
void append_band(HistogramCode& code, const Histogram& histogram, int terms) {
  const double total = std::accumulate(histogram.begin(), histogram.end(), kMagnitudeBins * kPriorCount);
  const auto cost = [&](int bin) {
    return parts_of(std::log2(kIntegersInBin[bin] * total / (histogram[bin] + kPriorCount)));
  };
  int before = cost(0);
  code.base += terms * before;
  for (int bin = 1; bin < kMagnitudeBins; ++bin) {
    const int next = cost(bin);
    code.weights.push_back(static_cast<std::int16_t>(next - before));
    before = next;
  }
  code.weights.push_back(0);
  code.model_bits += kBitsPerUsedBin * static_cast<double>(kMagnitudeBins - std::ranges::count(histogram, 0));
}

}  // namespace

HistogramCode fit_histograms(const Bands& bands, std::span<const std::int64_t> counts, std::int64_t patches) {
  HistogramCode code;
  for (int band = 0; band < std::ssize(bands.sizes); ++band) {
    append_band(code, histogram_of(counts, band, patches * bands.sizes[band]), bands.sizes[band]);
  }
  return code;
}

HistogramCode histograms_around(const Bands& bands, std::span<const std::int16_t> counts) {
  HistogramCode code;
  for (int band = 0; band < std::ssize(bands.sizes); ++band) {
    const Histogram seen = histogram_of(counts, band, bands.sizes[band]);
    Histogram blurred{};
    for (int bin = 0; bin < kMagnitudeBins; ++bin) {
      for (const int step : {-1, 0, 0, 1}) blurred[std::clamp(bin + step, 0, kMagnitudeBins - 1)] += seen[bin] / 4;
    }
    append_band(code, blurred, bands.sizes[band]);
  }
  return code;
}

int Code::base() const { return histograms.base + parts_of(label_bits + dictionary->patch_bits); }

}  // namespace julesz
