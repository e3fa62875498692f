// The CPU's index of centres: 16-bit codes, in panels of similar centres that a point can rule out together.
#pragma once

#include <cmath>
#include <cstddef>

#include "kernels/common/pair.hpp"
#include "kernels/nearest/operations.hpp"

namespace julesz {

inline constexpr int kPanelCentres = 64;
/// Rows of codes are padded with zeros to whole vectors.
inline constexpr int kCodeGroup = 32;
inline constexpr std::int32_t kNoScore = INT32_MIN;

/// How far a code lies along the centres' main axis, and away from it. No two codes are nearer than their places.
struct Place {
  float along;
  float away;
};

struct alignas(64) Panel {
  std::int32_t biases[kPanelCentres];  ///< Minus half a code's squared length, or `kNoScore` for padding.
  std::int32_t owners[kPanelCentres];
  /// A bit for each centre beyond the codes' range. Clamping never makes a centre seem further than it is, so it can
  /// still be ruled out, but it cannot rule out others.
  std::uint64_t clamped;
  Place low;
  Place high;
};

struct alignas(64) CodeScale {
  float scale;
  float limit;         ///< Of a code's magnitude, so that a score fits in 32 bits.
  float centre_error;  ///< The furthest that rounding moved a centre.
  double axis_unit;    ///< One over the axis's length.
};

JULESZ_RULE Place place_of(std::int32_t axis_product, std::int32_t squared_length, const CodeScale& scale) {
  const double along = axis_product * scale.axis_unit;
  return {static_cast<float>(along), std::sqrt(larger(static_cast<float>(squared_length - along * along), 0.0F))};
}

/// The parts of an index.
struct Panels {
  int count;
  int pitch;  ///< Of a row of codes.
  int pairs;
  std::byte* memory;

  Panels(int centres, int dimensions, const void* index)
      : count(ceil_div(centres, kPanelCentres)),
        pitch(round_up(dimensions, kCodeGroup)),
        pairs(ceil_div(dimensions, 2)),
        memory(static_cast<std::byte*>(const_cast<void*>(index))) {}

  [[nodiscard]] CodeScale& scale() const { return *reinterpret_cast<CodeScale*>(memory); }
  [[nodiscard]] float* origin() const { return reinterpret_cast<float*>(&scale() + 1); }
  [[nodiscard]] std::int16_t* axis() const { return reinterpret_cast<std::int16_t*>(origin() + pitch); }
  [[nodiscard]] Panel& operator[](int panel) const { return reinterpret_cast<Panel*>(axis() + pitch)[panel]; }
  /// For each pair of dimensions, that pair of each centre.
  [[nodiscard]] Pair* codes(std::int64_t panel) const {
    return reinterpret_cast<Pair*>(&(*this)[count]) + panel * pairs * kPanelCentres;
  }

  [[nodiscard]] std::size_t bytes() const {
    return sizeof(CodeScale) + pitch * (sizeof(float) + sizeof(std::int16_t)) +
           count * (sizeof(Panel) + sizeof(Pair) * pairs * kPanelCentres);
  }
};

}  // namespace julesz
