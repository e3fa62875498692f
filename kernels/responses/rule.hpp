#pragma once

#include "kernels/responses/operations.hpp"

namespace julesz {

/// A filter's histogram spans the positions from 0 to this.
inline constexpr int kAxisLength = 1 << 14;

/// Puts a filter's responses on the scale that all histograms share.
struct ResponseAxis {
  float origin;
  float scale;

  JULESZ_RULE static ResponseAxis spanning(ResponseRange range) {
    const float span = static_cast<float>(range.below) + static_cast<float>(range.above) + 1;
    return {-static_cast<float>(range.below) - 0.1F * span, kAxisLength / (1.2F * span)};
  }

  [[nodiscard]] JULESZ_RULE int position(int response) const {
    return round_within((static_cast<float>(response) - origin) * scale, -4 * kAxisLength, 5 * kAxisLength);
  }
};

JULESZ_RULE int on_axis(int position) { return clamped(position, 0, kAxisLength - 1); }
JULESZ_RULE int bin_at(int position, int bins) { return on_axis(position) * bins >> 14; }

JULESZ_RULE std::int8_t code_of(int response, float scale) {
  return static_cast<std::int8_t>(round_within(static_cast<float>(response) * scale, -127, 127));
}

}  // namespace julesz
