#include <algorithm>
#include <atomic>

#include "kernels/common/dispatch.hpp"
#include "kernels/spins/row_segments.hpp"
#include "kernels/spins/rule.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/spins/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

constexpr int kCensusWords = 512;

/// Counted by shifts and adds, which vectorise with every instruction set.
HWY_INLINE std::uint32_t count_bits(std::uint32_t word) {
  word -= word >> 1U & 0x55555555U;
  word = (word & 0x33333333U) + (word >> 2U & 0x33333333U);
  word = (word + (word >> 4U)) & 0x0f0f0f0fU;
  word += word >> 8U;
  return (word + (word >> 16U)) & 0x3fU;
}

template <int kBits>
void count_labels(const std::uint32_t* words, int count, int states, std::uint32_t* counts) {
  constexpr int kMostStatesToCompare = 12;
  if (states > kMostStatesToCompare) {
    const auto* labels = reinterpret_cast<const std::uint8_t*>(words);
    for (int i = 0; i < 4 * count; ++i) ++counts[labels[i]];
    return;
  }
  for (int label = 1; label < states; ++label) {
    std::uint32_t sum = 0;
    for (int i = 0; i < count; ++i) sum += count_bits(equal_slots<kBits>(words[i], label * kSlotFlags<kBits>));
    counts[label] += sum;
  }
}

/// The range counts words of whole rows, as `LatticeRow` gives them.
template <int kBits>
HWY_NOINLINE void count_words_with(const SpinPlanes spins, int lattice, Tally* tally, std::int64_t begin,
                                   std::int64_t end) {
  std::uint32_t counts[1 << kBits] = {};
  std::uint32_t alike = 0;
  const int last = spins.row_words() - 1;
  for (; begin < end; begin += kCensusWords) {
    const auto count = static_cast<int>(std::min<std::int64_t>(kCensusWords, end - begin));
    std::uint32_t labels[kCensusWords];
    Likeness likeness[kCensusWords];
    for (RowSegments segment(begin, count, last + 1); segment.any(); segment.next()) {
      const RowComparison<kBits> row(spins, lattice, segment.row);
      const int shift = segment.offset - segment.first;
      for (int word = segment.first; word < std::min(segment.end, last); ++word) {
        labels[word + shift] = row.labels(word);
        likeness[word + shift] = row.inner(word);
      }
      if (segment.end <= last) continue;
      labels[last + shift] = row.labels(last);
      likeness[last + shift] = row.any(last);
    }
    for (int i = 0; i < count; ++i) alike += count_bits(likeness[i].right) + count_bits(likeness[i].down);
    count_labels<kBits>(labels, count, spins.states, counts);
  }
  counts[0] = alike;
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

constexpr int kWordsPerTask = 1 << 15;

HWY_EXPORT(count_words);

void take_census(const Workers& workers, const SpinPlanes& spins, int lattice, Tally* tally) {
  workers.for_each_range(std::int64_t{spins.height} * spins.row_words(), kWordsPerTask,
                         std::bind_front(JULESZ_DISPATCH(count_words, workers), spins, lattice, tally));
}

void RandomiseSpins::run(const Workers& workers) const {
  const std::int64_t lattice_words = 2 * spins.plane_words();
  workers.for_each_range(spins.total_words(), kWordsPerTask, [&](std::int64_t begin, std::int64_t end) {
    with_bits(spins, [&](auto bits) {
      for (std::int64_t i = begin; i < end; ++i) randomise_word<bits>(*this, i / lattice_words, i % lattice_words);
    });
  });
}

}  // namespace julesz
#endif
