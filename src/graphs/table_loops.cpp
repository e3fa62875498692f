#include "graphs/table_loops.hpp"

#include <limits>
#include <numbers>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "graphs/table_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/dispatch.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::graphs::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using RealTag = hn::CappedTag<double, Rows::kAlignment>;
using BitsTag = hn::RebindToUnsigned<RealTag>;
using Reals = hn::Vec<RealTag>;

// Highway's Exp and Log fuse their products where they can, and so differ between instruction sets.
constexpr double kLn2High = 0x1.62e42fee00000p-1;
constexpr double kLn2Low = 0x1.a39ef35793c76p-33;
// Adding it rounds to a whole number, which is left in the low bits.
constexpr double kRounder = 0x1.8p52;
constexpr int kExponentBias = 1023;

HWY_INLINE int lanes() { return static_cast<int>(hn::Lanes(RealTag())); }
HWY_INLINE Reals all(double value) { return hn::Set(RealTag(), value); }
HWY_INLINE hn::Vec<BitsTag> bits_of(Reals value) { return hn::BitCast(BitsTag(), value); }

/// exp(x) for x <= 0, and 0 where that would be subnormal.
HWY_INLINE Reals exponential(Reals x) {
  const Reals floor = all(-708);
  const Reals clamped = hn::Max(x, floor);
  const Reals rounded = clamped * all(std::numbers::log2e) + all(kRounder);
  const Reals twos = rounded - all(kRounder);
  const Reals rest = clamped - twos * all(kLn2High) - twos * all(kLn2Low);
  const Reals square = rest * rest;
  Reals even = all(1.0 / 479001600);
  Reals odd = all(1.0 / 39916800);
  for (const double factorial : {3628800.0, 40320.0, 720.0, 24.0, 2.0}) even = even * square + all(1 / factorial);
  for (const double factorial : {362880.0, 5040.0, 120.0, 6.0, 1.0}) odd = odd * square + all(1 / factorial);
  const Reals series = even * square + odd * rest + all(1);
  return hn::IfThenZeroElse(x < floor, hn::BitCast(RealTag(), bits_of(series) + hn::ShiftLeft<52>(bits_of(rounded))));
}

/// ln(x) for a normal x above 0, by the series for atanh.
HWY_INLINE Reals logarithm(Reals x) {
  const auto one = bits_of(all(1));
  const auto exponent = hn::ShiftRight<52>(bits_of(x) + one - bits_of(all(std::numbers::sqrt2 / 2)));
  const Reals mantissa = hn::BitCast(RealTag(), bits_of(x) + one - hn::ShiftLeft<52>(exponent));
  const Reals twos = hn::BitCast(RealTag(), exponent + bits_of(all(kRounder))) - all(kRounder + kExponentBias);
  const Reals ratio = (mantissa - all(1)) / (mantissa + all(1));
  const Reals square = ratio * ratio;
  Reals series = all(2.0 / 19);
  for (int power = 17; power > 0; power -= 2) series = series * square + all(2.0 / power);
  return twos * all(std::numbers::ln2) + ratio * series;
}

HWY_INLINE double* cell(Rows rows, int label, int column) {
  return rows.costs + std::int64_t{label} * rows.pitch + column;
}

HWY_INLINE Reals least_of(Rows rows, int column) {
  Reals least = hn::LoadU(RealTag(), cell(rows, 0, column));
  for (int label = 1; label < rows.labels; ++label) {
    least = hn::Min(least, hn::LoadU(RealTag(), cell(rows, label, column)));
  }
  return least;
}

/// Replaces costs by weights relative to the least, and returns their sum, or 1 if all are infinite.
HWY_INLINE Reals weigh(Rows rows, int column, Reals least, double coldness) {
  const Reals finite = hn::Min(least, all(std::numeric_limits<double>::max()));
  Reals total = all(0);
  for (int label = 0; label < rows.labels; ++label) {
    const Reals weight = exponential((finite - hn::LoadU(RealTag(), cell(rows, label, column))) * all(coldness));
    hn::StoreU(weight, RealTag(), cell(rows, label, column));
    total = total + weight;
  }
  return hn::Max(total, all(1));
}

void shift(const double* HWY_RESTRICT from, double term, int count, double* HWY_RESTRICT sums) {
  for (int index = 0; index < count; ++index) sums[index] = from[index] + term;
}

void add(const double* HWY_RESTRICT terms, const int* offsets, int count, double* HWY_RESTRICT sums) {
  if (offsets == nullptr) {
    for (int index = 0; index < count; ++index) sums[index] += terms[index];
  } else {
    for (int index = 0; index < count; ++index) sums[index] += terms[offsets[index]];
  }
}

void soft_min(Rows rows, double temperature) {
  const double coldness = temperature > 0 ? 1 / temperature : 0;
  for (int column = 0; column < rows.pitch; column += lanes()) {
    Reals least = least_of(rows, column);
    if (temperature > 0) least = least - all(temperature) * logarithm(weigh(rows, column, least, coldness));
    hn::StoreU(least, RealTag(), cell(rows, 0, column));
  }
}

void distribute(Rows rows, double temperature, const double* totals) {
  const double coldness = 1 / temperature;
  for (int column = 0; column < rows.pitch; column += lanes()) {
    const Reals scale = hn::LoadU(RealTag(), totals + column) / weigh(rows, column, least_of(rows, column), coldness);
    for (int label = 0; label < rows.labels; ++label) {
      hn::StoreU(hn::LoadU(RealTag(), cell(rows, label, column)) * scale, RealTag(), cell(rows, label, column));
    }
  }
}

void min_sum(const EdgeMessage& message) {
  const auto [table, source, source_labels, target, target_labels] = message;
  for (int column = 0; column < target_labels; column += lanes()) {
    Reals least = all(std::numeric_limits<double>::infinity());
    for (std::int64_t row = 0; row < source_labels; ++row) {
      least = hn::Min(least, hn::LoadU(RealTag(), table + row * target_labels + column) + all(source[row]));
    }
    hn::StoreU(least, RealTag(), target + column);
  }
}

bool sum_product(const EdgeMessage& message, double temperature) {
  const auto [table, source, source_labels, target, target_labels] = message;
  double least = source[0];
  for (int row = 1; row < source_labels; ++row) least = source[row] < least ? source[row] : least;
  for (int row = 0; row < source_labels; row += lanes()) {
    const Reals rise =
        hn::IfThenElseZero(hn::FirstN(RealTag(), source_labels - row), all(least) - hn::LoadU(RealTag(), source + row));
    hn::StoreU(exponential(rise * all(1 / temperature)), RealTag(), source + row);
  }
  for (int column = 0; column < target_labels; column += lanes()) {
    Reals sum = all(0);
    for (std::int64_t row = 0; row < source_labels; ++row) {
      sum = sum + hn::LoadU(RealTag(), table + row * target_labels + column) * all(source[row]);
    }
    if (!hn::AllFalse(RealTag(),
                      hn::And(hn::FirstN(RealTag(), target_labels - column), sum < all(EdgeMessage::kSmallestSum)))) {
      return false;
    }
    hn::StoreU(all(-temperature) * logarithm(sum), RealTag(), target + column);
  }
  return true;
}

TableLoops all_loops() { return {shift, add, soft_min, distribute, min_sum, sum_product}; }

}  // namespace julesz::graphs::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz::graphs {

HWY_EXPORT(all_loops);

TableLoops table_loops(const Workers& workers) { return JULESZ_DISPATCH(all_loops, workers)(); }

}  // namespace julesz::graphs
#endif
