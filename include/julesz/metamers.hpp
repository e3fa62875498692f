// How near a texture is to being a metamer of its exemplar: whether their filter responses have the same histograms.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "julesz/synthesis.hpp"

namespace julesz {

struct GapOptions {
  int levels = 4;          ///< The most levels to measure. `SynthesisSummary::levels` covers all that were made.
  std::uint64_t seed = 0;  ///< Chooses the filters and the patches. Whatever it is, they are not those of synthesis.
  /// These three say what the texture was meant to match, and are as in `SynthesisOptions`.
  Symmetry symmetry = Symmetry::kNone;
  bool even_lighting = false;
  MapKind kind = MapKind::kAuto;
};

/// A filter's gap is the mean distance between responses of equal rank, in the exemplar's deviations.
struct LevelGap {
  int level = 0;     ///< How many times the full size is halved.
  double mean = 0;   ///< Over the filters.
  double worst = 0;  ///< Of any one filter.
  double floor = 0;  ///< The mean that sampling alone gives: between two samples of the exemplar's own patches.

  bool operator==(const LevelGap&) const = default;
};

/// Compares any picture with the first map of `exemplars`, within their masks. They agree in channels; bits may differ.
/// It gives the levels on which both still hold patches, finest first, so a texture under 8 pixels a side has none.
/// Only the texture's middle 4096 pixels a side count, and only colours along axes on which the exemplars vary.
/// The texture may be in the GPU's memory. Results are equal on every device. Throws as `synthesize` does.
std::vector<LevelGap> measure_gaps(Context& context, std::span<const Exemplar> exemplars, const ImageView& texture,
                                   const GapOptions& options = {});

/// The same, for one picture.
std::vector<LevelGap> measure_gaps(Context& context, const ImageView& exemplar, const ImageView& texture,
                                   const GapOptions& options = {});

}  // namespace julesz
