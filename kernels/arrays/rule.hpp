#pragma once

#include <limits>

#include "kernels/arrays/operations.hpp"
#include "kernels/common/portable.hpp"

namespace julesz {

JULESZ_RULE float widen_half(std::uint16_t half) {
  constexpr std::uint32_t kExponent = 0x7c00;
  const std::uint32_t bits = (half & 0x8000U) << 16U | (half & 0x7fffU) << 13U;
  if ((half & kExponent) == kExponent) return std::bit_cast<float>(bits | 0x7f800000U);
  return std::bit_cast<float>(bits) * 0x1p112F;
}

JULESZ_RULE double load_stored(const void* values, Stored type, std::int64_t at) {
  switch (type) {
    case Stored::kInt8:
      return static_cast<const std::int8_t*>(values)[at];
    case Stored::kInt16:
      return static_cast<const std::int16_t*>(values)[at];
    case Stored::kInt32:
      return static_cast<const std::int32_t*>(values)[at];
    case Stored::kInt64:
      return static_cast<double>(static_cast<const std::int64_t*>(values)[at]);
    case Stored::kUint8:
      return static_cast<const std::uint8_t*>(values)[at];
    case Stored::kUint16:
      return static_cast<const std::uint16_t*>(values)[at];
    case Stored::kUint32:
      return static_cast<const std::uint32_t*>(values)[at];
    case Stored::kUint64:
      return static_cast<double>(static_cast<const std::uint64_t*>(values)[at]);
    case Stored::kHalf:
      return widen_half(static_cast<const std::uint16_t*>(values)[at]);
    case Stored::kBrainFloat:
      return std::bit_cast<float>(std::uint32_t{static_cast<const std::uint16_t*>(values)[at]} << 16U);
    case Stored::kFloat:
      return static_cast<const float*>(values)[at];
    default:
      return static_cast<const double*>(values)[at];
  }
}

/// Returns whether the value fits.
template <class T>
JULESZ_RULE bool store_as(double value, void* values, std::int64_t at) {
  using Limits = std::numeric_limits<T>;
  const bool in_range = value >= Limits::lowest() && value <= Limits::max();
  if constexpr (std::is_integral_v<T>) {
    if (!in_range || static_cast<T>(value) != value) return false;
  } else {
    if (!in_range && __builtin_fabs(value) < std::numeric_limits<double>::infinity()) return false;
  }
  static_cast<T*>(values)[at] = static_cast<T>(value);
  return true;
}

/// Returns whether the value fits.
JULESZ_RULE bool convert_value(const ConvertArray& convert, std::int64_t index) {
  const std::int64_t line = index / convert.shape[2];
  const std::int64_t at = line / convert.shape[1] * convert.strides[0] + line % convert.shape[1] * convert.strides[1] +
                          index % convert.shape[2] * convert.strides[2];
  const double value = load_stored(convert.from, convert.from_type, at) * convert.scale;
  switch (convert.to_type) {
    case Stored::kUint8:
      return store_as<std::uint8_t>(value, convert.to, index);
    case Stored::kInt32:
      return store_as<std::int32_t>(value, convert.to, index);
    case Stored::kFloat:
      return store_as<float>(value, convert.to, index);
    default:
      return store_as<double>(value, convert.to, index);
  }
}

}  // namespace julesz
