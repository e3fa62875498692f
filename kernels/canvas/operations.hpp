// Starting a canvas, enlarging it, and turning it into pixels.
#pragma once

#include "julesz/image.hpp"
#include "kernels/canvas/canvas.hpp"
#include "kernels/random/draws.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// Fills a canvas with white noise.
struct FillNoise {
  static constexpr const char* kName = "canvas.fill_noise";
  Canvas canvas;
  float deviations[kMaxChannels];  ///< Zero for the padding.
  Draws draws;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Doubles a torus by bicubic interpolation. A side of `fine` is twice that of `coarse`, or one pixel less.
struct Upsample {
  static constexpr const char* kName = "canvas.upsample";
  Canvas coarse;
  Canvas fine;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Sets some lanes of a canvas, at the pixels where they are given.
struct ImposeValues {
  static constexpr const char* kName = "canvas.impose";
  Canvas canvas;
  Canvas given;                  ///< With the same lanes, and no smaller.
  const std::uint8_t* is_given;  ///< For each pixel of `given`. Null if all are.
  int first_lane;
  int end_lane;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Channel c of a pixel is offset[c] plus the sum of matrix[c][lane] times the lanes.
struct ColourMap {
  float matrix[kMaxChannels][kMaxChannels];
  float offset[kMaxChannels];
};

/// Writes a canvas as rounded and clamped pixels.
struct WritePixels {
  static constexpr const char* kName = "canvas.write_pixels";
  Canvas canvas;
  ColourMap colours;
  PixelFormat format;
  void* pixels;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
