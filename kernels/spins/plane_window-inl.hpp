// The CPU reads a plane as one flat array, so that rows of any length fill its vectors.
// Highway includes this once for each instruction set.
#if defined(JULESZ_PLANE_WINDOW_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_PLANE_WINDOW_INL
#undef JULESZ_PLANE_WINDOW_INL
#else
#define JULESZ_PLANE_WINDOW_INL
#endif

#include <algorithm>

#include "kernels/common/word-inl.hpp"
#include "kernels/spins/spin_planes.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

/// A chunk of a plane, with one word before it and a vector after. The plane is a ring, and is copied where it closes.
class RingChunk {
 public:
  RingChunk(const std::uint32_t* plane, std::int64_t words, std::int64_t start, int count) {
    if (start > 0 && start + count + kWordLanes <= words) {
      first_ = plane + start;
      return;
    }
    std::int64_t from = start - 1;
    while (from < 0) from += words;
    while (from >= words) from -= words;
    for (int done = 0; done < count + 2; from = 0) {
      const auto length = static_cast<int>(std::min<std::int64_t>(count + 2 - done, words - from));
      std::copy_n(plane + from, length, copy_ + done);
      done += length;
    }
    Word(0U).store(copy_ + count + 2);
    first_ = copy_ + 1;
  }
  RingChunk(const RingChunk&) = delete;
  RingChunk& operator=(const RingChunk&) = delete;

  Word operator[](int i) const { return Word::load(first_ + i); }

 private:
  const std::uint32_t* first_;
  std::uint32_t copy_[kChunkWords + 2 + kWordLanes];
};

/// Where each lane is, as a vector moves through a chunk.
template <int kBits>
class Lanes {
 public:
  Lanes(const SpinPlanes& spins, std::uint32_t start, int count)
      : position_(Word::counting_from(start)),
        row_words_(spins.row_words()),
        last_row_(spins.plane_words() - row_words_),
        end_(start + count),
        step_(kWordLanes % row_words_),
        last_slot_(WordColumn<kBits>::of(spins, 0).before_shift) {
    std::uint32_t columns[kWordLanes] = {start % row_words_};
    for (int lane = 1; lane < kWordLanes; ++lane) columns[lane] = next_on_circle(columns[lane - 1], row_words_);
    column_ = Word::load(columns);
  }

  void advance() {
    position_ = position_ + Word(kWordLanes);
    column_ = column_ + Word(step_);
    column_ = Word(hn::Min(column_.lanes, (column_ - Word(row_words_)).lanes));
  }

  [[nodiscard]] const Word& position() const { return position_; }

  [[nodiscard]] Word in_chunk(const Word& word) const { return choose_below(position_, Word(end_), word, Word(0U)); }
  [[nodiscard]] Word if_first_row(const Word& yes, const Word& no) const {
    return choose_below(position_, Word(row_words_), yes, no);
  }
  [[nodiscard]] Word if_last_row(const Word& yes, const Word& no) const {
    return choose_below(position_, Word(last_row_), no, yes);
  }
  [[nodiscard]] Word if_first_column(const Word& yes, const Word& no) const {
    return choose_below(column_, Word(1U), yes, no);
  }
  [[nodiscard]] Word if_last_column(const Word& yes, const Word& no) const {
    return choose_below(column_, Word(row_words_ - 1), no, yes);
  }

  /// As in `WordColumn`. The last argument is the word at the row's other end, for lanes that need it.
  [[nodiscard]] Word west(const Word& here, const Word& before, const Word& rows_last) const {
    return here << kBits | if_first_column(rows_last >> last_slot_, before >> (32 - kBits));
  }
  [[nodiscard]] Word east(const Word& here, const Word& after, const Word& rows_first) const {
    return here >> kBits | if_last_column(rows_first << last_slot_, after << (32 - kBits));
  }

 private:
  Word position_;
  Word column_;
  std::uint32_t row_words_;
  std::uint32_t last_row_;
  std::uint32_t end_;
  std::uint32_t step_;
  int last_slot_;
};

/// A chunk of a plane, and the words around each of its own.
class PlaneWindow {
 public:
  PlaneWindow(const SpinPlanes& spins, const std::uint32_t* plane, std::int64_t start, int count)
      : above_(plane, spins.plane_words(), start - spins.row_words(), count),
        here_(plane, spins.plane_words(), start, count),
        below_(plane, spins.plane_words(), start + spins.row_words(), count) {}

  [[nodiscard]] Word here(int i) const { return here_[i]; }
  [[nodiscard]] Word above(int i) const { return above_[i]; }
  [[nodiscard]] Word below(int i) const { return below_[i]; }
  /// For a word in the last column, the first of its row; and the reverse.
  [[nodiscard]] Word rows_first(int i) const { return above_[i + 1]; }
  [[nodiscard]] Word rows_last(int i) const { return below_[i - 1]; }

 private:
  RingChunk above_;
  RingChunk here_;
  RingChunk below_;
};

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
