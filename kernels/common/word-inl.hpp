// The CPU's word: a vector of 32-bit lanes. Highway includes this once for each instruction set.
#if defined(JULESZ_WORD_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_WORD_INL
#undef JULESZ_WORD_INL
#else
#define JULESZ_WORD_INL
#endif

#include <hwy/highway.h>

#include "kernels/common/word.hpp"
#include "kernels/random/draws.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::ScalableTag<std::uint32_t>;
using WideTag = hn::ScalableTag<std::uint64_t>;
inline constexpr int kWordLanes = static_cast<int>(hn::MaxLanes(WordTag()));

/// The CPU works through arrays of words in chunks of this many, which stay in the first-level cache.
inline constexpr int kChunkWords = 512;
using ChunkArray = std::uint32_t[kChunkWords + kWordLanes];

// Nothing here may be always_inline: rules have no instruction set until they are inlined into a loop. Such loops
// are marked HWY_FLATTEN instead.
struct Word {
  hn::Vec<WordTag> lanes;

  Word() = default;
  explicit Word(hn::Vec<WordTag> vector) : lanes(vector) {}
  explicit Word(std::uint32_t value) : lanes(hn::Set(WordTag(), value)) {}

  static Word load(const std::uint32_t* from) { return Word(hn::LoadU(WordTag(), from)); }
  static Word counting_from(std::uint32_t first) { return Word(hn::Add(hn::Iota(WordTag(), 0), Word(first).lanes)); }
  void store(std::uint32_t* to) const { hn::StoreU(lanes, WordTag(), to); }
  [[nodiscard]] auto nonzero() const { return hn::Ne(lanes, hn::Zero(WordTag())); }
};

inline Word operator&(const Word& a, const Word& b) { return Word(hn::And(a.lanes, b.lanes)); }
inline Word operator|(const Word& a, const Word& b) { return Word(hn::Or(a.lanes, b.lanes)); }
inline Word operator^(const Word& a, const Word& b) { return Word(hn::Xor(a.lanes, b.lanes)); }
inline Word operator~(const Word& a) { return a ^ Word(~0U); }
inline Word operator+(const Word& a, const Word& b) { return Word(hn::Add(a.lanes, b.lanes)); }
inline Word operator-(const Word& a, const Word& b) { return Word(hn::Sub(a.lanes, b.lanes)); }
inline Word operator*(const Word& a, const Word& b) { return Word(hn::Mul(a.lanes, b.lanes)); }
inline Word operator<<(const Word& a, int bits) { return Word(hn::ShiftLeftSame(a.lanes, bits)); }
inline Word operator>>(const Word& a, int bits) { return Word(hn::ShiftRightSame(a.lanes, bits)); }

inline Word choose_below(const Word& value, const Word& limit, const Word& if_below, const Word& otherwise) {
  return Word(hn::IfThenElse(hn::Lt(value.lanes, limit.lanes), if_below.lanes, otherwise.lanes));
}

/// The table is in registers, since gathers from memory are slow.
template <class Entry, int kEntries>
inline Word look_up(const Entry (&table)[kEntries], const Word& index) {
  const auto* entries = reinterpret_cast<const std::uint32_t*>(table);
  const auto lane = hn::IndicesFromVec(WordTag(), (index & Word(kWordLanes - 1U)).lanes);
  Word found(hn::TableLookupLanes(Word::load(entries).lanes, lane));
  for (std::uint32_t first = kWordLanes; first < kEntries; first += kWordLanes) {
    found =
        choose_below(index, Word(first), found, Word(hn::TableLookupLanes(Word::load(entries + first).lanes, lane)));
  }
  return found;
}

/// A word's even and odd lanes, each in the low half of 64 bits, where the widening multiply wants them.
/// The high halves hold anything.
struct SpreadWord {
  hn::Vec<WideTag> even;
  hn::Vec<WideTag> odd;

  SpreadWord(hn::Vec<WideTag> even_lanes, hn::Vec<WideTag> odd_lanes) : even(even_lanes), odd(odd_lanes) {}
  explicit SpreadWord(std::uint32_t value) : even(hn::BitCast(WideTag(), Word(value).lanes)), odd(even) {}
  explicit SpreadWord(const Word& word) : even(hn::BitCast(WideTag(), word.lanes)), odd(hn::ShiftRight<32>(even)) {}

  [[nodiscard]] Word joined() const {
    return Word(hn::OddEven(hn::BitCast(WordTag(), hn::ShiftLeft<32>(odd)), hn::BitCast(WordTag(), even)));
  }
};

inline SpreadWord operator^(const SpreadWord& a, const SpreadWord& b) {
  return {hn::Xor(a.even, b.even), hn::Xor(a.odd, b.odd)};
}

inline WideProduct<SpreadWord> multiply_wide(const SpreadWord& word, std::uint32_t factor) {
  const SpreadWord product(hn::MulEven(hn::BitCast(WordTag(), word.even), Word(factor).lanes),
                           hn::MulEven(hn::BitCast(WordTag(), word.odd), Word(factor).lanes));
  return {{hn::ShiftRight<32>(product.even), hn::ShiftRight<32>(product.odd)}, product};
}

inline Word multiply_high(const Word& word, std::uint32_t factor) {
  return multiply_wide(SpreadWord(word), factor).high.joined();
}

/// `draws.at(position, draw)` in each lane.
inline PhiloxBlock<Word> draw_at(const Draws& draws, const Word& position, std::uint32_t draw) {
  const RandomBlock rest = draws.counter(0, draw);
  const PhiloxBlock<SpreadWord> block = philox<SpreadWord>(
      {{SpreadWord(position), SpreadWord(rest.words[1]), SpreadWord(rest.words[2]), SpreadWord(rest.words[3])}},
      draws.seed);
  return {{block.words[0].joined(), block.words[1].joined(), block.words[2].joined(), block.words[3].joined()}};
}

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
