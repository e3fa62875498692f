#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "julesz/context.hpp"
#include "julesz/material.hpp"

namespace julesz {

enum class SynthesisPreset : std::uint8_t {
  kFast,      ///< Photographic, and the quickest.
  kBest,      ///< Photographic, with more whole objects and cleaner joins.
  kNovel,     ///< Copies almost nothing from the exemplar.
  kMarginal,  ///< Matches filter histograms and nothing else: a sample of the Julesz ensemble.
};

/// In the order of `SynthesisPreset`.
inline constexpr std::array<std::string_view, 4> kSynthesisPresetNames = {"fast", "best", "novel", "marginal"};

/// The ways in which an exemplar may also be used.
enum class Symmetry : std::uint8_t {
  kNone,
  kMirror,  ///< Left for right.
  kFlips,   ///< Left for right, top for bottom, or both.
  kTurns,   ///< By any number of quarter turns.
  kAll,     ///< Turned and mirrored.
};

/// In the order of `Symmetry`.
inline constexpr std::array<std::string_view, 5> kSymmetryNames = {"none", "mirror", "flips", "turns", "all"};

inline constexpr int kMaxTextureSide = 65536;
inline constexpr int kMaxExemplars = 256;
inline constexpr PixelFormat kSourceMapFormat = {.channels = 3, .bits = 16};

/// Where a texture goes. A view without pixels is absent.
struct Texture {
  /// Of one size, with the channels of the exemplars' maps; bits may differ. They may be in the GPU's memory.
  std::vector<MutableImageView> maps;
  /// Where each pixel came from, in `kSourceMapFormat` and in host memory. Red and green are its place across and down
  /// the exemplar, out of 65,536. Blue is 8 times the exemplar's number, plus 1 if it was mirrored, 2 if it was upside
  /// down, and 4 if it was then transposed.
  MutableImageView sources;
  /// What to show where, stretched over the texture. If the exemplars have no guides, it steers their brightness.
  ImageView guide;
};

struct SynthesisOptions {
  SynthesisPreset preset = SynthesisPreset::kFast;
  /// Equal seeds give equal pixels on every device and at any thread count, unless memory is so short that it forces
  /// more levels into strips.
  std::uint64_t seed = 0;
  /// From 0, which copies large pieces, to 1, which copies almost nothing, in quarters. Each preset has its own.
  std::optional<double> novelty;
  Symmetry symmetry = Symmetry::kNone;
  bool even_lighting = false;    ///< Whether to take slow changes of brightness out of the first map.
  bool find_rows = true;         ///< Whether to look for regular rows, and keep them straight.
  double guide_strength = 0.5;   ///< How closely to follow a guide, from 0 to 1.
  std::vector<MapOptions> maps;  ///< For the first maps, in order.
  bool trace_gaps = false;       ///< Whether to fill `SynthesisSummary::gaps`.
};

/// How far the histograms of one bank of filters were from the exemplar's, before the step that matched them.
struct StepGap {
  int level = 0;   ///< How many times the full size is halved.
  double gap = 0;  ///< The mean distance between responses of equal rank, in the exemplar's deviations.
};

struct SynthesisSummary {
  Seconds elapsed{};         ///< The whole call: analysis of the exemplar, synthesis and transfers.
  Seconds device_elapsed{};  ///< From the device's first operation to its last, without the final download.
  int levels = 0;            ///< Depth of the pyramid, which follows the size of the exemplar's features.
  int strips = 1;            ///< How many pieces the finest levels were made in.
  std::vector<Rhythm> rows;  ///< Those that were kept straight: none, one family or two.
  std::vector<StepGap> gaps;
};

/// Fills `texture` with a seamless texture like `exemplars`, whose maps agree in number and channels.
/// Throws InvalidArgument, OutOfMemory (naming the bytes) before any pixel is written, Cancelled or DeviceError.
SynthesisSummary synthesize(Context& context, std::span<const Exemplar> exemplars, const Texture& texture,
                            const SynthesisOptions& options = {});

/// The same, for one picture.
SynthesisSummary synthesize(Context& context, const ImageView& exemplar, const MutableImageView& texture,
                            const SynthesisOptions& options = {});

/// Fills `texture` with a further map of the texture whose `Texture::sources` are given. `maps` has that map of each
/// exemplar. Throws as `synthesize` does.
void follow_sources(Context& context, const ImageView& sources, std::span<const ImageView> maps,
                    const MutableImageView& texture, MapKind kind = MapKind::kAuto);

}  // namespace julesz
