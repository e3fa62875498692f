// The lengths of patches under codes that know how large the DCT's terms are in each band of frequencies.
#pragma once

#include <cstdint>

#include "kernels/primitives/operations.hpp"
#include "kernels/rows/rows.hpp"

namespace julesz {

inline constexpr int kSpatialBands = 12;
inline constexpr int kMaxTemporalBands = 3;
inline constexpr int kMagnitudeBins = 16;
inline constexpr int kMaxCodedFrames = 8;
inline constexpr int kMaxCodes = 257;
/// The temporal DCT's matrix holds its values times 2 to this power.
inline constexpr int kTemporalBits = 12;
inline constexpr int kAmplitudeBits = 8;
/// Lengths are whole numbers of these parts of a bit.
inline constexpr int kPartsPerBit = 512;
/// The length of a patch that a code cannot describe.
inline constexpr int kNoLength = 1 << 30;
/// The rows of the DCT's matrices are padded with zeros to a multiple of this, and so is their number.
inline constexpr int kCosinePitchUnit = 16;
inline constexpr std::int16_t kNoTerm = -1;

/// The rounded DCT of each frame's luma.
struct TransformPatches {
  static constexpr const char* kName = "codes.transform";
  Rows rows;
  int side;
  int channels;
  int frames;
  float scale;           ///< Brings values to within 255 of `luma_origin`. Any that it does not are clamped.
  const float* cosines;  ///< A row for each frequency; then the transpose.
  /// For each of `terms` and then each coarse term, `kNoTerm` or its place among the padded rows of frequencies.
  const std::int16_t* order;
  int terms;
  std::int16_t* coefficients;
  std::int16_t* coarse;  ///< Of the key frame.

  [[nodiscard]] JULESZ_RULE int pitch() const { return round_up(side, kCosinePitchUnit); }

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// For each patch and band, how many terms lie beyond each bin of magnitude.
struct BinCounts {
  std::int16_t* values;
  const Fit* fits;  ///< If not null, a patch with no geometry has no counts.
  int count;
  int features;  ///< Bands times bins.

  [[nodiscard]] JULESZ_RULE bool has(int patch) const { return fits == nullptr || fits[patch].geometry != kNoGeometry; }
  [[nodiscard]] JULESZ_RULE std::int16_t* of(std::int64_t patch) const { return values + patch * features; }
};

/// Takes each patch's primitive away if there are fits, transforms what is left over time, and counts its terms.
/// The patch's mean is left out.
struct CountBins {
  static constexpr const char* kName = "codes.count";
  Coefficients patches;
  BasisGrid grid;
  int amplitude_step;
  int band_ends[kSpatialBands];
  const int* temporal_cosines;
  BinCounts counts;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// A length is a code's base plus its weights times the counts.
struct MeasureLengths {
  static constexpr const char* kName = "codes.measure";
  BinCounts counts;
  int codes;
  const std::int16_t* weights;
  const int* bases;
  int* lengths;  ///< A row of `counts.count` for each code.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// For each code, sums over the patches whose length is below their bar plus `slack`.
struct TallyWins {
  static constexpr const char* kName = "codes.tally";
  /// A code's totals are these two and then the counts.
  static constexpr int kWins = 0;
  static constexpr int kSaved = 1;
  static constexpr int kCounts = 2;
  BinCounts counts;  ///< Of at most 2^17 patches.
  int codes;
  const int* lengths;
  const int* bars;
  int slack;
  std::int64_t* totals;  ///< Zero at the start.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

struct CodeTotals {
  std::int64_t saved;  ///< Over the codes before it; for the first code, its lengths of all patches.
  std::int64_t members;
  std::int64_t length;  ///< Of its members.

  bool operator==(const CodeTotals&) const = default;
};

/// Labels each patch by its shortest code, and adds to the totals. The first code wins a tie.
struct ChooseCodes {
  static constexpr const char* kName = "codes.choose";
  const int* lengths;
  int count;
  int codes;        ///< At most `kMaxCodes`.
  const int* rows;  ///< For each code, its row of `lengths`.
  std::int32_t* labels;
  CodeTotals* totals;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
