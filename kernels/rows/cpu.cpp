#include <algorithm>
#include <cstring>

#include "kernels/common/dispatch.hpp"
#include "kernels/rows/rule.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/rows/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/rows/sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

/// Lines are short, so they go in moves of a fixed size, the last of which may overlap.
template <int kMove, class Pixel, class Value>
HWY_INLINE void copy_line(const Pixel* HWY_RESTRICT from, Value* HWY_RESTRICT to, int length) {
  const auto move = [&](int at) HWY_ATTR {
    if constexpr (sizeof(Pixel) == 1) {
      std::memcpy(to + at, from + at, kMove);
    } else {
      for (int i = at; i < at + kMove; ++i) to[i] = value_of(from[i]);
    }
  };
  for (int at = 0; at + kMove < length; at += kMove) move(at);
  move(length - kMove);
}

template <int kMove, class Pixel>
void cut_with(const CutPatches cut, int begin, int end) {
  const int length = cut.shape.side * cut.shape.channels;
  auto* out = static_cast<decltype(value_of(Pixel{}))*>(cut.out) + begin * cut.shape.dimensions();
  Strip strip{};
  std::int64_t strip_end = 0;
  for (int item = begin; item < end; ++item) {
    const std::int64_t patch = cut.patches != nullptr ? cut.patches[item] : cut.first + item;
    if (patch < strip.first_patch || patch >= strip_end) {
      const int found = find_strip(cut, patch);
      strip = cut.strips[found];
      strip_end = found + 1 < cut.strip_count ? cut.strips[found + 1].first_patch : INT64_MAX;
    }
    const Pixel* corner = static_cast<const Pixel*>(cut.pixels) + corner_of(cut, strip, patch);
    for (int frame = 0; frame < cut.shape.frames; ++frame, corner += strip.frame_values) {
      const Pixel* line = corner;
      for (int y = 0; y < cut.shape.side; ++y, line += strip.line_values, out += length) {
        copy_line<kMove>(line, out, length);
      }
    }
  }
}

void cut_patches(const CutPatches& cut, int begin, int end) {
  const int length = cut.shape.side * cut.shape.channels;
  if (cut.sixteen_bits) return (length >= 8 ? cut_with<8, std::uint16_t> : cut_with<1, std::uint16_t>)(cut, begin, end);
  const int move = length >= 16 ? 16 : length >= 8 ? 8 : length >= 4 ? 4 : 1;
  with_constant<1, 4, 8, 16>(move, [&](auto size) { cut_with<size, std::uint8_t>(cut, begin, end); });
}

template <class Value>
HWY_FLATTEN void normalise_with(const NormaliseRows normalise, int begin, int end) {
  const int dimensions = normalise.from.dimensions;
  for (int row = begin; row < end; ++row) {
    const Value* HWY_RESTRICT values = normalise.from.row<Value>(row);
    float* HWY_RESTRICT out = normalise.out + std::int64_t{row} * dimensions;
    const double mean =
        ordered_sum(dimensions, [&]<class Number>(int i) HWY_ATTR { return read_as<Number>(values + i); }) / dimensions;
    const auto squared_deviation = [&]<class Number>(int i) HWY_ATTR {
      const Number deviation = read_as<Number>(values + i) - Number(mean);
      return deviation * deviation;
    };
    const double gain = normalise.contrast ? contrast_gain(normalise, ordered_sum(dimensions, squared_deviation)) : 1;
    const double removed = normalise.remove_mean ? mean : 0;
    for (int i = 0; i < dimensions; ++i) out[i] = normalised(values[i], removed, gain);
    if (normalise.origin == nullptr) continue;
    for (int i = 0; i < dimensions; ++i) out[i] -= normalise.origin[i];
  }
}

void normalise_rows(const NormaliseRows& normalise, int begin, int end) {
  with_value_type(normalise.from, [&](auto value) { normalise_with<decltype(value)>(normalise, begin, end); });
}

HWY_FLATTEN void transform_rows(const TransformRows& transform, int begin, int end) {
  using Floats = Lanes<float>;
  constexpr int kRows = 4;
  constexpr int kVectors = Floats::kCount == 16 ? 4 : 2;
  constexpr int kColumns = kVectors * Floats::kCount;
  const int dimensions = transform.from.dimensions;
  const std::int64_t pitch = round_up(dimensions, TransformRows::kColumnGroup);
  for (int column = 0; column < dimensions; column += kColumns) {
    for (int first = begin; first < end; first += kRows) {
      const float* rows[kRows];
      Floats sums[kRows][kVectors];
      for (int row = 0; row < kRows; ++row) {
        rows[row] = transform.from.row<float>(std::min(first + row, end - 1));
        for (Floats& sum : sums[row]) sum = Floats(0.0F);
      }
      for (int i = 0; i < dimensions; ++i) {
        const float* weights = transform.matrix + i * pitch + column;
        JULESZ_UNROLL
        for (int row = 0; row < kRows; ++row) {
          for (int v = 0; v < kVectors; ++v) {
            sums[row][v] = sums[row][v] + Floats(rows[row][i]) * Floats::load(weights + v * Floats::kCount);
          }
        }
      }
      float results[kRows][kColumns];
      for (int row = 0; row < kRows; ++row) {
        for (int v = 0; v < kVectors; ++v) sums[row][v].store(results[row] + v * Floats::kCount);
      }
      for (int row = first; row < std::min(first + kRows, end); ++row) {
        std::copy_n(results[row - first], std::min(kColumns, dimensions - column),
                    transform.out + std::int64_t{row} * dimensions + column);
      }
    }
  }
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(cut_patches);
HWY_EXPORT(normalise_rows);
HWY_EXPORT(transform_rows);

void CutPatches::run(const Workers& workers) const {
  workers.for_each_range(count, rows_per_task(shape.dimensions()),
                         std::bind_front(JULESZ_DISPATCH(cut_patches, workers), *this));
}

void PickRows::run(const Workers& workers) const {
  workers.for_each_range(count, rows_per_task(from.dimensions), [this](std::int64_t begin, std::int64_t end) {
    const std::int64_t bytes = from.row_bytes();
    for (std::int64_t row = begin; row < end; ++row) {
      std::memcpy(static_cast<char*>(out) + row * bytes,
                  static_cast<const char*>(from.values) + (indices[row] - first) * bytes, bytes);
    }
  });
}

void NormaliseRows::run(const Workers& workers) const {
  workers.for_each_range(from.count, rows_per_task(from.dimensions),
                         std::bind_front(JULESZ_DISPATCH(normalise_rows, workers), *this));
}

void TransformRows::run(const Workers& workers) const {
  workers.for_each_range(from.count, round_up(rows_per_task(from.dimensions), 4),
                         std::bind_front(JULESZ_DISPATCH(transform_rows, workers), *this));
}

}  // namespace julesz
#endif
