// The clusters in order of rank, as rows, text and plots.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "julesz/cluster_io.hpp"
#include "julesz/plot.hpp"
#include "julesz/spectra.hpp"

namespace julesz {

struct ClusterRow {
  std::int32_t label = 0;
  std::int64_t count = 0;
  double frequency = 0;
  std::span<const float> centre;
  std::span<const std::int64_t> members;
  const PursuitCluster* manifold = nullptr;  ///< Null for k-means.
  const Spectrum* spectrum = nullptr;        ///< Null unless it was measured.

  /// "implicit", "explicit" or "reference".
  [[nodiscard]] std::string_view kind() const {
    return label == kReferenceLabel ? "reference" : name_of(manifold->kind);
  }
};

/// K-means ranks by falling count. Pursuit ranks by falling gain, and ends with the reference if that has patches.
std::vector<ClusterRow> rank_clusters(const Clustering& clustering);

std::string format_table(std::span<const ClusterRow> rows);
std::string format_spectra(std::span<const Spectrum> spectra);

Figure plot_frequencies(std::span<const ClusterRow> rows);
Figure plot_spectra(std::span<const ClusterRow> rows);

}  // namespace julesz
