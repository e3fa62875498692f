#include <algorithm>
#include <cstring>

#include "kernels/clusters/row_segments.hpp"
#include "kernels/clusters/rule.hpp"
#include "kernels/common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/clusters/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/random/open_coins-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

template <int kBits>
HWY_NOINLINE void find_bondable(const SpinPlanes spins, int lattice, std::int64_t start, int count,
                                std::uint32_t* HWY_RESTRICT right, std::uint32_t* HWY_RESTRICT down) {
  const int last = (spins.width - 1) / 32;
  for (RowSegments segment(start, count, last + 1); segment.any(); segment.next()) {
    const RowComparison<kBits> row(spins, lattice, segment.row);
    const int shift = segment.offset - segment.first;
    for (int word = segment.first; word < std::min(segment.end, last); ++word) {
      const Likeness alike = bondable<kBits, true>(spins, row, word);
      right[word + shift] = alike.right;
      down[word + shift] = alike.down;
    }
    if (segment.end <= last) continue;
    const Likeness alike = bondable<kBits, false>(spins, row, last);
    right[last + shift] = alike.right;
    down[last + shift] = alike.down;
  }
}

HWY_FLATTEN void draw_bonds(const DrawBonds& job, int lattice, std::int64_t begin, std::int64_t end) {
  const Odds<1> odds = job.odds[lattice / job.sweeps.replicas];
  const Draws draws = bond_draws(job, lattice);
  // Bonds down follow those to the right, in memory and in the positions of their draws.
  std::uint32_t* planes = job.forest.bonds.right(lattice);
  for (; begin < end; begin += kChunkWords) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kChunkWords, end - begin));
    HWY_ALIGN ChunkArray words[2];
    (job.sweeps.spins.bits() == 1 ? find_bondable<1> : find_bondable<8>)(job.sweeps.spins, lattice, begin, count,
                                                                         words[0], words[1]);
    for (int direction = 0; direction < 2; ++direction) {
      const auto start = static_cast<std::uint32_t>(direction * job.forest.bonds.plane_words() + begin);
      Word(0U).store(words[direction] + count);
      OpenCoins<1> open;
      for (int i = 0; i < count; i += kWordLanes) {
        const Word position = Word::counting_from(start + i);
        const Word allowed = Word::load(words[direction] + i);
        const auto coins = toss<1, Word>(odds, {}, draw_at(draws, position, 0), draw_at(draws, position, 1));
        (coins.outcome & allowed).store(words[direction] + i);
        open.add(position, coins.open & allowed, {});
      }
      std::copy_n(words[direction], count, planes + start);
      open.settle(odds, draws, 0, planes);
    }
  }
}

HWY_FLATTEN void draw_fresh_labels(const ClusterSweeps& job, int lattice, std::int64_t begin, std::int64_t end) {
  const Draws draws = job.sweeps.draws(Purpose::kClusterLabels, lattice);
  const int states = job.sweeps.spins.states;
  for (; begin < end; begin += kChunkWords) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kChunkWords, end - begin));
    HWY_ALIGN ChunkArray words;
    for (int i = 0; i < count; i += kWordLanes) {
      uniform_labels(draw_at(draws, Word::counting_from(begin + i), 0), states).store(words + i);
    }
    std::copy_n(words, count, job.fresh_in(lattice) + begin);
  }
}

/// A word of slots from labels that are a byte each.
template <int kBits>
HWY_INLINE std::uint32_t pack(const std::uint8_t* labels) {
  std::uint32_t word = 0;
  for (int i = 0; i < 8 / kBits; ++i) {
    std::uint32_t four = 0;
    std::memcpy(&four, labels + 4 * i, sizeof four);
    word |= kBits == 8 ? four : gather_flags(four) << (4 * i);
  }
  return word;
}

/// The range counts words of a plane.
template <int kBits>
HWY_NOINLINE void take_roots_labels_with(const ClusterSweeps& job, int lattice, std::int64_t begin, std::int64_t end) {
  constexpr int kSlots = 32 / kBits;
  constexpr int kWordsAtOnce = 2048 / kSlots;
  const SpinPlanes spins = job.sweeps.spins;
  const std::uint32_t* parents = job.forest.parents_in(lattice);
  const std::uint32_t* fresh = job.fresh_in(lattice);
  for (; begin < end; begin += kWordsAtOnce) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kWordsAtOnce, end - begin));
    std::uint8_t labels[2][kWordsAtOnce * kSlots] = {};
    for (RowSegments segment(begin, count, spins.row_words()); segment.any(); segment.next()) {
      const int sites = std::min(segment.end * kSlots, spins.width) - segment.first * kSlots;
      for (int y = 2 * segment.row; y < std::min(2 * segment.row + 2, spins.height); ++y) {
        const std::uint32_t* row = parents + job.forest.bonds.site(segment.first * kSlots, y);
        std::uint8_t* out = &labels[y % 2][segment.offset * kSlots];
#pragma GCC unroll 8
        for (int i = 0; i < sites; ++i) out[i] = fresh_label<kBits>(fresh, parents[row[i]]);
      }
    }
    std::uint32_t* HWY_RESTRICT even = spins.plane(lattice, 0) + begin;
    std::uint32_t* HWY_RESTRICT odd = spins.plane(lattice, 1) + begin;
    for (int i = 0; i < count; ++i) {
      const std::uint32_t upper = pack<kBits>(&labels[0][i * kSlots]);
      const std::uint32_t lower = pack<kBits>(&labels[1][i * kSlots]);
      even[i] = select_bits(slots_of_parity<kBits>(0), upper, lower);
      odd[i] = select_bits(slots_of_parity<kBits>(1), upper, lower);
    }
  }
}

void take_roots_labels(const ClusterSweeps& job, int lattice, std::int64_t begin, std::int64_t end) {
  with_bits(job.sweeps.spins, [&](auto bits) { take_roots_labels_with<bits>(job, lattice, begin, end); });
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {
namespace {

constexpr int kSitesPerTask = 1 << 16;

template <class Job, class Task>
void share_out(const Workers& workers, std::int64_t items, int sites_each, Task task, const Job& job, int lattice) {
  const auto body = [&](std::int64_t begin, std::int64_t end) { task(job, lattice, begin, end); };
  workers.for_each_range(items, kSitesPerTask / sites_each, std::ref(body));
}

}  // namespace

HWY_EXPORT(draw_bonds);
HWY_EXPORT(draw_fresh_labels);
HWY_EXPORT(take_roots_labels);

void DrawBonds::run(const Workers& workers) const {
  for (int lattice = 0; lattice < sweeps.spins.lattices; ++lattice) {
    share_out(workers, forest.bonds.plane_words(), 32, JULESZ_DISPATCH(draw_bonds, workers), *this, lattice);
  }
}

void ClusterSweeps::run(const Workers& workers) const {
  const SpinPlanes& spins = sweeps.spins;
  run_sweeps(workers, sweeps, [&](const Sweeps& rest, int lattice) {
    ClusterSweeps job = *this;
    job.sweeps = rest;
    share_out(workers, forest.bonds.plane_words(), 32, JULESZ_DISPATCH(draw_bonds, workers), job, lattice);
    link_components(workers, forest, lattice);
    share_out(workers, fresh_words(), 32 / spins.bits(), JULESZ_DISPATCH(draw_fresh_labels, workers), job, lattice);
    share_out(workers, spins.plane_words(), 64 / spins.bits(), JULESZ_DISPATCH(take_roots_labels, workers), job,
              lattice);
  });
}

}  // namespace julesz
#endif
