#pragma once

#include <cmath>

#include "pursuit/dictionary.hpp"

namespace julesz {

/// The maximum-entropy code of the patches that have given histograms: a term costs log2(integers in its bin / the
/// bin's share of its band). Costs are rounded up, so the lengths are those of a real prefix code.
struct HistogramCode {
  /// As `MeasureLengths` takes them.
  std::vector<std::int16_t> weights;
  int base = 0;
  double model_bits = 0;
};

/// From the sums of the `BinCounts` of some patches.
HistogramCode fit_histograms(const Bands& bands, std::span<const std::int64_t> counts, std::int64_t patches);

/// From one patch, with its histograms blurred so that patches like it are coded well too.
HistogramCode histograms_around(const Bands& bands, std::span<const std::int16_t> counts);

/// How a cluster describes a patch: a label, then the dictionary's parameters, then the terms that are left.
struct Code {
  SharedDictionary dictionary;
  HistogramCode histograms;
  /// Half of all labels are the reference model's, and the clusters share the rest by their frequencies.
  double label_bits = 1;

  void set_frequency(double share) { label_bits = 1 - std::log2(share); }
  [[nodiscard]] int base() const;
  [[nodiscard]] double model_bits() const { return histograms.model_bits + dictionary->model_bits; }
};

}  // namespace julesz
