// Which Philox counter each random draw uses. Every seeded result depends on this layout.
#pragma once

#include <cstdint>

#include "kernels/common/word.hpp"
#include "kernels/random/philox.hpp"

namespace julesz {

/// Keeps the uses of one seed apart. Add new purposes at the end.
enum class Purpose : std::uint8_t {
  kTextureNoise,
  kTextureFilters,
  kTextureGrids,
  kTextureSample,
  kExemplarSample,
  kTextonSample,
  kTextonAxes,
  kLatticeStart,
  kGibbsWords,
  kGibbsRim,
  kBonds,
  kClusterLabels,
  kEliminationOrder,
  kGraphGibbs,
  kGridLabels,
  kPointSample,
  kClusterSeeds,
  kMiniBatch,
  kPursuit,
  kLabelSearch,
};

using RandomBlock = PhiloxBlock<std::uint32_t>;

/// The key is the seed, and the counter's words are, from their high bits down:
///   0  position, low 32 bits
///   1  position, high 12 bits | draw, 8 bits | step, high 12 bits
///   2  step, low 32 bits
///   3  purpose, 8 bits | replica, 24 bits
struct Draws {
  std::uint64_t seed = 0;
  Purpose purpose{};
  std::uint64_t step = 0;
  std::uint32_t replica = 0;

  [[nodiscard]] JULESZ_RULE RandomBlock counter(std::uint64_t position, std::uint32_t draw) const {
    return {{static_cast<std::uint32_t>(position),
             static_cast<std::uint32_t>((position >> 32U << 20U) | (draw << 12U) | (step >> 32U)),
             static_cast<std::uint32_t>(step), (static_cast<std::uint32_t>(purpose) << 24U) | replica}};
  }

  [[nodiscard]] JULESZ_RULE RandomBlock at(std::uint64_t position, std::uint32_t draw = 0) const {
    return philox(counter(position, draw), seed);
  }
};

/// Uniform on [0, limit), to within limit / 2^32.
JULESZ_RULE int uniform_below(std::uint32_t word, int limit) { return static_cast<int>(multiply_high(word, limit)); }

/// Uniform on (low, high).
JULESZ_RULE double uniform_between(std::uint32_t word, double low, double high) {
  return low + (high - low) * ((word + 0.5) * 0x1p-32);
}

/// Nearly normal, with mean 0 and variance 1: the sum of a word's bytes, centred and scaled.
JULESZ_RULE float bell(std::uint32_t word) {
  constexpr float kDeviation = 147.8F;
  const auto sum = static_cast<int>((word & 0xffU) + ((word >> 8U) & 0xffU) + ((word >> 16U) & 0xffU) + (word >> 24U));
  return static_cast<float>(sum - 510) * (1 / kDeviation);
}

}  // namespace julesz
