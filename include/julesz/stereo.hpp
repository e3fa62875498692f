// Disparities from a rectified pair of pictures.
#pragma once

#include <cstdint>
#include <vector>

#include "julesz/grid_model.hpp"

namespace julesz {

struct StereoOptions {
  /// How many disparities are tried, from `min_disparity` up. The left (x, y) matches the right (x - d, y).
  int labels = 64;
  int min_disparity = 0;
  /// Scales the cost of a change in disparity. At 0 each pixel takes its own best match.
  double smoothness = 1;
  Method method = Method::kTrws;  ///< Any that finds the MAP of a grid on the device.
  /// For each view. More lower the energy, but seldom the error.
  std::int64_t iterations = 4;
  std::uint64_t seed = 0;
};

/// Of the left picture, row by row.
struct Disparities {
  Size size;
  std::vector<float> values;  ///< In pixels, with fractions.
  /// 1 where the two views disagree, so that the value was filled in from the background beside it.
  std::vector<std::uint8_t> occluded;
  SolveSummary summary;  ///< Of the left view's whole disparities.
  Seconds elapsed{};
};

/// The pictures have one size, and may be grey or colour, of 8 or 16 bits. Alpha is ignored.
/// Throws InvalidArgument, OutOfMemory, Cancelled or DeviceError.
Disparities match_stereo(Context& context, const ImageView& left, const ImageView& right,
                         const StereoOptions& options = {});

}  // namespace julesz
