#pragma once

#include <cstdint>
#include <vector>

#include "kernels/patchwork/operations.hpp"
#include "texture/sampling.hpp"

namespace julesz {

/// Random patches of an exemplar level, each described by its place along the patches' leading principal axes.
struct TextonDictionary {
  std::vector<Label> places;
  std::vector<std::int8_t> axes;     ///< As `Filtering::taps`.
  float scale = 1;                   ///< From a response to the axes to a code.
  std::vector<std::int8_t> centres;  ///< The textons' codes, padded for `FindNearest`.
  std::vector<float> biases;         ///< Those that make the nearest texton win.
  std::vector<std::int32_t> keys;    ///< The same, padded for `FindNearest`.
};

/// `exemplar` is in host memory. `textons` is a power of two; a small exemplar gives all of its patches instead.
TextonDictionary learn_textons(const Canvas& exemplar, int textons, int dimensions, const StepDraws& random);

}  // namespace julesz
