// `FindNearest` on short codes, whose integer scores are exact and so need no settling.
#pragma once

#include <limits>

#include "kernels/nearest/operations.hpp"

namespace julesz {

inline constexpr int kMaxCentres = 4096;
/// Centres come in multiples of this; pad them with zeros whose key is `kNeverWins`.
inline constexpr int kCentreGroup = 8;
inline constexpr std::int32_t kNeverWins = std::numeric_limits<std::int32_t>::min();
/// With centres no longer than this, and biases within `kMaxBias`, a score fits in 32 bits.
inline constexpr int kMaxCentreLength = 420;
inline constexpr int kMaxBias = 200'000;

/// A centre's bias with its index in the low bits, so that one maximum finds both the best score and its owner.
JULESZ_RULE std::int32_t centre_key(float bias, int centre) {
  return round_within(bias, -kMaxBias, kMaxBias) * kMaxCentres + (kMaxCentres - 1 - centre);
}

JULESZ_RULE int owner_of(std::int32_t score) { return kMaxCentres - 1 - (score & (kMaxCentres - 1)); }

JULESZ_RULE const std::int32_t* keys_of(const FindNearest& find) {
  return static_cast<const std::int32_t*>(find.index);
}

void search_short_codes(const FindNearest& find, const Workers& workers);
void search_short_codes(const FindNearest& find, Stream stream);

}  // namespace julesz
