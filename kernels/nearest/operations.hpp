// The nearest-centre search on byte vectors. The points-by-centres scores never exist.
#pragma once

#include <cstdint>
#include <limits>

#include "kernels/common/portable.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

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

JULESZ_RULE std::uint16_t owner_of(std::int32_t score) {
  return static_cast<std::uint16_t>(kMaxCentres - 1 - (score & (kMaxCentres - 1)));
}

/// For each point, the centre with the greatest dot product plus bias; the first wins a tie.
/// A bias of minus half the centre's squared length makes that the nearest one.
struct FindNearest {
  static constexpr const char* kName = "nearest.find";
  int dimensions;  ///< 16 or 32.
  const std::int8_t* points;
  int point_count;
  const std::int8_t* centres;
  const std::int32_t* keys;
  int centre_count;
  std::uint16_t* winners;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
