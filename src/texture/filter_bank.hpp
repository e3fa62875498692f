// Random local filters, and the duals that carry corrections of their responses back to pixels.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/random/draws.hpp"
#include "texture/pyramid.hpp"

namespace julesz {

struct FilterStyle {
  int channels;
  int side;               ///< Taps beyond this many rows and columns of a patch are zero.
  Deviations deviations;  ///< Each channel's share of a filter varies as much as the channel does.

  [[nodiscard]] int taps() const;
};

/// Fills `taps`, laid out as `Filtering::taps`, with Gabor and Laplacian-of-Gaussian filters.
void draw_filters(const FilterStyle& style, const Draws& draws, std::span<std::int8_t> taps);

/// Fills `duals`, which has the size of `taps`, and the filters' `weights` for `BuildTransfers`.
/// Overlapping filters would overshoot if each pushed along itself, so the duals are a regularised pseudo-inverse.
void find_duals(std::span<const std::int8_t> taps, int lanes, int stride, std::span<std::int8_t> duals,
                std::span<float> weights);

/// The gain of `MatchMarginals` that applies the mean of the patches' updates.
float unit_gain(int filter_side, int stride);

}  // namespace julesz
