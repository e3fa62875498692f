#pragma once

#include <cstdint>
#include <vector>

#include "kernels/phases/operations.hpp"

namespace julesz {

/// Random patches of an exemplar level, each described by its place along the patches' leading principal axes.
struct TextonDictionary {
  std::vector<Label> places;
  std::vector<std::int8_t> axes;     ///< As `Filtering::taps`.
  float scale = 1;                   ///< From a response to the axes to a code.
  int phase_radius = 0;              ///< As in `AppendPhases`.
  std::vector<std::int8_t> centres;  ///< The textons' codes, padded for `FindNearest`.
  std::vector<float> biases;         ///< Those that make the nearest texton win.
  std::vector<std::int32_t> keys;    ///< The same, padded for `FindNearest`.
};

/// Everything is in host memory. The codes end with the patches' phases, if there are waves.
TextonDictionary learn_textons(const Canvas& exemplar, const PatchSample& sample, int dimensions, const Draws& draws,
                               const PhaseField& phases = {}, int level = 0);

}  // namespace julesz
