// How lattices of labels are packed. Checkpoints store this layout.
#pragma once

#include <cstdint>

#include "kernels/common/word.hpp"

namespace julesz {

/// Where one site's label lies within its lattice.
struct Slot {
  std::int64_t word;
  int shift;
};

/// Lattices end to end, each as two planes: site (x, y) is slot x of row y / 2 in the plane of its colour, (x + y) % 2.
/// So a word's sites never neighbour each other, and their neighbours are in the same slots of the other plane, or
/// one slot along. Slots are one bit for two states and otherwise a byte. Padding is zero.
struct SpinPlanes {
  std::uint32_t* words = nullptr;
  int width = 0;
  int height = 0;
  int states = 2;
  int lattices = 1;
  bool periodic = true;

  [[nodiscard]] JULESZ_RULE int bits() const { return states == 2 ? 1 : 8; }
  [[nodiscard]] JULESZ_RULE int row_words() const { return states == 2 ? (width + 31) >> 5 : (width + 3) >> 2; }
  [[nodiscard]] JULESZ_RULE int pairs() const { return (height + 1) >> 1; }
  /// At most 2^31.
  [[nodiscard]] JULESZ_RULE std::int64_t plane_words() const { return std::int64_t{pairs()} * row_words(); }
  [[nodiscard]] JULESZ_RULE std::int64_t total_words() const { return plane_words() * 2 * lattices; }
  [[nodiscard]] JULESZ_RULE std::int64_t sites() const { return std::int64_t{width} * height; }

  [[nodiscard]] JULESZ_RULE bool wraps_across() const { return periodic && width > 1; }
  [[nodiscard]] JULESZ_RULE bool wraps_down() const { return periodic && height > 1; }

  [[nodiscard]] JULESZ_RULE std::uint32_t* plane(int lattice, int colour) const {
    return words + (lattice * 2 + colour) * plane_words();
  }

  template <int kBits>
  [[nodiscard]] JULESZ_RULE Slot slot(int x, int y) const {
    const int word = kBits == 1 ? x >> 5 : x >> 2;
    return {((x + y) & 1) * plane_words() + std::int64_t{y >> 1} * row_words() + word, (x & 31) * kBits & 31};
  }
};

template <int kBits>
JULESZ_RULE int label_in(const std::uint32_t* lattice, Slot at) {
  return static_cast<int>(lattice[at.word] >> at.shift & low_bits(kBits));
}

template <class Body>
void with_bits(const SpinPlanes& spins, const Body& body) {
  with_constant<1, 8>(spins.bits(), body);
}

/// A word's slots of the given parity.
template <int kBits>
JULESZ_RULE std::uint32_t slots_of_parity(int parity) {
  return (kBits == 1 ? 0x55555555U : 0x00ff00ffU) << (parity * kBits);
}

/// A word's slots for the columns in [first, end).
template <int kBits>
JULESZ_RULE std::uint32_t slots_between(int word, int first, int end) {
  constexpr int kSlots = 32 / kBits;
  return low_bits(clamped(end - word * kSlots, 0, kSlots) * kBits) &
         ~low_bits(clamped(first - word * kSlots, 0, kSlots) * kBits);
}

/// How a word meets the ones beside it, in a row that wraps.
template <int kBits>
struct WordColumn {
  int word;
  int before;
  int after;
  int before_shift;
  int after_shift;

  JULESZ_RULE static WordColumn inner(int word) { return {word, word - 1, word + 1, 32 - kBits, 32 - kBits}; }

  JULESZ_RULE static WordColumn of(const SpinPlanes& spins, int word) {
    const int last = spins.row_words() - 1;
    const int last_slot = ((spins.width - 1) & (32 / kBits - 1)) * kBits;
    return {word, word == 0 ? last : word - 1, word == last ? 0 : word + 1, word == 0 ? last_slot : 32 - kBits,
            word == last ? last_slot : 32 - kBits};
  }

  /// Each slot's neighbour. Padding gets anything.
  template <class Word>
  [[nodiscard]] JULESZ_RULE Word west(const Word& here, const Word& word_before) const {
    return here << kBits | word_before >> before_shift;
  }
  template <class Word>
  [[nodiscard]] JULESZ_RULE Word east(const Word& here, const Word& word_after) const {
    return here >> kBits | word_after << after_shift;
  }
};

}  // namespace julesz
