// Making rows: cutting patches from images, picking, and normalising.
#pragma once

#include "julesz/points.hpp"
#include "kernels/rows/rows.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// Whole lines of an image, and then the same lines of each later frame that its bricks span.
struct Strip {
  std::int64_t first_patch;
  std::int64_t offset;  ///< Of its first value among the pixels.
  std::int64_t frame_values;
  int line_values;
  int columns;  ///< Of patches.
};

/// Writes a row for each of `count` patches: bytes from 8-bit pixels, and floats from 0 to 255 from 16-bit ones.
struct CutPatches {
  static constexpr const char* kName = "rows.cut";
  const void* pixels;
  bool sixteen_bits;
  const Strip* strips;
  int strip_count;
  PatchShape shape;
  int stride;
  const std::int64_t* patches;  ///< Which ones. If null, those from `first` on.
  std::int64_t first;
  int count;
  void* out;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Row i of `out` becomes row `indices[i] - first` of `from`.
struct PickRows {
  static constexpr const char* kName = "rows.pick";
  Rows from;
  const std::int64_t* indices;
  std::int64_t first;
  int count;
  void* out;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Treats each row's mean and contrast as in `Normalisation`, and then subtracts `origin` unless it is null.
struct NormaliseRows {
  static constexpr const char* kName = "rows.normalise";
  Rows from;
  bool remove_mean;
  bool contrast;
  float contrast_floor;
  const float* origin;
  float* out;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Multiplies rows of floats by a square matrix, adding the terms in order.
struct TransformRows {
  static constexpr const char* kName = "rows.transform";
  static constexpr int kColumnGroup = 64;
  Rows from;
  const float* matrix;  ///< A row for each input value, padded to a multiple of `kColumnGroup`.
  float* out;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// The sizes in bytes that suit a device.
struct FeedSizes {
  std::int64_t batch;
  std::int64_t cache;  ///< The most that is worth keeping on it between passes.

  /// A batch should stay in the processor's cache, and a copy of the images saves little.
  static FeedSizes answer(const Workers& workers) { return {std::int64_t{workers.count()} << 22, 256 << 20}; }
  static FeedSizes answer(Stream /*stream*/) { return {1 << 30, INT64_MAX}; }
};

}  // namespace julesz
