// Keeps regular rows straight. Each family of rows is a wave, and a patch must come from a place in the exemplar
// with the phase that its place in the texture has.
#pragma once

#include "kernels/patchwork/operations.hpp"

namespace julesz {

inline constexpr int kMaxWaves = 2;

/// How far each wave is ahead of a plane one, in 2^16 parts of a turn.
struct Drift {
  std::uint16_t phases[kMaxWaves];
};

/// Phases at every full-size pixel, in 2^32 parts of a turn.
struct PhaseField {
  int waves = 0;
  std::uint32_t across[kMaxWaves] = {};  ///< The step from one pixel to the next.
  std::uint32_t down[kMaxWaves] = {};
  const Drift* drifts = nullptr;  ///< For each square cell, row by row. Null if the waves are plane.
  int cell_bits = 0;
  int columns = 0;

  [[nodiscard]] JULESZ_RULE std::uint32_t at(int wave, Point pixel) const {
    const std::uint32_t plane = across[wave] * pixel.x + down[wave] * pixel.y;
    if (drifts == nullptr) return plane;
    const std::uint32_t drift = drifts[(pixel.y >> cell_bits) * columns + (pixel.x >> cell_bits)].phases[wave];
    return plane + (drift << 16U);
  }
};

/// The phases that a canvas should have.
struct WantedPhases {
  PhaseField field;
  int level = 0;
  RowJump jump;  ///< From the canvas's rows to those of the whole texture, on its level.
};

/// Writes each patch's wanted phases into the end of its code, as a point on a circle for each wave.
struct AppendPhases {
  static constexpr const char* kName = "phases.append";
  PatchSample sample;
  WantedPhases wanted;
  int radius;  ///< At most 127.
  int dimensions;
  std::int8_t* codes;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Moves each label to the nearest allowed place that has the wanted phases.
struct AlignLabels {
  static constexpr const char* kName = "phases.align";
  LabelGrid patches;
  WantedPhases wanted;
  PhaseField exemplar;
  float periods[kMaxWaves][2];  ///< The shift, in the level's pixels, that advances one wave alone by a turn.
  float slack;                  ///< Shifts shorter than this along an axis are not made.
  Corners corners;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
