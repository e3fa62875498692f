#include <algorithm>

#include "kernels/common/dispatch.hpp"
#include "kernels/gibbs/rim.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/gibbs/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/random/open_coins-inl.hpp"
#include "kernels/spins/plane_window-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

/// Calls `draw(i, position, neighbours, slots)` for each vector of a chunk, where `slots` are those to update.
template <int kBits, class Draw>
HWY_INLINE void for_each_vector(const SpinPlanes& spins, int lattice, int colour, std::uint32_t start, int count,
                                const Draw& draw) {
  const Rim rim(spins);
  const std::uint32_t upper = slots_of_parity<kBits>(colour);
  const Word all(~0U);
  const Word left(rim.inner_columns<kBits>(0));
  const Word right(rim.inner_columns<kBits>(spins.row_words() - 1));
  const Word top(rim.inner_rows(0, upper));
  const Word bottom(rim.inner_rows(spins.pairs() - 1, upper));
  const PlaneWindow other(spins, spins.plane(lattice, 1 - colour), start, count);
  Lanes<kBits> lanes(spins, start, count);
  for (int i = 0; i < count; i += kWordLanes, lanes.advance()) {
    const Word here = other.here(i);
    const Neighbours<Word> neighbours{here, select_bits(Word(upper), other.above(i), other.below(i)),
                                      lanes.west(here, other.here(i - 1), other.rows_last(i)),
                                      lanes.east(here, other.here(i + 1), other.rows_first(i))};
    const Word columns = lanes.if_first_column(left, lanes.if_last_column(right, all));
    const Word rows = lanes.if_first_row(top, lanes.if_last_row(bottom, all));
    draw(i, lanes.position(), neighbours, lanes.in_chunk(columns & rows));
  }
}

/// A chunk's new labels, and the slots that take them.
struct Labels {
  HWY_ALIGN ChunkArray words;
  HWY_ALIGN ChunkArray slots;

  void set(int i, const Word& labels, const Word& taken) {
    labels.store(words + i);
    taken.store(slots + i);
  }
  void store(std::uint32_t* HWY_RESTRICT out, int count) const {
    for (int i = 0; i < count; ++i) out[i] = select_bits(slots[i], words[i], out[i]);
  }
};

/// The general rule works in doubles, and is left to the compiler to vectorise.
struct GeneralChunk {
  HWY_ALIGN ChunkArray neighbours[4];
  HWY_ALIGN ChunkArray random[4];

  HWY_NOINLINE void draw(double bond, double field, int states, int slot, int count,
                         std::uint32_t* HWY_RESTRICT labels) const {
    for (int i = 0; i < count; ++i) {
      const Neighbours<std::uint32_t> around{neighbours[0][i], neighbours[1][i], neighbours[2][i], neighbours[3][i]};
      labels[i] |= general_label(bond, field, states, around, slot, random[slot][i]);
    }
  }
};

template <HeatBath kRule>
HWY_FLATTEN HWY_NOINLINE void update_words_with(const GibbsSweeps& job, int lattice, int colour, std::int64_t begin,
                                                std::int64_t end) {
  const SpinPlanes spins = job.sweeps.spins;
  const GibbsWeights& weights = job.weights[lattice / job.sweeps.replicas];
  const Draws draws = job.sweeps.draws(Purpose::kGibbsWords, lattice);
  const std::uint32_t first_draw = colour * kDrawsPerCoinWord;
  std::uint32_t* own = spins.plane(lattice, colour);
  for (; begin < end; begin += kChunkWords) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kChunkWords, end - begin));
    const auto each = [&](const auto& draw) {
      for_each_vector<kRuleBits<kRule>>(spins, lattice, colour, begin, count, draw);
    };
    Labels labels;
    if constexpr (kRuleBits<kRule> == 1) {
      OpenCoins<kRuleClasses<kRule>> open;
      each([&](int i, const Word& position, const Neighbours<Word>& neighbours, const Word& slots) {
        const auto coins = ising_labels(odds_for<kRule>(weights), neighbours, draw_at(draws, position, first_draw),
                                        draw_at(draws, position, first_draw + 1));
        labels.set(i, coins.outcome, slots);
        open.add(position, coins.open & slots, coins.classes);
      });
      labels.store(own + begin, count);
      open.settle(odds_for<kRule>(weights), draws, first_draw, own);
    } else if constexpr (kRule == HeatBath::kFerromagnetic) {
      each([&](int i, const Word& position, const Neighbours<Word>& neighbours, const Word& slots) {
        const PhiloxBlock<Word> random = draw_at(draws, position, first_draw);
        labels.set(i, ferromagnetic_labels(weights.shares, spins.states, neighbours, random), slots);
      });
      labels.store(own + begin, count);
    } else {
      GeneralChunk chunk;
      each([&](int i, const Word& position, const Neighbours<Word>& neighbours, const Word& slots) {
        const PhiloxBlock<Word> random = draw_at(draws, position, first_draw);
        const Word around[4] = {neighbours.partner, neighbours.outer, neighbours.west, neighbours.east};
        for (int j = 0; j < 4; ++j) {
          around[j].store(chunk.neighbours[j] + i);
          random.words[j].store(chunk.random[j] + i);
        }
        labels.set(i, Word(0U), slots);
      });
      for (int slot = 0; slot < 4; ++slot) {
        chunk.draw(weights.bond, weights.field, spins.states, slot, round_up(count, kWordLanes), labels.words);
      }
      labels.store(own + begin, count);
    }
  }
}

void update_words(const GibbsSweeps& job, int lattice, int colour, std::int64_t begin, std::int64_t end) {
  with_rule(job.rule, [&](auto rule) { update_words_with<rule>(job, lattice, colour, begin, end); });
}

template <int kBits>
HWY_FLATTEN HWY_NOINLINE void update_rim_with(const GibbsSweeps job, int lattice) {
  const SpinPlanes spins = job.sweeps.spins;
  const Rim rim(spins);
  const GibbsWeights& weights = job.weights[lattice / job.sweeps.replicas];
  const Draws draws = job.sweeps.draws(Purpose::kGibbsRim, lattice);
  std::uint32_t* words = spins.plane(lattice, 0);
  for (int colour = 0; colour < kRimColours; ++colour) {
    std::uint32_t random[4][kWordLanes];
    for (std::int64_t item = 0; item < rim.sites(); ++item) {
      const auto lane = static_cast<int>(item / 4 % kWordLanes);
      if (item % (4 * kWordLanes) == 0) {
        const PhiloxBlock<Word> block = draw_at(draws, Word::counting_from(item / 4), 0);
        for (int i = 0; i < 4; ++i) block.words[i].store(random[i]);
      }
      const Rim::Site site = rim.site(item);
      if (rim.colour(site) != colour) continue;
      const Rim::Change change = rim.draw<kBits>(weights, words, site, random[item % 4][lane]);
      words[change.word] ^= change.bits;
    }
  }
}

void update_rim(const GibbsSweeps& job, int lattice) {
  if (Rim(job.sweeps.spins).sites() == 0) return;
  with_bits(job.sweeps.spins, [&](auto bits) { update_rim_with<bits>(job, lattice); });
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
