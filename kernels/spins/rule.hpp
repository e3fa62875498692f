#pragma once

#include "kernels/spins/operations.hpp"

namespace julesz {

/// The lowest bit of each slot.
template <int kBits>
inline constexpr std::uint32_t kSlotFlags = kBits == 1 ? ~0U : 0x01010101U;

/// Flags the slots in which two words agree.
template <int kBits, class Word>
JULESZ_RULE Word equal_slots(const Word& a, const Word& b) {
  const Word difference = a ^ b;
  if constexpr (kBits == 1) {
    return ~difference;
  } else {
    const Word low(0x7f7f7f7fU);
    return (~(((difference & low) + low) | difference | low)) >> 7;
  }
}

/// A uniform label in each slot.
template <class Word>
JULESZ_RULE Word uniform_labels(const PhiloxBlock<Word>& random, int states) {
  if (states == 2) return random.words[0];
  Word labels = multiply_high(random.words[0], states);
  for (int i = 1; i < 4; ++i) labels = labels | multiply_high(random.words[i], states) << (8 * i);
  return labels;
}

/// `index` counts a lattice's words, over both planes.
template <int kBits>
JULESZ_RULE void start_word(const StartSpins& start, int lattice, std::int64_t index) {
  const SpinPlanes& spins = start.spins;
  const int colour = index >= spins.plane_words() ? 1 : 0;
  const auto in_plane = static_cast<std::uint32_t>(index - colour * spins.plane_words());
  const std::uint32_t row_words = spins.row_words();
  std::uint32_t sites = slots_between<kBits>(static_cast<int>(in_plane % row_words), 0, spins.width);
  if (static_cast<int>(in_plane / row_words) * 2 + 1 == spins.height) sites &= slots_of_parity<kBits>(colour);
  const Draws draws{start.seed, Purpose::kLatticeStart, 0, static_cast<std::uint32_t>(lattice)};
  const std::uint32_t ones = ~0U / ((1U << kBits) - 1);
  spins.plane(lattice, 0)[index] =
      sites & (start.is_random ? uniform_labels(draws.at(index), spins.states) : ones * start.label);
}

/// One row of a lattice in its natural order, drawn from both planes.
template <int kBits>
struct LatticeRow {
  const std::uint32_t* even;  ///< The plane row that holds its even columns.
  const std::uint32_t* odd;

  JULESZ_RULE static LatticeRow of(const SpinPlanes& spins, int lattice, int y) {
    const std::int64_t start = std::int64_t{y >> 1} * spins.row_words();
    return {spins.plane(lattice, y & 1) + start, spins.plane(lattice, ~y & 1) + start};
  }

  JULESZ_RULE std::uint32_t operator[](int word) const {
    return select_bits(slots_of_parity<kBits>(0), even[word], odd[word]);
  }
};

/// For a word of a row, flags of the sites whose bonds to the right and down join equal labels.
struct Likeness {
  std::uint32_t right;
  std::uint32_t down;
};

template <int kBits>
class RowComparison {
 public:
  JULESZ_RULE RowComparison(const SpinPlanes& spins, int lattice, int y)
      : spins_(spins),
        row_(LatticeRow<kBits>::of(spins, lattice, y)),
        below_(LatticeRow<kBits>::of(spins, lattice, next_on_circle(y, spins.height))),
        has_below_(y + 1 < spins.height || spins.wraps_down() ? ~0U : 0U) {}

  [[nodiscard]] JULESZ_RULE std::uint32_t labels(int word) const { return row_[word]; }

  /// For any word but the last.
  [[nodiscard]] JULESZ_RULE Likeness inner(int word) const { return compare(WordColumn<kBits>::inner(word)); }

  [[nodiscard]] JULESZ_RULE Likeness any(int word) const {
    const Likeness all = compare(WordColumn<kBits>::of(spins_, word));
    return {all.right & slots_between<kBits>(word, 0, spins_.width - (spins_.wraps_across() ? 0 : 1)),
            all.down & slots_between<kBits>(word, 0, spins_.width)};
  }

 private:
  [[nodiscard]] JULESZ_RULE Likeness compare(const WordColumn<kBits>& column) const {
    const std::uint32_t here = row_[column.word];
    return {equal_slots<kBits>(here, column.east(here, row_[column.after])),
            equal_slots<kBits>(here, below_[column.word]) & has_below_};
  }

  const SpinPlanes& spins_;
  LatticeRow<kBits> row_;
  LatticeRow<kBits> below_;
  std::uint32_t has_below_;
};

}  // namespace julesz
