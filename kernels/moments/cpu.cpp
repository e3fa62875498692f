#include <algorithm>

#include "kernels/common/dispatch.hpp"
#include "kernels/common/portable.hpp"
#include "kernels/moments/operations.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/moments/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

using Doubles = Lanes<double>;
constexpr int kRows = 4;
constexpr int kVectors = Doubles::kCount == 8 ? 4 : 2;

/// Adds the terms from `first` to `last` to one block of the product.
void add_block(const MultiplyColumns& job, std::int64_t row, int column, std::int64_t first, std::int64_t last) {
  const std::int64_t pitch = job.columns;
  const auto place = [&](int i, int v) { return job.products + (row + i) * pitch + column + v * Doubles::kCount; };
  Doubles sums[kRows][kVectors];
  for (int i = 0; i < kRows; ++i) {
    for (int v = 0; v < kVectors; ++v) sums[i][v] = Doubles::load(place(i, v));
  }
  for (const double* values = job.values + first * pitch; first < last; ++first, values += pitch) {
    JULESZ_UNROLL
    for (int i = 0; i < kRows; ++i) {
      JULESZ_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        sums[i][v] = sums[i][v] + Doubles(values[row + i]) * Doubles::load(values + column + v * Doubles::kCount);
      }
    }
  }
  for (int i = 0; i < kRows; ++i) {
    for (int v = 0; v < kVectors; ++v) sums[i][v].store(place(i, v));
  }
}

HWY_FLATTEN void multiply_columns(const MultiplyColumns& job, std::int64_t begin, std::int64_t end) {
  // This many terms of a block stay in the nearest cache, although their pitch is a power of two.
  constexpr int kTerms = 32;
  std::fill(job.products + begin * job.columns, job.products + end * job.columns, 0);
  for (int first = 0; first < job.rows; first += kTerms) {
    for (int column = 0; column < end; column += kVectors * Doubles::kCount) {
      for (std::int64_t row = begin; row < end; row += kRows)
        add_block(job, row, column, first, std::min(first + kTerms, job.rows));
    }
  }
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(multiply_columns);

void MultiplyColumns::run(const Workers& workers) const {
  workers.for_each_range(columns, kColumnGroup / 2, std::bind_front(JULESZ_DISPATCH(multiply_columns, workers), *this));
}

}  // namespace julesz
#endif
