// The CPU's integer matrix product. Highway includes this once for each instruction set, hence the toggling guard.
#if defined(JULESZ_PAIR_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_PAIR_PRODUCT_INL
#undef JULESZ_PAIR_PRODUCT_INL
#else
#define JULESZ_PAIR_PRODUCT_INL
#endif

#include <hwy/highway.h>

#include <cstdint>

#include "kernels/common/pair.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Words = hn::ScalableTag<std::int32_t>;
using WordVector = hn::Vec<Words>;
inline constexpr int kVectorWords = static_cast<int>(hn::MaxLanes(Words()));
/// How many vectors of sums can stay in registers.
inline constexpr int kSumRegisters = kVectorWords == 16 || HWY_ARCH_ARM_A64 ? 16 : 8;

/// Adds to each 32-bit sum the products of the two 16-bit lanes that it spans.
template <class Sums, class Values>
HWY_INLINE Sums add_pair_products(Sums sums, Values a, Values b) {
  const hn::DFromV<Sums> words;
  Sums second = hn::Zero(words);
  const Sums first = hn::ReorderWidenMulAccumulate(words, a, b, hn::Zero(words), second);
  sums = hn::Add(sums, hn::RearrangeToOddPlusEven(first, second));
#if HWY_TARGET == HWY_AVX2 || HWY_TARGET == HWY_SSE4
  // GCC would otherwise make all of a loop's products before any of its sums, and run out of registers.
  asm volatile("" : "+x"(sums.raw));
#endif
  return sums;
}

/// A block of a product of two matrices whose shared dimension is counted in pairs.
template <int kRows, int kVectors>
struct ProductBlock {
  WordVector sums[kRows][kVectors];

  HWY_INLINE void fill_row(int row, std::int32_t value) {
    for (WordVector& sum : sums[row]) sum = hn::Set(Words(), value);
  }

  HWY_INLINE void clear() {
    for (int row = 0; row < kRows; ++row) fill_row(row, 0);
  }

  /// Adds left[row * terms + term] . right[offsets[term] + column] over the terms.
  HWY_INLINE void add(const Pair* left, const Pair* right, const int* offsets, std::ptrdiff_t terms) {
    const hn::Repartition<std::int16_t, Words> values;
    for (std::ptrdiff_t term = 0; term < terms; ++term) {
      hn::Vec<decltype(values)> columns[kVectors];
      const Pair* source = right + offsets[term];
      for (auto& column : columns) {
        column = hn::BitCast(values, hn::LoadU(Words(), source));
        source += kVectorWords;
      }
#pragma GCC unroll 16
      for (int row = 0; row < kRows; ++row) {
        const auto factor = hn::BitCast(values, hn::Set(Words(), left[row * terms + term]));
        for (int v = 0; v < kVectors; ++v) sums[row][v] = add_pair_products(sums[row][v], columns[v], factor);
      }
    }
  }

  HWY_INLINE void store(std::int32_t* out, std::ptrdiff_t pitch) const {
#pragma GCC unroll 16
    for (int row = 0; row < kRows; ++row) {
      for (int v = 0; v < kVectors; ++v) hn::StoreU(sums[row][v], Words(), out + row * pitch + v * kVectorWords);
    }
  }
};

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
