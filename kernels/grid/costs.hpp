// A grid model as the kernels see it.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "julesz/grid_model.hpp"
#include "kernels/common/portable.hpp"

namespace julesz {

/// An edge goes from its first site to its second in one of these ways.
enum Direction : std::uint8_t { kRight, kDown, kDownRight, kDownLeft };
inline constexpr int kDirections = 4;

JULESZ_RULE constexpr int step_x(int direction) { return direction == kDown ? 0 : direction == kDownLeft ? -1 : 1; }
JULESZ_RULE constexpr int step_y(int direction) { return direction == kRight ? 0 : 1; }

/// A forbidden cost becomes infinity.
template <class Real, class Cost>
JULESZ_RULE Real as_real(Cost cost) {
  if constexpr (std::is_integral_v<Cost>) {
    if (cost == kForbidden<Cost>) return std::numeric_limits<Real>::infinity();
  }
  return static_cast<Real>(cost);
}

/// An integer that is ordered as `cost` is. Minima of these vectorise, and those of floats, which may be NaN, do not.
template <class Cost>
JULESZ_RULE std::int32_t order_key(Cost cost) {
  const auto bits = std::bit_cast<std::int32_t>(cost);
  return std::is_integral_v<Cost> ? bits : bits ^ (bits >> 31 & INT32_MAX);
}

template <class Cost>
JULESZ_RULE Cost from_order_key(std::int32_t key) {
  return std::bit_cast<Cost>(order_key(std::bit_cast<Cost>(key)));
}

/// The arrays of a `GridModel` on the device, with null for those that are empty.
template <class Cost>
struct GridCosts {
  int width;
  int height;
  int labels;
  const Cost* unary;
  const Cost* pairwise;
  const Cost* weights[kDirections];

  [[nodiscard]] JULESZ_RULE int sites() const { return width * height; }
  [[nodiscard]] JULESZ_RULE int edges(int direction) const {
    return (direction == kDown ? width : width - 1) * (height - step_y(direction));
  }
  [[nodiscard]] JULESZ_RULE bool has_diagonals() const {
    return weights[kDownRight] != nullptr || weights[kDownLeft] != nullptr;
  }
  [[nodiscard]] JULESZ_RULE bool contains(int x, int y) const {
    return static_cast<unsigned>(x) < static_cast<unsigned>(width) &&
           static_cast<unsigned>(y) < static_cast<unsigned>(height);
  }
  [[nodiscard]] JULESZ_RULE const Cost* unary_at(int site) const { return unary + std::int64_t{site} * labels; }

  /// Of the edge whose first site is (x, y), and 0 if either end is off the grid.
  [[nodiscard]] JULESZ_RULE Cost weight(int direction, int x, int y) const {
    if (!contains(x, y) || !contains(x + step_x(direction), y + step_y(direction))) return 0;
    if (weights[direction] == nullptr) return direction <= kDown ? 1 : 0;
    return weights[direction][y * (direction == kDown ? width : width - 1) + (direction == kDownLeft ? x - 1 : x)];
  }
};

}  // namespace julesz
