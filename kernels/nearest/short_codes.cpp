// The vector lanes are points, so each keeps its own best score and nothing is reduced across lanes.
#include <algorithm>
#include <vector>

#include "kernels/common/dispatch.hpp"
#include "kernels/common/pair.hpp"
#include "kernels/nearest/short_codes.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nearest/short_codes.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/pair_product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

/// Both factors are scaled, so that their product is already shifted past a key's index bits.
HWY_INLINE Pair scaled_pair(const std::int8_t* two) {
  constexpr int kScale = 64;
  static_assert(kScale * kScale == kMaxCentres);
  return pair_of(two[0] * kScale, two[1] * kScale);
}

void widen_centres(const FindNearest& find, Pair* HWY_RESTRICT out) {
  const std::int8_t* centres = find.centres.row<std::int8_t>(0);
  const std::ptrdiff_t pairs = find.centres.count * find.points.dimensions / 2;
  for (std::ptrdiff_t i = 0; i < pairs; ++i) out[i] = scaled_pair(centres + 2 * i);
}

template <int kTerms>
void search_with(const FindNearest& find, const Pair* centres, int begin, int end) {
  constexpr int kRows = 4;
  constexpr int kVectors = kSumRegisters / kRows;
  constexpr int kBatch = kVectors * kVectorWords;
  int offsets[kTerms];
  for (int term = 0; term < kTerms; ++term) offsets[term] = term * kBatch;
  HWY_ALIGN Pair points[kTerms * kBatch] = {};
  HWY_ALIGN std::int32_t scores[kBatch];

  for (int first = begin; first < end; first += kBatch) {
    const int count = std::min(kBatch, end - first);
    const std::int8_t* bytes = find.points.row<std::int8_t>(first);
    for (int i = 0; i < count; ++i) {
      for (int term = 0; term < kTerms; ++term, bytes += 2) points[term * kBatch + i] = scaled_pair(bytes);
    }
    ProductBlock<1, kVectors> best;
    best.fill_row(0, kNeverWins);
    for (int centre = 0; centre < find.centres.count; centre += kRows) {
      ProductBlock<kRows, kVectors> block;
      for (int row = 0; row < kRows; ++row) block.fill_row(row, keys_of(find)[centre + row]);
      block.add(&centres[centre * kTerms], points, offsets, kTerms);
      for (const auto& row : block.sums) {
        for (int v = 0; v < kVectors; ++v) best.sums[0][v] = hn::Max(best.sums[0][v], row[v]);
      }
    }
    best.store(scores, 0);
    for (int i = 0; i < count; ++i) find.winners[first + i] = owner_of(scores[i]);
  }
}

void search(const FindNearest& find, const Pair* centres, int begin, int end) {
  with_constant<8, 16>(find.points.dimensions / 2, [&](auto terms) { search_with<terms>(find, centres, begin, end); });
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(widen_centres);
HWY_EXPORT(search);

void search_short_codes(const FindNearest& find, const Workers& workers) {
  constexpr int kPointsPerTask = 256;
  std::vector<Pair> wide(find.centres.count * find.centres.dimensions / 2);
  JULESZ_DISPATCH(widen_centres, workers)(find, wide.data());
  workers.for_each_range(find.points.count, kPointsPerTask,
                         std::bind_front(JULESZ_DISPATCH(search, workers), find, wide.data()));
}

}  // namespace julesz
#endif
