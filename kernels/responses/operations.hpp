// Filters a sample of patches and reduces the responses at once: they never reach memory.
#pragma once

#include <cstdint>

#include "kernels/canvas/patch_grid.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// Banks come in groups of this many filters.
inline constexpr int kFilterGroup = 32;

/// A sample of patches and the filters to apply. A response is the exact sum of taps times values.
struct Filtering {
  Canvas canvas;
  PatchSample sample;
  const std::int8_t* taps;  ///< [filter][row][column][lane], each within 127 of zero.
  int filters;
};

/// How far a filter's responses reach on each side of zero.
struct ResponseRange {
  std::int32_t below = 0;
  std::int32_t above = 0;

  bool operator==(const ResponseRange&) const = default;
};

/// Widens each filter's range to hold its responses.
struct FindResponseRanges {
  static constexpr const char* kName = "responses.find_ranges";
  Filtering filtering;
  ResponseRange* ranges;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

inline constexpr int kMaxResponseBins = 256;

/// Adds to each filter's histogram. Its equal bins span the range and a tenth more each side; the end bins take the
/// rest.
struct CountResponses {
  static constexpr const char* kName = "responses.count";
  Filtering filtering;
  const ResponseRange* ranges;
  int bins;              ///< A power of two.
  std::int32_t* counts;  ///< [filter][bin]

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Describes each patch by its responses to 16 or 32 filters, scaled and rounded to bytes.
struct ProjectPatches {
  static constexpr const char* kName = "responses.project";
  Filtering filtering;
  float scale;
  std::int8_t* codes;  ///< [patch][filter]

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
