// The CPU's exact dot product of 16-bit values. Highway includes this once for each instruction set.
#if defined(JULESZ_DOT_PRODUCT_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_DOT_PRODUCT_INL
#undef JULESZ_DOT_PRODUCT_INL
#else
#define JULESZ_DOT_PRODUCT_INL
#endif

#include "kernels/common/pair_product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

/// `terms` is a multiple of 32.
struct DotProduct {
  int terms;

  int operator()(const std::int16_t* a, const std::int16_t* b) const {
    const hn::Repartition<std::int16_t, Words> values;
    WordVector sums = hn::Zero(Words());
    for (int term = 0; term < terms; term += 2 * kVectorWords) {
      sums = add_pair_products(sums, hn::LoadU(values, a + term), hn::LoadU(values, b + term));
    }
    return hn::GetLane(hn::SumOfLanes(Words(), sums));
  }
};

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
