// The CPU's exact dot product of 16-bit values. Highway includes this once for each instruction set.
#if defined(JULESZ_DOT_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_DOT_PRODUCT_INL
#undef JULESZ_DOT_PRODUCT_INL
#else
#define JULESZ_DOT_PRODUCT_INL
#endif

#include <array>

#include "kernels/common/pair_product-inl.hpp"
#include "kernels/common/portable.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

/// `terms` is a multiple of 32.
struct DotProduct {
  int terms;

  /// Of `a` with each of `kRows` rows that lie end to end from `b`.
  template <int kRows>
  HWY_INLINE std::array<int, kRows> with_rows(const std::int16_t* a, const std::int16_t* b) const {
    const hn::Repartition<std::int16_t, Words> values;
    ProductBlock<kRows, 1> block;
    block.clear();
    for (std::ptrdiff_t term = 0; term < terms; term += 2 * std::ptrdiff_t{kVectorWords}) {
      const auto left = hn::LoadU(values, a + term);
      JULESZ_UNROLL
      for (std::ptrdiff_t row = 0; row < kRows; ++row) {
        block.sums[row][0] = add_pair_products(block.sums[row][0], left, hn::LoadU(values, b + row * terms + term));
      }
    }
    std::array<int, kRows> products;
    JULESZ_UNROLL
    for (int row = 0; row < kRows; ++row) products[row] = hn::GetLane(hn::SumOfLanes(Words(), block.sums[row][0]));
    return products;
  }

  int operator()(const std::int16_t* a, const std::int16_t* b) const { return with_rows<1>(a, b)[0]; }
};

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
