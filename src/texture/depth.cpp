#include "texture/depth.hpp"

#include <cmath>

#include "julesz/errors.hpp"
#include "texture/recipe.hpp"
#include "texture/samples.hpp"

namespace julesz {

namespace {

/// The mean octave of the first tile's contrast, where 0 is that between neighbouring pixels.
double mean_octave(const Box& tile, const Pyramid& pyramid) {
  constexpr std::int64_t kSamples = 1 << 12;
  double total = 0;
  double weighted = 0;
  for (int level = 0; level + 1 < std::ssize(pyramid); ++level) {
    const Layer& fine = pyramid[level];
    const Layer& coarse = pyramid[level + 1];
    const Size size = tile.on_level(level + 1).size;
    double squares = 0;
    int count = 0;
    for (std::int64_t pixel = 0, stride = sampling_step(size, kSamples); pixel < size.area(); pixel += stride) {
      const std::int64_t x = pixel % size.width;
      const std::int64_t y = pixel / size.width;
      const std::int64_t child = (2 * y + (count & 1)) * fine.canvas.width + 2 * x + (count >> 1 & 1);
      const std::int64_t parent = y * coarse.canvas.width + x;
      if (fine.present.size() > 0 && fine.present(child) + coarse.present(parent) < 2) continue;
      const double step =
          fine.canvas.values[child * fine.canvas.lanes()] - coarse.canvas.values[parent * coarse.canvas.lanes()];
      squares += step * step;
      ++count;
    }
    total += squares / std::max(count, 1);
    weighted += level * squares / std::max(count, 1);
  }
  return total > 0 ? weighted / total : 0;
}

}  // namespace

int level_of_features(const Atlas& atlas, const Pyramid& pyramid) {
  // Features of the mean octave are then two or three pixels across.
  constexpr double kLevelsAbove = 1.9;
  // The first stage is the dearest for each pixel, so it needs a small canvas.
  constexpr int kLeastLevel = 3;
  const double octave = mean_octave(atlas.tiles()[0].box, pyramid);
  const auto level = std::max(static_cast<int>(std::lround(octave + kLevelsAbove)), kLeastLevel);
  // The deepest level is kept for a sketch, unless it is the only coarse one.
  return std::min(level, std::max(atlas.deepest() - 1, 1));
}

bool is_stationary(const Pyramid& pyramid) {
  constexpr float kMostCoarseShare = 0.68F;
  return pyramid.back().deviations()[0] < kMostCoarseShare * pyramid.front().deviations()[0];
}

int level_of_hole(const Mask& known) {
  int level = 0;
  for (Mask coarse = halved(known); coarse.size() > 0 && coarse.minCoeff() == 0; coarse = halved(coarse)) ++level;
  // The last level that shows the hole has it a pixel or two across.
  return std::max(level - 2, 0);
}

std::vector<AllowedCorners> allow_levels(const Workers& workers, const Atlas& atlas, const Mask& usable, int coarsest,
                                         Size canvas) {
  constexpr std::int64_t kFewestPatches = 64;
  std::vector<AllowedCorners> levels;
  Mask coarse;
  for (int level = 0; level <= std::min(coarsest, atlas.deepest()); ++level) {
    const Size size = texture_size_at(canvas, level);
    if (level > 0 && std::min(size.width, size.height) < kPatchSide) break;
    if (level > 0) coarse = halved(level == 1 ? usable : coarse);
    const Mask whole =
        usable.size() == 0 ? Mask() : find_whole_patches(workers, atlas, level == 0 ? usable : coarse, level);
    const std::int64_t patches =
        usable.size() == 0
            ? PatchGrid::inside({nullptr, atlas.size().width >> level, atlas.size().height >> level}).patches()
            : (whole != 0).count();
    if (level > 0 && patches < kFewestPatches) break;
    if (patches == 0) throw InvalidArgument("there is nothing to sample: no square of 8x8 pixels is wholly usable");
    levels.push_back(usable.size() == 0 ? AllowedCorners() : AllowedCorners(workers, atlas, whole, level));
  }
  return levels;
}

}  // namespace julesz
