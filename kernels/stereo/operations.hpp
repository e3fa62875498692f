// The steps of stereo matching on either side of the solver.
#pragma once

#include <cstdint>

#include "kernels/common/portable.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// What is compared of a picture, in planes with a margin that repeats the edge.
struct StereoView {
  static constexpr int kMargin = 4;
  int width;
  int height;
  float* luma;  ///< Red, twice green, and blue, each out of 255.
  /// Blurred along rows, since a camera's odd and even columns often differ, and the census would match that.
  float* smooth;
  std::uint32_t* colours;  ///< A byte each.
  std::uint32_t* census;   ///< Which of the 5 x 5 pixels around are brighter. It has nothing in the margin.

  [[nodiscard]] JULESZ_RULE int pitch() const { return width + 2 * kMargin; }
  [[nodiscard]] JULESZ_RULE std::int64_t size() const { return std::int64_t{pitch()} * (height + 2 * kMargin); }
  [[nodiscard]] JULESZ_RULE std::int64_t index(int x, int y) const {
    return std::int64_t{y + kMargin} * pitch() + x + kMargin;
  }
};

JULESZ_RULE float grey_of(float red, float green, float blue) { return 0.299F * red + 0.587F * green + 0.114F * blue; }

struct LoadView {
  static constexpr const char* kName = "stereo.load";
  const std::uint8_t* bytes;
  int channels;
  bool wide;  ///< 16 bits.
  bool as_grey;
  float gains[3];
  StereoView view;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

struct TakeCensus {
  static constexpr const char* kName = "stereo.census";
  StereoView view;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Label l matches the pixel at x with the other view's at x + `direction` * (l + `min_disparity`).
struct StereoPair {
  StereoView own;
  StereoView other;
  int direction;
  int min_disparity;
  int labels;

  [[nodiscard]] JULESZ_RULE int match_of(int x, int label) const { return x + direction * (label + min_disparity); }
};

/// Fills the unary costs and weights of a grid model.
struct BuildCostVolume {
  static constexpr const char* kName = "stereo.costs";
  StereoPair pair;
  std::int32_t* unary;
  std::int32_t* weights[2];

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Where the views' labels disagree, takes the lower of the nearest agreed labels in the row, which is the background.
struct FillOcclusions {
  static constexpr const char* kName = "stereo.fill";
  StereoPair pair;
  const std::int32_t* other_labels;
  std::int32_t* labels;
  std::uint8_t* occluded;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Each pixel's own guess at its exact disparity, from the slope of the picture. `votes` is laid out as a view's
/// planes.
struct VoteOnFractions {
  static constexpr const char* kName = "stereo.vote";
  StereoPair pair;
  const std::int32_t* labels;
  const std::uint8_t* occluded;
  std::uint32_t* votes;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Moves each disparity by up to half a pixel, to the mean vote of the pixels around it on the same surface.
struct RefineDisparities {
  static constexpr const char* kName = "stereo.refine";
  StereoPair pair;
  const std::uint32_t* votes;
  float* disparities;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
