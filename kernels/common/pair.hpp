#pragma once

#include <bit>
#include <cstdint>

#include "kernels/common/portable.hpp"

namespace julesz {

/// Two 16-bit values in one word, as they lie side by side in memory.
using Pair = std::int32_t;
static_assert(std::endian::native == std::endian::little);

JULESZ_RULE Pair pair_of(int first, int second) {
  return static_cast<Pair>((static_cast<unsigned>(first) & 0xffffU) | (static_cast<unsigned>(second) << 16U));
}
JULESZ_RULE int first_of(Pair pair) { return static_cast<std::int16_t>(pair); }
JULESZ_RULE int second_of(Pair pair) { return pair >> 16; }

}  // namespace julesz
