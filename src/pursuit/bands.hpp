#pragma once

#include <array>
#include <span>
#include <vector>

#include "kernels/codes/operations.hpp"

namespace julesz {

/// The DCT of a patch, with its terms sorted into bands: 3 radii by 4 angles, and for bricks up to 3 rates of change.
struct Bands {
  Bands(int patch_side, int patch_frames);

  [[nodiscard]] int pixels() const { return side * side * frames; }
  [[nodiscard]] int features() const { return static_cast<int>(sizes.size()) * kMagnitudeBins; }

  /// An image's terms, unrounded and with its mean left out, and then its coarse terms.
  [[nodiscard]] std::vector<float> transform(std::span<const float> image) const;

  int side;
  int frames;
  int terms;
  std::array<int, kSpatialBands> ends{};
  std::vector<int> sizes;  ///< How many terms each band codes.
  /// These three are as `TransformPatches` and `CountBins` take them.
  std::vector<float> cosines;
  std::vector<std::int16_t> order;
  std::vector<int> temporal_cosines;
};

}  // namespace julesz
