// The random choices of a step: where its grid lies, and which patches its histograms count.
#pragma once

#include "kernels/canvas/patch_grid.hpp"

namespace julesz {

/// Histograms count at most this many patches, so their cost stops growing with the images.
inline constexpr int kCanvasSample = 16384;
inline constexpr int kExemplarSample = 8192;
inline constexpr int kPursuitSample = 2048;

struct StepDraws {
  std::uint64_t seed;
  int stage;
  int step = 0;

  [[nodiscard]] Draws draws(Purpose purpose) const {
    return {seed, purpose, static_cast<std::uint64_t>(stage) << 16U | static_cast<std::uint64_t>(step)};
  }

  [[nodiscard]] PatchGrid grid(const Canvas& canvas, int stride) const {
    const RandomBlock random = draws(Purpose::kTextureGrids).at(0);
    return PatchGrid::over(canvas, stride,
                           {uniform_below(random.words[0], kPatchSide), uniform_below(random.words[1], kPatchSide)});
  }

  [[nodiscard]] PatchSample canvas_sample(const PatchGrid& grid, int limit = kCanvasSample) const {
    return PatchSample::at_most(limit, grid, draws(Purpose::kTextureSample));
  }

  /// About as many, but at any pixel. A grid would see one phase of rows whose period is a multiple of its stride.
  [[nodiscard]] PatchSample any_patches(const Canvas& canvas, const PatchGrid& grid) const {
    constexpr std::int64_t kMostPatches = 1 << 30;
    const int limit = smaller(kCanvasSample, static_cast<int>(std::bit_ceil(static_cast<unsigned>(grid.patches()))));
    return PatchSample::at_most(limit, canvas.pixels() > kMostPatches ? grid : PatchGrid::over(canvas, 1),
                                draws(Purpose::kTextureSample));
  }
};

}  // namespace julesz
