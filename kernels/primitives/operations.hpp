// Fitting a family of primitives to patches: a coarse search over all of it, and then a climb to the best geometry.
#pragma once

#include <cstdint>

#include "kernels/common/portable.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// The coarse search sees the 8 x 8 lowest frequencies.
inline constexpr int kCoarseSide = 8;
inline constexpr int kCoarseTerms = kCoarseSide * kCoarseSide;
inline constexpr int kMaxStarts = 1024;
/// Coarse bases come in multiples of this; pad them with zeros.
inline constexpr int kCoarseGroup = 8;
/// A basis of unit length holds its values times 2 to this power.
inline constexpr int kBasisBits = 14;
inline constexpr int kMaxRank = 8;
inline constexpr int kGeometryAxes = 4;
inline constexpr int kNoGeometry = -1;

/// The rounded DCT of each frame of each patch. A frame's first term is its mean's.
struct Coefficients {
  const std::int16_t* values;
  int count;
  int frames;
  int terms;  ///< A multiple of 32.

  [[nodiscard]] JULESZ_RULE const std::int16_t* of(std::int64_t patch, int frame = 0) const {
    return values + (patch * frames + frame) * terms;
  }
};

/// The frame in which a moving primitive has its stated geometry.
JULESZ_RULE int key_frame(int frames) { return frames / 2; }

/// What keeps a primitive of three levels from posing as one of two.
enum class LevelRule : std::uint8_t {
  kAny,
  kRidge,     ///< The first level is well above both others, or well below.
  kDistinct,  ///< No two levels are close.
};

/// Turns two amplitudes into the second and third levels less the first: an upper triangular matrix.
struct Contrasts {
  float first_by_first;
  float first_by_second;
  float second_by_second;
};

/// A grid of geometries, each with `rank` orthonormal bases.
struct BasisGrid {
  int axes[kGeometryAxes];  ///< How many values of x, y, angle and form there are; x changes fastest.
  int rank;
  int top_speed;  ///< In steps of x and y a frame.
  const std::int16_t* bases;
  LevelRule level_rule;
  const Contrasts* contrasts;  ///< For each geometry, unless any levels will do.
};

struct Fit {
  int geometry;  ///< `kNoGeometry` if the patch is not near any of the family.
  std::int16_t velocity_x;
  std::int16_t velocity_y;
  float share;  ///< Of the patch's variance that the best geometry explains.

  bool operator==(const Fit&) const = default;
};

/// For each patch, the start whose coarse bases hold most of it.
struct FindStarts {
  static constexpr const char* kName = "primitives.find_starts";
  const std::int16_t* coarse;  ///< `kCoarseTerms` for each patch.
  int count;
  const std::int8_t* bases;
  int basis_count;
  int rank;               ///< 1 or 2.
  const int* geometries;  ///< Of each start.
  Fit* fits;              ///< Only the geometry is set.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Climbs from each patch's start to the best geometry near it, and then finds the best velocity.
/// A grid of one geometry needs no starts.
struct FitPrimitives {
  static constexpr const char* kName = "primitives.fit";
  Coefficients patches;
  BasisGrid grid;
  float least_share;  ///< A patch of which less is explained gets no geometry.
  Fit* fits;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
