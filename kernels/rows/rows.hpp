#pragma once

#include <cstdint>

#include "kernels/common/portable.hpp"

namespace julesz {

enum class RowType : std::uint8_t {
  kByte,
  kFloat,
  kCode,  ///< Signed bytes, which only `FindNearest` takes.
};

/// Points in device memory: a row of values for each, with no gaps.
struct Rows {
  RowType type;
  const void* values;
  int count;
  int dimensions;

  [[nodiscard]] JULESZ_RULE std::int64_t row_bytes() const {
    return std::int64_t{dimensions} * (type == RowType::kFloat ? 4 : 1);
  }

  template <class Value>
  [[nodiscard]] JULESZ_RULE const Value* row(std::int64_t index) const {
    return static_cast<const Value*>(values) + index * dimensions;
  }

  [[nodiscard]] JULESZ_RULE Rows part(int first, int rows) const {
    return {type, static_cast<const char*>(values) + first * row_bytes(), rows, dimensions};
  }
};

/// A sum along a row is made in doubles, in one order on every device: term i joins part i mod `kSumParts`, and then
/// the upper half of the parts is added to the lower until one is left.
inline constexpr int kSumParts = 8;

/// For a CPU loop that does little with each value.
inline std::int64_t rows_per_task(std::int64_t dimensions) { return ceil_div<std::int64_t>(1 << 16, dimensions); }

/// Calls `body` with a value of the rows' type, std::uint8_t or float.
template <class Body>
void with_value_type(const Rows& rows, const Body& body) {
  if (rows.type == RowType::kFloat) {
    body(float{});
  } else {
    body(std::uint8_t{});
  }
}

}  // namespace julesz
