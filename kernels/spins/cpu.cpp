#include <algorithm>
#include <atomic>

#include "kernels/common/dispatch.hpp"
#include "kernels/spins/rule.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/spins/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/spins/plane_window-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

/// Sums the flags of words, up to 31 of them at a time.
template <int kBits>
class FlagCount {
 public:
  // NOLINTNEXTLINE(modernize-use-default-member-init): GCC compiles a default initialiser for no instruction set.
  FlagCount() : sums_(hn::Zero(WideTag())) {}

  template <class... Words>
  void add(const Words&... flags) {
    sums_ = hn::Add(sums_, hn::SumsOf8(hn::BitCast(ByteTag(), (in_each_byte(flags) + ...).lanes)));
  }
  [[nodiscard]] std::uint32_t total() const { return hn::GetLane(hn::SumOfLanes(WideTag(), sums_)); }

 private:
  using ByteTag = hn::ScalableTag<std::uint8_t>;

  static Word in_each_byte(const Word& flags) {
    if constexpr (kBits == 8) return flags;
    return Word(hn::BitCast(WordTag(), hn::PopulationCount(hn::BitCast(ByteTag(), flags.lanes))));
  }

  hn::Vec<WideTag> sums_;
};

template <int kBits>
void count_labels(const PlaneWindow (&planes)[2], const std::uint32_t* present, int count, int states,
                  std::uint32_t* counts) {
  for (int label = 1; label < states; ++label) {
    const Word wanted(label * kSlotFlags<kBits>);
    FlagCount<kBits> sum;
    for (int i = 0; i < count; i += kWordLanes) {
      sum.add(equal_slots<kBits>(planes[0].here(i), wanted) & Word::load(present + i),
              equal_slots<kBits>(planes[1].here(i), wanted) & Word::load(present + i));
    }
    counts[label] += sum.total();
  }
}

void count_many_labels(const std::uint32_t* words, int count, std::uint32_t* counts) {
  const auto* labels = reinterpret_cast<const std::uint8_t*>(words);
  for (int i = 0; i < 4 * count; ++i) ++counts[labels[i]];
}

/// The range counts words of a plane. Each, with its twin in the other plane, holds part of an upper and a lower row.
template <int kBits>
HWY_FLATTEN HWY_NOINLINE void count_words_with(const SpinPlanes spins, int lattice, Tally* tally, std::int64_t begin,
                                               std::int64_t end) {
  constexpr int kMostStatesToCompare = 32;
  const auto mask = [](bool set) { return Word(set ? ~0U : 0U); };
  const auto merged = [](const Word& even, const Word& odd) {
    return select_bits(Word(slots_of_parity<kBits>(0)), even, odd);
  };
  const int last = spins.row_words() - 1;
  const bool odd = spins.height % 2 == 1;
  const Word last_sites(slots_between<kBits>(last, 0, spins.width));
  const Word last_bonds(slots_between<kBits>(last, 0, spins.width - (spins.wraps_across() ? 0 : 1)));
  std::uint32_t counts[1 << kBits] = {};
  FlagCount<kBits> alike;
  for (; begin < end; begin += kChunkWords) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kChunkWords, end - begin));
    const PlaneWindow planes[2] = {{spins, spins.plane(lattice, 0), begin, count},
                                   {spins, spins.plane(lattice, 1), begin, count}};
    HWY_ALIGN ChunkArray present;
    Lanes<kBits> lanes(spins, begin, count);
    for (int i = 0; i < count; i += kWordLanes, lanes.advance()) {
      const auto row = [&](int r, int at) { return merged(planes[r].here(at), planes[1 - r].here(at)); };
      const auto to_right = [&](int r) {
        const Word first = merged(planes[r].rows_first(i), planes[1 - r].rows_first(i));
        return equal_slots<kBits>(row(r, i), lanes.east(row(r, i), row(r, i + 1), first));
      };
      const Word next_pair = merged(planes[0].below(i), planes[1].below(i));
      const Word has_lower = lanes.if_last_row(mask(!odd), mask(true));
      const Word has_next_pair = lanes.if_last_row(mask(spins.wraps_down()), mask(true));
      const Word sites = lanes.in_chunk(lanes.if_last_column(last_sites, mask(true)));
      const Word bonds = sites & lanes.if_last_column(last_bonds, mask(true));
      alike.add(to_right(0) & bonds, to_right(1) & bonds & has_lower,
                equal_slots<kBits>(row(0, i), row(1, i)) & sites & has_lower,
                equal_slots<kBits>(select_bits(has_lower, row(1, i), row(0, i)), next_pair) & sites & has_next_pair);
      sites.store(present + i);
    }
    if (kBits == 1 || spins.states <= kMostStatesToCompare) {
      count_labels<kBits>(planes, present, count, spins.states, counts);
    } else {
      for (const int colour : {0, 1}) count_many_labels(spins.plane(lattice, colour) + begin, count, counts);
    }
  }
  counts[0] = alike.total();
  for (int i = 0; i < spins.states; ++i) std::atomic_ref(tally[i]).fetch_add(counts[i], std::memory_order_relaxed);
}

void count_words(const SpinPlanes& spins, int lattice, Tally* tally, std::int64_t begin, std::int64_t end) {
  with_bits(spins, [&](auto bits) { count_words_with<bits>(spins, lattice, tally, begin, end); });
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

constexpr int kWordsPerTask = 1 << 14;

HWY_EXPORT(count_words);

void take_census(const Workers& workers, const SpinPlanes& spins, int lattice, Tally* tally) {
  const auto count = std::bind_front(JULESZ_DISPATCH(count_words, workers), spins, lattice, tally);
  workers.for_each_range(spins.plane_words(), kWordsPerTask, std::ref(count));
}

void StartSpins::run(const Workers& workers) const {
  const std::int64_t lattice_words = 2 * spins.plane_words();
  workers.for_each_range(spins.total_words(), kWordsPerTask, [&](std::int64_t begin, std::int64_t end) {
    with_bits(spins, [&](auto bits) {
      for (std::int64_t i = begin; i < end; ++i) start_word<bits>(*this, i / lattice_words, i % lattice_words);
    });
  });
}

}  // namespace julesz
#endif
