#pragma once

#include <vector>

#include "kernels/common/pair.hpp"
#include "kernels/marginals/operations.hpp"

namespace julesz {

/// A step's filters and duals as the CPU multiplies them: in 16-bit pairs, and without the padding's duals.
struct WideBank {
  std::vector<Pair> taps;   ///< [filter][pair of values]
  std::vector<Pair> duals;  ///< [column in cell][row in cell][channel][cells up][cells left][pair of filters]

  explicit WideBank(const MatchMarginals& match) {
    const int lanes = match.source.lanes();
    const int cell_pixels = match.grid.stride() * match.grid.stride();
    const int dual_terms = kPatchPixels / cell_pixels * match.filters;
    append(taps, match.taps, match.filters * kPatchPixels * lanes);
    for (int pixel = 0; pixel < cell_pixels; ++pixel) {
      append(duals, match.duals + std::ptrdiff_t{pixel} * lanes * dual_terms, match.source.channels * dual_terms);
    }
  }

 private:
  static void append(std::vector<Pair>& pairs, const std::int8_t* bytes, int count) {
    pairs.resize(pairs.size() + count / 2);
    for (auto pair = pairs.end() - count / 2; pair != pairs.end(); ++pair, bytes += 2) {
      *pair = pair_of(bytes[0], bytes[1]);
    }
  }
};

/// The CPU works down strips that are this many patches wide.
inline constexpr int kStripPatches = 64;

/// A rectangle of cells.
struct CellBlock {
  Point first;
  int columns;
  int rows;
};

}  // namespace julesz
