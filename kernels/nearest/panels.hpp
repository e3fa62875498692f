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
inline constexpr int kMostTilePoints = 128;
inline constexpr std::int32_t kNoScore = INT32_MIN;

/// How far a code lies along the centres' main axis, and away from it. No two codes are nearer than their places.
struct AxisPlace {
  float along;
  float away;
};

/// A code again in 8 bits, which multiply twice as fast: it is near `step` times its coarse code.
struct Coarsening {
  std::int32_t step;
  float length;  ///< Of the code.
  float error;   ///< The distance between the two.
};

/// Centres' coarse codes are within this of zero and are stored with it added, and points' are within twice as much.
/// So a sum of two products fits in 16 bits.
inline constexpr int kCoarseOffset = 64;

/// Dimensions 0 and 1 of every four make one half of a code, and the rest the other. Coarse halves are no longer than
/// 181, so that their products fit in 16 bits as well.
JULESZ_RULE int coarse_step(std::int32_t squared_half_length, int largest, int limit, int dimensions) {
  const float length = 180 - std::sqrt(static_cast<float>(dimensions + 2) / 8);
  return larger(static_cast<int>(std::sqrt(static_cast<float>(squared_half_length)) / length), largest / (limit - 1)) +
         1;
}

struct alignas(64) Panel {
  std::int32_t biases[kPanelCentres];  ///< Minus half a code's squared length, or `kNoScore` for padding.
  std::int32_t owners[kPanelCentres];
  /// A bit for each centre beyond the codes' range. Clamping never makes a centre seem further than it is, so it can
  /// still be ruled out, but it cannot rule out others.
  std::uint64_t clamped;
  int size;  ///< The slots that hold centres, which come first.
  AxisPlace low;
  AxisPlace high;
  Coarsening coarse;  ///< One step serves all its centres. The rest are their greatest.
};

struct alignas(64) CodeScale {
  float scale;
  float limit;         ///< Of a code's magnitude, so that a score fits in 32 bits.
  float centre_error;  ///< The furthest that rounding moved a centre.
  double axis_unit;    ///< One over the axis's length.
};

JULESZ_RULE AxisPlace place_of(std::int32_t axis_product, std::int32_t squared_length, const CodeScale& scale) {
  const double along = axis_product * scale.axis_unit;
  return {static_cast<float>(along), std::sqrt(larger(static_cast<float>(squared_length - along * along), 0.0F))};
}

/// The parts of an index.
struct Panels {
  int count;
  int pitch;  ///< Of a row of codes.
  int pairs;
  int quads;  ///< Of a coarse code. There is none where it would save too little or rule out too few.
  std::byte* memory;

  Panels(int centres, int dimensions, const void* index)
      : count(ceil_div(centres, kPanelCentres)),
        pitch(round_up(dimensions, kCodeGroup)),
        pairs(ceil_div(dimensions, 2)),
        quads(dimensions >= 32 && dimensions <= 512 && count > 1 ? ceil_div(dimensions, 4) : 0),
        memory(static_cast<std::byte*>(const_cast<void*>(index))) {}

  /// The most points to search together. Each may hold a score for every centre.
  [[nodiscard]] int tile_points() const {
    return count > 512 ? 4 : clamped(2048 / count / 16 * 16, 16, kMostTilePoints);
  }

  [[nodiscard]] CodeScale& scale() const { return *reinterpret_cast<CodeScale*>(memory); }
  [[nodiscard]] float* origin() const { return reinterpret_cast<float*>(&scale() + 1); }
  [[nodiscard]] std::int16_t* axis() const { return reinterpret_cast<std::int16_t*>(origin() + pitch); }
  [[nodiscard]] Panel& operator[](int panel) const { return reinterpret_cast<Panel*>(axis() + pitch)[panel]; }
  /// For each pair of dimensions, that pair of each centre.
  [[nodiscard]] Pair* codes(std::int64_t panel) const {
    return reinterpret_cast<Pair*>(&(*this)[count]) + panel * pairs * kPanelCentres;
  }
  /// For each four dimensions, those bytes of each centre.
  [[nodiscard]] Pair* coarse_codes(std::int64_t panel) const { return codes(count) + panel * quads * kPanelCentres; }
  /// Beside coarse codes, each centre's code as a row.
  [[nodiscard]] std::int16_t* row(std::int64_t panel, int slot) const {
    return reinterpret_cast<std::int16_t*>(coarse_codes(count)) + (panel * kPanelCentres + slot) * pitch;
  }

  [[nodiscard]] std::size_t bytes() const {
    const std::size_t words = pairs + (quads > 0 ? quads + pitch / 2 : 0);
    return sizeof(CodeScale) + pitch * (sizeof(float) + sizeof(std::int16_t)) +
           count * (sizeof(Panel) + sizeof(Pair) * words * kPanelCentres);
  }
};

}  // namespace julesz
