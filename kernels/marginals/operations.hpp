// Moves a canvas so that its filter responses take the exemplar's histograms.
#pragma once

#include <cstdint>

#include "kernels/responses/rule.hpp"

namespace julesz {

inline constexpr int kTargetBins = kMaxResponseBins;
inline constexpr int kTransferBins = 32;
/// Corrections stay within this, so that 16 patches times 64 filters of them sum in 32 bits.
inline constexpr int kMaxCorrection = 16383;
inline constexpr int kMaxBankFilters = 64;
/// Momentum is counted in parts of this.
inline constexpr int kUnitMomentum = 256;

/// The piecewise linear map from a filter's responses to those of equal rank in the exemplar.
struct Transfer {
  ResponseAxis axis;
  float correction_scale;  ///< From a distance along the axis to a correction.
  /// A pair for each bin: where its lower edge goes, and the rise to the next, negated if the bin is crowded.
  std::int32_t segments[kTransferBins];
};

/// Makes each filter's transfer from its two histograms.
struct BuildTransfers {
  static constexpr const char* kName = "marginals.build_transfers";
  int filters;
  const ResponseRange* ranges;
  const std::int32_t* target_counts;  ///< The exemplar's: [filter][kTargetBins], not all zero.
  const std::int32_t* counts;         ///< The canvas's: [filter][kTransferBins], not all zero.
  const float* weights;               ///< From a change of response to a correction.
  Transfer* transfers;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Filters every patch, looks up a correction for each response, and adds the corrections times the dual filters.
///
/// Here cells are all a stride wide, but for the last, which is cut off where the circle closes. Each gathers from
/// the patches that start in it and in the cells before it, so every pixel hears from equally many patches.
struct MatchMarginals {
  static constexpr const char* kName = "marginals.match";
  Canvas source;
  Canvas destination;  ///< With momentum it must hold the canvas as it was one step earlier.
  PatchGrid grid;
  int filters;  ///< 32 or 64.
  const std::int8_t* taps;
  const Transfer* transfers;
  const std::int8_t* duals;  ///< Laid out by `dual_index`.
  float gain;                ///< From a pixel's sum to its update.
  int momentum;              ///< How much of the last step's movement to repeat.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Where the dual of `filter` keeps its tap for one value of a patch. The order is the one that a cell gathers in:
/// [column in cell][row in cell][lane][cells up][cells left][filter].
constexpr int dual_index(Point pixel, int lane, int filter, int stride, int lanes, int filters) {
  const int reach = kPatchSide / stride;
  const int value = (pixel.x % stride * stride + pixel.y % stride) * lanes + lane;
  return ((value * reach + pixel.y / stride) * reach + pixel.x / stride) * filters + filter;
}

}  // namespace julesz
