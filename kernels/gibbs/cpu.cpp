// Neighbours are first lined up in flat arrays, so that rows of any length fill the vectors that draw the labels.
#include <algorithm>

#include "kernels/common/dispatch.hpp"
#include "kernels/gibbs/rim.hpp"
#include "kernels/spins/row_segments.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gibbs/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/random/open_coins-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

using ChunkArray = std::uint32_t[kChunkWords + kWordLanes];

/// A run of words in one plane.
struct Chunk {
  std::uint32_t start;
  int count;
  HWY_ALIGN ChunkArray partner;
  HWY_ALIGN ChunkArray outer;
  HWY_ALIGN ChunkArray west;
  HWY_ALIGN ChunkArray east;
  HWY_ALIGN ChunkArray slots;  ///< Those to update.
  HWY_ALIGN ChunkArray labels;

  [[nodiscard]] Neighbours<Word> neighbours(int i) const {
    return {Word::load(partner + i), Word::load(outer + i), Word::load(west + i), Word::load(east + i)};
  }
};

template <int kBits>
HWY_INLINE void line_up(const SpinPlanes& spins, const std::uint32_t* other, int colour, Chunk& chunk) {
  const Rim rim(spins);
  const std::ptrdiff_t row_words = spins.row_words();
  const int last = spins.row_words() - 1;
  const std::uint32_t upper = slots_of_parity<kBits>(colour);
  const WordColumn<kBits> edges[2] = {WordColumn<kBits>::of(spins, 0), WordColumn<kBits>::of(spins, last)};
  const std::uint32_t edge_slots[2] = {rim.inner_columns<kBits>(0), rim.inner_columns<kBits>(last)};
  for (RowSegments segment(chunk.start, chunk.count, last + 1); segment.any(); segment.next()) {
    const std::uint32_t* above = other + previous_on_circle(segment.row, spins.pairs()) * row_words;
    const std::uint32_t* here = other + segment.row * row_words;
    const std::uint32_t* below = other + next_on_circle(segment.row, spins.pairs()) * row_words;
    const std::uint32_t rows = rim.inner_rows(segment.row, upper);
    const int shift = segment.offset - segment.first;

    // Whole vectors cover the inner words, the last overlapping the one before; short rows go word by word.
    const int first = std::max(segment.first, 1);
    const int end = std::min(segment.end, last);
    for (int at = first; end - first >= kWordLanes && at < end; at += kWordLanes) {
      const int word = std::min(at, end - kWordLanes);
      const Word centre = Word::load(here + word);
      const auto column = WordColumn<kBits>::inner(word);
      centre.store(chunk.partner + word + shift);
      select_bits(Word(upper), Word::load(above + word), Word::load(below + word)).store(chunk.outer + word + shift);
      column.west(centre, Word::load(here + column.before)).store(chunk.west + word + shift);
      column.east(centre, Word::load(here + column.after)).store(chunk.east + word + shift);
      Word(rows).store(chunk.slots + word + shift);
    }
    for (int word = segment.first; word < segment.end; ++word) {
      if (word == first && end - first >= kWordLanes) word = end;
      if (word == segment.end) break;
      const bool on_edge = word == 0 || word == last;
      const WordColumn<kBits> column = on_edge ? edges[word == 0 ? 0 : 1] : WordColumn<kBits>::inner(word);
      chunk.partner[word + shift] = here[word];
      chunk.outer[word + shift] = select_bits(upper, above[word], below[word]);
      chunk.west[word + shift] = column.west(here[word], here[column.before]);
      chunk.east[word + shift] = column.east(here[word], here[column.after]);
      chunk.slots[word + shift] = on_edge ? rows & edge_slots[word == 0 ? 0 : 1] : rows;
    }
  }
  for (std::uint32_t* array : {chunk.partner, chunk.outer, chunk.west, chunk.east, chunk.slots}) {
    Word(0U).store(array + chunk.count);
  }
}

HWY_INLINE void store_labels(const Chunk& chunk, std::uint32_t* HWY_RESTRICT out) {
  const int count = chunk.count;
  for (int i = 0; i < count; ++i) out[i] = select_bits(chunk.slots[i], chunk.labels[i], out[i]);
}

/// The general rule works in doubles, and is left to the compiler to vectorise.
HWY_NOINLINE void draw_general_labels(double bond, double field, int states, const std::uint32_t* HWY_RESTRICT random,
                                      int slot, Chunk& HWY_RESTRICT chunk) {
  const int count = round_up(chunk.count, kWordLanes);
  for (int i = 0; i < count; ++i) {
    const Neighbours<std::uint32_t> neighbours{chunk.partner[i], chunk.outer[i], chunk.west[i], chunk.east[i]};
    chunk.labels[i] |= general_label(bond, field, states, neighbours, slot, random[i]);
  }
}

template <HeatBath kRule>
HWY_FLATTEN HWY_NOINLINE void update_words_with(const GibbsSweeps& job, int lattice, int colour, std::int64_t begin,
                                                std::int64_t end) {
  const SpinPlanes spins = job.sweeps.spins;
  const GibbsWeights& weights = job.weights[lattice / job.sweeps.replicas];
  const Draws draws = job.sweeps.draws(Purpose::kGibbsWords, lattice);
  const std::uint32_t first_draw = colour * kDrawsPerCoinWord;
  std::uint32_t* own = spins.plane(lattice, colour);
  Chunk chunk;
  for (; begin < end; begin += kChunkWords) {
    const auto start = static_cast<std::uint32_t>(begin);
    const auto count = static_cast<int>(std::min<std::int64_t>(kChunkWords, end - begin));
    chunk.start = start;
    chunk.count = count;
    line_up<kRuleBits<kRule>>(spins, spins.plane(lattice, 1 - colour), colour, chunk);
    if constexpr (kRuleBits<kRule> == 1) {
      OpenCoins<kRuleClasses<kRule>> open;
      for (int i = 0; i < count; i += kWordLanes) {
        const Word position = Word::counting_from(start + i);
        const auto coins = ising_labels(odds_for<kRule>(weights), chunk.neighbours(i),
                                        draw_at(draws, position, first_draw), draw_at(draws, position, first_draw + 1));
        coins.outcome.store(chunk.labels + i);
        open.add(position, coins.open & Word::load(chunk.slots + i), coins.classes);
      }
      store_labels(chunk, own + start);
      open.settle(odds_for<kRule>(weights), draws, first_draw, own);
    } else if constexpr (kRule == HeatBath::kFerromagnetic) {
      for (int i = 0; i < count; i += kWordLanes) {
        const PhiloxBlock<Word> random = draw_at(draws, Word::counting_from(start + i), first_draw);
        ferromagnetic_labels(weights.shares, spins.states, chunk.neighbours(i), random).store(chunk.labels + i);
      }
      store_labels(chunk, own + start);
    } else {
      HWY_ALIGN ChunkArray random[4];
      for (int i = 0; i < count; i += kWordLanes) {
        const PhiloxBlock<Word> block = draw_at(draws, Word::counting_from(start + i), first_draw);
        for (int slot = 0; slot < 4; ++slot) block.words[slot].store(random[slot] + i);
        Word(0U).store(chunk.labels + i);
      }
      for (int slot = 0; slot < 4; ++slot) {
        draw_general_labels(weights.bond, weights.field, spins.states, random[slot], slot, chunk);
      }
      store_labels(chunk, own + start);
    }
  }
}

void update_words(const GibbsSweeps& job, int lattice, int colour, std::int64_t begin, std::int64_t end) {
  with_rule(job.rule, [&](auto rule) { update_words_with<rule>(job, lattice, colour, begin, end); });
}

void update_rim(const GibbsSweeps job, int lattice) {
  const Rim rim(job.sweeps.spins);
  std::uint32_t* words = job.sweeps.spins.plane(lattice, 0);
  for (int colour = 0; colour < kRimColours; ++colour) {
    for (std::int64_t item = 0; item < rim.sites(); ++item) {
      std::int64_t word = 0;
      const std::uint32_t change = rim.update(job, lattice, colour, item, word);
      words[word] ^= change;
    }
  }
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(update_words);
HWY_EXPORT(update_rim);

void GibbsSweeps::run(const Workers& workers) const {
  constexpr int kWordsPerTask = 4096;
  const auto words = JULESZ_DISPATCH(update_words, workers);
  const auto rim = JULESZ_DISPATCH(update_rim, workers);
  run_sweeps(workers, sweeps, [&](const Sweeps& rest, int lattice) {
    const GibbsSweeps job{rest, rule, weights};
    for (const int colour : {0, 1}) {
      const auto update = [&](std::int64_t begin, std::int64_t end) { words(job, lattice, colour, begin, end); };
      workers.for_each_range(rest.spins.plane_words(), kWordsPerTask, std::ref(update));
    }
    rim(job, lattice);
  });
}

}  // namespace julesz
#endif
