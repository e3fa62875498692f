#include "kernels/gibbs/rim.hpp"
#include "kernels/random/open_coins.cuh"
#include "kernels/spins/sweeps.cuh"

namespace julesz {
namespace {

/// Makes a word's new labels from its neighbours: `draw` before they are stored, and `stored` after.
template <HeatBath kRule, int kBits = kRuleBits<kRule>>
class Updater;

template <HeatBath kRule>
class Updater<kRule, 1> {
 public:
  __device__ Updater(const GibbsWeights& weights, int /*states*/, const Draws& draws, std::uint32_t first_draw,
                     std::uint32_t* plane)
      : odds_(odds_for<kRule>(weights)),
        draws_(draws),
        first_draw_(first_draw),
        open_(odds_for<kRule>(weights), draws, first_draw, plane) {}

  __device__ std::uint32_t draw(const Neighbours<std::uint32_t>& neighbours, std::uint32_t position,
                                const PhiloxKeys& keys) {
    last_ = ising_labels(odds_, neighbours, philox(draws_.counter(position, first_draw_), keys),
                         philox(draws_.counter(position, first_draw_ + 1), keys));
    return last_.outcome;
  }
  __device__ void stored(std::uint32_t position, std::uint32_t slots) {
    open_.add(position, last_.open & slots, last_.classes);
  }
  __device__ void finish() { open_.settle_last(); }

 private:
  const Odds<kRuleClasses<kRule>> odds_;
  const Draws draws_;
  std::uint32_t first_draw_;
  OpenCoins<kRuleClasses<kRule>> open_;
  Toss<kRuleClasses<kRule>, std::uint32_t> last_;
};

template <HeatBath kRule>
class Updater<kRule, 8> {
 public:
  __device__ Updater(const GibbsWeights& weights, int states, const Draws& draws, std::uint32_t first_draw,
                     std::uint32_t* /*plane*/)
      : bond_(weights.bond), field_(weights.field), states_(states), draws_(draws), first_draw_(first_draw) {
    if constexpr (kRule == HeatBath::kFerromagnetic) {
      for (unsigned entry = threadIdx.x; entry < 64; entry += blockDim.x) {
        shares().totals[entry / 16][entry % 16] = weights.shares.totals[entry / 16][entry % 16];
      }
      __syncthreads();
    }
  }

  __device__ std::uint32_t draw(const Neighbours<std::uint32_t>& neighbours, std::uint32_t position,
                                const PhiloxKeys& keys) const {
    if constexpr (kRule == HeatBath::kFerromagnetic) {
      return ferromagnetic_labels(shares(), states_, neighbours, philox(draws_.counter(position, first_draw_), keys));
    } else {
      const RandomBlock random = draws_.at(position, first_draw_);
      std::uint32_t labels = 0;
#pragma unroll
      for (int i = 0; i < 4; ++i) labels |= general_label(bond_, field_, states_, neighbours, i, random.words[i]);
      return labels;
    }
  }
  __device__ void stored(std::uint32_t /*position*/, std::uint32_t /*slots*/) {}
  __device__ void finish() {}

 private:
  __device__ static NeighbourShares& shares() {
    __shared__ NeighbourShares shared;
    return shared;
  }

  double bond_;
  double field_;
  int states_;
  const Draws draws_;
  std::uint32_t first_draw_;
};

// Sites of one colour read only the other, so updating in place cannot race. A thread walks down a column of words,
// keeping the rows that it has read.
template <HeatBath kRule, int kColour>
struct UpdateWords {
  static constexpr int kBits = kRuleBits<kRule>;
  static constexpr int kUnitsPerBlock = 64;

  JULESZ_RULE static std::int64_t units(const GibbsSweeps& job) { return units_for(job.sweeps.spins.plane_words()); }

  __device__ static void run(const GibbsSweeps& job, const Share& share) {
    const SpinPlanes& spins = job.sweeps.spins;
    const Rim rim(spins);
    const Draws draws = job.sweeps.draws(Purpose::kGibbsWords, share.lattice);
    std::uint32_t* own = as_base(spins.plane(share.lattice, kColour));
    const std::uint32_t* other = as_base(spins.plane(share.lattice, 1 - kColour));
    Updater<kRule> updater(job.weights[share.lattice / job.sweeps.replicas], spins.states, draws,
                           kColour * kDrawsPerCoinWord, own);
    const std::uint32_t upper = slots_of_parity<kBits>(kColour);
    const auto words = static_cast<std::uint32_t>(spins.plane_words());
    const ColumnWalk table(spins.pairs(), spins.row_words(), share);

    for (unsigned walk = share.thread(); table.warp_has(walk); walk += share.threads()) {
      const auto column = WordColumn<kBits>::of(spins, table.column(walk));
      const std::uint32_t columns = rim.inner_columns<kBits>(column.word);
      // Threads that pass the last row wrap round to read, and write nothing.
      const int first = smaller(table.first_row(walk), spins.pairs());
      const int top = first == spins.pairs() ? 0 : first;
      const unsigned whole_pairs = columns == ~0U ? larger(spins.pairs() - 2, 0) : 0;
      const bool before_in_warp = threadIdx.x % kWarp != 0 && column.before < column.word;
      const bool after_in_warp = threadIdx.x % kWarp != kWarp - 1 && column.after > column.word;
      std::uint32_t position = top * table.columns + column.word;
      std::uint32_t above = other[previous_on_circle(top, spins.pairs()) * table.columns + column.word];
      std::uint32_t here = other[position];
      for (int step = 0; step < table.rows_each; ++step) {
        const std::uint32_t next = position + table.columns < words ? position + table.columns : column.word;
        const std::uint32_t below = other[next];
        std::uint32_t before = __shfl_up_sync(kWholeWarp, here, 1);
        std::uint32_t after = __shfl_down_sync(kWholeWarp, here, 1);
        if (!before_in_warp) before = other[position + (column.before - column.word)];
        if (!after_in_warp) after = other[position + (column.after - column.word)];
        const std::uint32_t labels =
            updater.draw({here, select_bits(upper, above, below), column.west(here, before), column.east(here, after)},
                         position, job.keys);
        std::uint32_t slots = ~0U;
        if (static_cast<unsigned>(first + step - 1) < whole_pairs) {
          own[position] = labels;
        } else {
          slots = columns & rim.inner_rows(first + step, upper);
          if (slots != 0) own[position] = slots == ~0U ? labels : select_bits(slots, labels, own[position]);
        }
        updater.stored(position, slots);
        above = here;
        here = below;
        position = next;
      }
    }
    updater.finish();
  }
};

template <int kBits, int kColour>
struct UpdateRim {
  static constexpr int kUnitsPerBlock = 1;

  JULESZ_RULE static std::int64_t units(const GibbsSweeps& job) { return units_for(Rim(job.sweeps.spins).sites()); }

  __device__ static void run(const GibbsSweeps& job, const Share& share) {
    const Rim rim(job.sweeps.spins);
    const GibbsWeights& weights = job.weights[share.lattice / job.sweeps.replicas];
    std::uint32_t* words = job.sweeps.spins.plane(share.lattice, 0);
    for (std::int64_t item = share.thread(); item < rim.sites(); item += share.threads()) {
      const Rim::Site site = rim.site(item);
      if (rim.colour(site) != kColour) continue;
      const RandomBlock block = job.sweeps.draws(Purpose::kGibbsRim, share.lattice).at(item / 4);
      std::uint32_t random = block.words[0];
#pragma unroll
      for (int i = 1; i < 4; ++i) random = item % 4 == i ? block.words[i] : random;
      const Rim::Change change = rim.draw<kBits>(weights, words, site, random);
      if (change.bits != 0) atomicXor(words + change.word, change.bits);
    }
  }
};

template <HeatBath kRule, int kBits = kRuleBits<kRule>>
using GibbsPhases = PhaseList<UpdateWords<kRule, 0>, UpdateWords<kRule, 1>, UpdateRim<kBits, 0>, UpdateRim<kBits, 1>,
                              UpdateRim<kBits, 2>, Census<kBits>>;

}  // namespace

void GibbsSweeps::run(Stream stream) const {
  constexpr std::int64_t kSmallBits = 1 << 17;
  const auto threads = smaller<std::int64_t>(round_up(sweeps.spins.plane_words(), kWarp), kBlockThreads);
  with_rule(rule, [&](auto constant) {
    run_sweeps<GibbsPhases<decltype(constant)::value>>(stream, *this, kSmallBits / sweeps.spins.bits(), threads);
  });
}

}  // namespace julesz
