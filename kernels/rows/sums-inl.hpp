// Sums along a row, in the order that `kSumParts` sets. Highway includes this once for each instruction set.
#if defined(JULESZ_ROW_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_ROW_SUMS_INL
#undef JULESZ_ROW_SUMS_INL
#else
#define JULESZ_ROW_SUMS_INL
#endif

#include "kernels/common/lanes-inl.hpp"
#include "kernels/rows/rows.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

using Doubles = Lanes<double>;

/// Reads one value as a double, or a vector of them as `Doubles`.
template <class Number, class Value>
HWY_INLINE Number read_as(const Value* values) {
  const Doubles::Tag doubles;
  if constexpr (std::is_same_v<Number, double>) {
    return *values;
  } else if constexpr (std::is_same_v<Value, float>) {
    return Doubles(hn::PromoteTo(doubles, hn::LoadU(hn::Rebind<float, Doubles::Tag>(), values)));
  } else {
    const auto bytes = hn::LoadU(hn::Rebind<std::uint8_t, Doubles::Tag>(), values);
    return Doubles(hn::PromoteTo(doubles, hn::PromoteTo(hn::Rebind<std::int32_t, Doubles::Tag>(), bytes)));
  }
}

/// `term.operator()<Number>(i)` gives term i as a double, or the terms from i on as `Doubles`.
template <class Term>
HWY_INLINE double ordered_sum(int terms, const Term& term) {
  constexpr int kVectors = kSumParts / Doubles::kCount;
  Doubles sums[kVectors];
  for (Doubles& sum : sums) sum = Doubles(0.0);
  int i = 0;
  while (i + kSumParts <= terms) {
    for (Doubles& sum : sums) {
      sum = sum + term.template operator()<Doubles>(i);
      i += Doubles::kCount;
    }
  }
  double parts[kSumParts];
  for (int v = 0; v < kVectors; ++v) sums[v].store(parts + v * Doubles::kCount);
  for (int part = 0; i < terms; ++i, ++part) parts[part] += term.template operator()<double>(i);
  return ((parts[0] + parts[4]) + (parts[2] + parts[6])) + ((parts[1] + parts[5]) + (parts[3] + parts[7]));
}

/// The distance that decides every comparison.
template <class Value>
HWY_INLINE double squared_distance(const Value* point, const float* centre, int dimensions) {
  return ordered_sum(dimensions, [&]<class Number>(int i) HWY_ATTR {
    const Number difference = read_as<Number>(point + i) - read_as<Number>(centre + i);
    return difference * difference;
  });
}

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
