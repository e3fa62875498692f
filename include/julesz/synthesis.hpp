#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "julesz/context.hpp"
#include "julesz/image.hpp"

namespace julesz {

enum class SynthesisPreset : std::uint8_t {
  kFast,      ///< Photographic, and the quickest.
  kBest,      ///< Photographic, with more whole objects and fewer copied patches.
  kNovel,     ///< Copies almost nothing from the exemplar.
  kMarginal,  ///< Matches filter histograms and nothing else: a sample of the Julesz ensemble.
};

/// In the order of `SynthesisPreset`.
inline constexpr std::array<std::string_view, 4> kSynthesisPresetNames = {"fast", "best", "novel", "marginal"};

inline constexpr int kMinExemplarSide = 16;
inline constexpr int kMaxExemplarSide = 32768;
inline constexpr int kMaxTextureSide = 65536;

struct SynthesisOptions {
  SynthesisPreset preset = SynthesisPreset::kFast;
  std::uint64_t seed = 0;  ///< Equal seeds give equal pixels on every device and at any thread count.
};

struct SynthesisSummary {
  Seconds elapsed{};         ///< The whole call: analysis of the exemplar, synthesis and transfers.
  Seconds device_elapsed{};  ///< From the device's first operation to its last, without the final download.
  int levels = 0;            ///< Depth of the pyramid, which follows the exemplar's size.
};

/// Fills `texture` with a seamless texture like `exemplar`. The two have the same channels; bits may differ.
/// Throws InvalidArgument, OutOfMemory (naming the bytes) before any pixel is written, Cancelled or DeviceError.
SynthesisSummary synthesize(Context& context, const ImageView& exemplar, const MutableImageView& texture,
                            const SynthesisOptions& options = {});

}  // namespace julesz
