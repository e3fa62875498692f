// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011): the one source of randomness.
#pragma once

#include <cstdint>

#include "kernels/common/portable.hpp"

namespace julesz {

template <class Word>
struct WideProduct {
  Word high;
  Word low;
};

JULESZ_RULE WideProduct<std::uint32_t> multiply_wide(std::uint32_t word, std::uint32_t factor) {
#ifdef __CUDA_ARCH__
  // Given the 64-bit product below, nvcc 13 adds a zero to each high half.
  WideProduct<std::uint32_t> product;
  asm("{ .reg .u64 wide; mul.wide.u32 wide, %2, %3; mov.b64 {%0, %1}, wide; }"
      : "=r"(product.low), "=r"(product.high)
      : "r"(word), "r"(factor));
  return product;
#else
  const std::uint64_t product = std::uint64_t{word} * factor;
  return {static_cast<std::uint32_t>(product >> 32U), static_cast<std::uint32_t>(product)};
#endif
}

template <class Word>
struct PhiloxBlock {
  Word words[4];
};

/// Each round's key. A kernel that is handed these does not work them out again for every draw.
struct PhiloxKeys {
  static constexpr int kRounds = 10;
  std::uint32_t words[kRounds][2];

  JULESZ_RULE explicit PhiloxKeys(std::uint64_t key) {
    JULESZ_UNROLL
    for (std::uint32_t round = 0; round < kRounds; ++round) {
      words[round][0] = static_cast<std::uint32_t>(key) + round * 0x9E3779B9U;
      words[round][1] = static_cast<std::uint32_t>(key >> 32U) + round * 0xBB67AE85U;
    }
  }
};

/// `Word` is a 32-bit word, or a vector of them with `^` and `multiply_wide`.
template <class Word>
JULESZ_RULE PhiloxBlock<Word> philox(const PhiloxBlock<Word>& counter, const PhiloxKeys& keys) {
  PhiloxBlock<Word> block = counter;
  JULESZ_UNROLL
  for (const auto& key : keys.words) {
    const WideProduct<Word> first = multiply_wide(block.words[0], 0xD2511F53U);
    const WideProduct<Word> second = multiply_wide(block.words[2], 0xCD9E8D57U);
    block = {{second.high ^ block.words[1] ^ Word(key[0]), second.low, first.high ^ block.words[3] ^ Word(key[1]),
              first.low}};
  }
  return block;
}

template <class Word>
JULESZ_RULE PhiloxBlock<Word> philox(const PhiloxBlock<Word>& counter, std::uint64_t key) {
  return philox(counter, PhiloxKeys(key));
}

}  // namespace julesz
