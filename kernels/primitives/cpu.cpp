#include <algorithm>
#include <cstring>
#include <vector>

#include "kernels/common/dispatch.hpp"
#include "kernels/common/pair.hpp"
#include "kernels/primitives/rule.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/primitives/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/dot_product-inl.hpp"
#include "kernels/common/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

// The vector lanes are patches, so each keeps its own best start.
template <int kRank>
HWY_FLATTEN void find_starts_with(const FindStarts& find, const Pair* bases, int begin, int end) {
  using Integers = Lanes<std::int32_t>;
  constexpr int kRows = 4;
  constexpr int kVectors = kSumRegisters / kRows;
  constexpr int kBatch = kVectors * kVectorWords;
  constexpr int kPairs = kCoarseTerms / 2;
  int offsets[kPairs];
  for (int pair = 0; pair < kPairs; ++pair) offsets[pair] = pair * kBatch;
  HWY_ALIGN Pair patches[kPairs * kBatch] = {};
  HWY_ALIGN std::int32_t keys[kBatch];

  for (int first = begin; first < end; first += kBatch) {
    const int count = std::min(kBatch, end - first);
    const std::int16_t* terms = find.coarse + std::ptrdiff_t{first} * kCoarseTerms;
    for (int i = 0; i < count; ++i) {
      for (int pair = 0; pair < kPairs; ++pair, terms += 2)
        std::memcpy(&patches[pair * kBatch + i], terms, sizeof(Pair));
    }
    ProductBlock<1, kVectors> best;
    best.clear();
    for (int basis = 0; basis < find.basis_count; basis += kRows) {
      ProductBlock<kRows, kVectors> block;
      block.clear();
      block.add(&bases[basis * kPairs], patches, offsets, kPairs);
      JULESZ_UNROLL
      for (int row = 0; row < kRows; row += kRank) {
        JULESZ_UNROLL
        for (int v = 0; v < kVectors; ++v) {
          const Lanes<float> along = to_float(Integers(block.sums[row][v]));
          const Lanes<float> across = to_float(Integers(block.sums[row + kRank - 1][v]));
          const Lanes<float> energy = kRank == 1 ? along * along : along * along + across * across;
          best.sums[0][v] = hn::Max(best.sums[0][v], start_key(bits_of(energy), (basis + row) / kRank).vector);
        }
      }
    }
    best.store(keys, 0);
    for (int i = 0; i < count; ++i) find.fits[first + i].geometry = find.geometries[start_of(keys[i])];
  }
}

void find_starts(const FindStarts& find, const Pair* bases, int begin, int end) {
  with_constant<1, 2>(find.rank, [&](auto rank) { find_starts_with<rank>(find, bases, begin, end); });
}

HWY_FLATTEN void fit_primitives(const FitPrimitives& job, int begin, int end) {
  for (int patch = begin; patch < end; ++patch) {
    job.fits[patch] = Fitter<DotProduct>{job, patch, {job.patches.terms}}.run();
  }
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(find_starts);
HWY_EXPORT(fit_primitives);

constexpr int kPatchesPerTask = 128;

void FindStarts::run(const Workers& workers) const {
  std::vector<Pair> wide(basis_count * kCoarseTerms / 2);
  for (std::size_t i = 0; i < wide.size(); ++i) wide[i] = pair_of(bases[2 * i], bases[2 * i + 1]);
  workers.for_each_range(count, kPatchesPerTask,
                         std::bind_front(JULESZ_DISPATCH(find_starts, workers), *this, wide.data()));
}

void FitPrimitives::run(const Workers& workers) const {
  workers.for_each_range(patches.count, kPatchesPerTask,
                         std::bind_front(JULESZ_DISPATCH(fit_primitives, workers), *this));
}

}  // namespace julesz
#endif
