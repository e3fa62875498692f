// What rules need of a word beyond its operators. A GPU thread's word is a std::uint32_t; the CPU's is a vector of
// them (word-inl.hpp), whose lane i does what thread i does.
#pragma once

#include <cstdint>

#include "kernels/common/portable.hpp"

namespace julesz {

template <class Word>
JULESZ_RULE Word select_bits(const Word& mask, const Word& where_set, const Word& where_clear) {
  return where_clear ^ (mask & (where_set ^ where_clear));
}

#ifdef __CUDA_ARCH__
/// One instruction, which the compiler's own rewriting of the expression above can split.
JULESZ_RULE std::uint32_t select_bits(std::uint32_t mask, std::uint32_t where_set, std::uint32_t where_clear) {
  std::uint32_t bits;
  asm("lop3.b32 %0, %1, %2, %3, 0xca;" : "=r"(bits) : "r"(mask), "r"(where_set), "r"(where_clear));
  return bits;
}
#endif

JULESZ_RULE std::uint32_t choose_below(std::uint32_t value, std::uint32_t limit, std::uint32_t if_below,
                                       std::uint32_t otherwise) {
  return value < limit ? if_below : otherwise;
}

JULESZ_RULE std::uint32_t multiply_high(std::uint32_t word, std::uint32_t factor) {
#ifdef __CUDA_ARCH__
  return __umulhi(word, factor);
#else
  return static_cast<std::uint32_t>(std::uint64_t{word} * factor >> 32U);
#endif
}

using WordTable = std::uint32_t[16];
JULESZ_RULE std::uint32_t look_up(const WordTable& table, std::uint32_t index) { return table[index]; }

/// The lowest `count` bits, for any count.
JULESZ_RULE std::uint32_t low_bits(int count) { return count >= 32 ? ~0U : (1U << larger(count, 0)) - 1; }

}  // namespace julesz
