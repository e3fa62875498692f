// Biased coins, 32 to a word, for about 8.5 random bits each.
//
// Random words are read as planes. A coin takes binary digit j of its probability, where j is the first plane in which
// it holds a 1, and so happens with chance 2^-(j+1). Eight planes leave one coin in 256 open, which is settled later
// by a 32-bit draw against the remaining digits. No bit serves two coins, and probabilities are good to 2^-40.
#pragma once

#include <cmath>

#include "kernels/common/word.hpp"
#include "kernels/random/draws.hpp"

namespace julesz {

inline constexpr int kCoinPlanes = 8;
/// A word of coins owns this many draws: two of planes, and then those that settle four open coins each.
inline constexpr std::uint32_t kDrawsPerCoinWord = 16;
inline constexpr std::uint32_t kFirstSettlingDraw = 2;

/// The probabilities of heads for 1, 2 or 5 classes of coin.
template <int kClasses>
struct Odds {
  std::uint32_t digits[kCoinPlanes][kClasses];  ///< Each is all zeros or all ones.
  std::uint32_t remainders[kClasses];

  void set(int coin_class, double probability) {
    const auto fixed = static_cast<std::uint64_t>(smaller(std::round(probability * 0x1p40), 0x1p40 - 1));
    for (int plane = 0; plane < kCoinPlanes; ++plane) digits[plane][coin_class] = (fixed >> (39 - plane) & 1U) * ~0U;
    remainders[coin_class] = static_cast<std::uint32_t>(fixed);
  }
};

/// The binary digits of each coin's class, lowest first.
template <int kClasses, class Word>
struct CoinClasses {
  static constexpr int kBits = std::bit_width(kClasses - 1U);
  Word bits[larger(kBits, 1)];

  /// Each coin's bit from the word for its class.
  template <class Choice>
  [[nodiscard]] JULESZ_RULE Word pick(const Choice (&choices)[kClasses]) const {
    if constexpr (kClasses == 1) {
      return Word(choices[0]);
    } else if constexpr (kClasses == 2) {
      return select_bits(bits[0], Word(choices[1]), Word(choices[0]));
    } else {
      static_assert(kClasses == 5);
      const Word low = select_bits(bits[0], Word(choices[1]), Word(choices[0]));
      const Word high = select_bits(bits[0], Word(choices[3]), Word(choices[2]));
      return select_bits(bits[2], Word(choices[4]), select_bits(bits[1], high, low));
    }
  }
};

template <int kClasses, class Word>
struct Toss {
  Word outcome;  ///< With open coins taken as tails. Settling one as heads turns its bit over.
  Word open;
  CoinClasses<kClasses, Word> classes;
};

template <int kClasses, class Word>
JULESZ_RULE Toss<kClasses, Word> toss(const Odds<kClasses>& odds, const CoinClasses<kClasses, Word>& classes,
                                      const PhiloxBlock<Word>& first, const PhiloxBlock<Word>& second) {
  Word heads(0U);
  Word closed(0U);
  JULESZ_UNROLL
  for (int plane = kCoinPlanes - 1; plane >= 0; --plane) {
    const Word& bits = plane < 4 ? first.words[plane] : second.words[plane - 4];
    heads = select_bits(bits, classes.pick(odds.digits[plane]), heads);
    closed = closed | bits;
  }
  return {heads, ~closed, classes};
}

/// Closes the four lowest coins of `open`, and returns the heads among them.
template <int kClasses, class Word>
JULESZ_RULE Word settle_four(const Odds<kClasses>& odds, const CoinClasses<kClasses, Word>& classes,
                             const PhiloxBlock<Word>& random, Word& open) {
  Word heads(0U);
  JULESZ_UNROLL
  for (const Word& draw : random.words) {
    const Word coin = open & (Word(0U) - open);
    open = open ^ coin;
    Word outcomes[kClasses];
    for (int i = 0; i < kClasses; ++i) outcomes[i] = choose_below(draw, Word(odds.remainders[i]), coin, Word(0U));
    heads = heads | classes.pick(outcomes);
  }
  return heads;
}

}  // namespace julesz
