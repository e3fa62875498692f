// Highway includes this once for each instruction set.
#if defined(JULESZ_OPEN_COINS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_OPEN_COINS_INL
#undef JULESZ_OPEN_COINS_INL
#else
#define JULESZ_OPEN_COINS_INL
#endif

#include "kernels/common/word-inl.hpp"
#include "kernels/random/coins.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

/// A chunk's words with open coins, packed together so that settling them fills the vectors.
template <int kClasses>
class OpenCoins {
 public:
  void add(const Word& position, const Word& open, const CoinClasses<kClasses, Word>& classes) {
    const auto keep = open.nonzero();
    const int count = count_;
    Word(hn::Compress(position.lanes, keep)).store(positions_ + count);
    Word(hn::Compress(open.lanes, keep)).store(open_ + count);
    for (int bit = 0; bit < classes.kBits; ++bit)
      Word(hn::Compress(classes.bits[bit].lanes, keep)).store(classes_[bit] + count);
    count_ = count + static_cast<int>(hn::CountTrue(WordTag(), keep));
  }

  /// Heads turn over bits of `words`, which must already hold the tosses' outcomes.
  void settle(const Odds<kClasses>& odds, const Draws& draws, std::uint32_t first_draw, std::uint32_t* words) {
    const int count = count_;
    add(Word(0U), Word(0U), {});  // Fills the last vector with closed words.
    for (int first = 0; first < count; first += kWordLanes) {
      CoinClasses<kClasses, Word> classes{};
      for (int bit = 0; bit < classes.kBits; ++bit) classes.bits[bit] = Word::load(classes_[bit] + first);
      Word open = Word::load(open_ + first);
      Word heads(0U);
      std::uint32_t draw = first_draw + kFirstSettlingDraw;
      do {
        heads = heads | settle_four(odds, classes, draw_at(draws, Word::load(positions_ + first), draw++), open);
      } while (!hn::AllFalse(WordTag(), open.nonzero()));
      heads.store(open_ + first);
    }
    for (int i = 0; i < count; ++i) words[positions_[i]] ^= open_[i];
    count_ = 0;
  }

 private:
  static constexpr int kCapacity = kChunkWords + kWordLanes;
  std::uint32_t positions_[kCapacity];
  std::uint32_t open_[kCapacity];
  std::uint32_t classes_[3][kCapacity];
  int count_ = 0;
};

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
