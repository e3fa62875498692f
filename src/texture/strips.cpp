#include "texture/strips.hpp"

#include <algorithm>

namespace julesz {
namespace {

// With ample memory only levels above this go in strips, so that the pixels depend on the size alone.
constexpr std::int64_t kLargestWholeLevel = 1 << 26;
constexpr std::int64_t kUsualStripPixels = 1 << 25;
constexpr int kWidestStride = 4;

/// How many full-size rows from a strip's join the stages can spread its error.
int spread_of(const Recipe& recipe, StageRange stages) {
  int rows = 0;
  for (int index = stages.first; index < stages.end; ++index) {
    const Stage& stage = recipe.stages[index];
    // Changing the level reaches as far as two steps.
    rows += kPatchSide * static_cast<int>(stage.steps.size() + 2) << stage.level;
  }
  return rows;
}

/// Enough of the coarsest level to have the exemplar's histograms, and far smaller than the texture.
Size pilot_for(const Recipe& recipe, Size texture, int levels) {
  constexpr int kCoarsestSide = 128;
  const int coarsest = recipe.levels() - 1;
  const auto side = [&](int length) {
    const int smaller_than_base = std::max(length >> (levels + 1), 4 * kPatchSide << coarsest);
    return std::min({length, kCoarsestSide << coarsest, smaller_than_base});
  };
  return {side(texture.width), side(texture.height)};
}

}  // namespace

StripPlan::StripPlan(const Recipe& recipe, Size texture)
    : size(texture),
      whole{0, static_cast<int>(recipe.stages.size())},
      stripped{whole.end, whole.end},
      height(texture.height) {}

StripPlan::StripPlan(const Recipe& recipe, Size texture, int levels, int rows) : StripPlan(recipe, texture) {
  // Cutting rows out in these units leaves every level's grids as they were.
  const int unit = kWidestStride << levels;
  const StageRange fine{whole.end - levels, whole.end};
  const int margin = round_up(spread_of(recipe, fine) + 2 * unit, unit);
  const int cut = (size.height - std::max(rows, 4 * margin)) / unit * unit;
  if (levels == 0 || cut < size.height / 4) return;
  whole.end = fine.first;
  stripped = fine;
  pilot = pilot_for(recipe, size, levels);
  height = size.height - cut;

  // The first strip holds the texture's own join, and has its own in the middle.
  const int usable = height / unit * unit;
  const int middle = height / 2 / unit * unit;
  strips.push_back({{middle, cut}, {{0, middle - margin}, {middle + margin, height}}});
  const int end = middle + margin + cut;
  for (int done = middle - margin; done < end; done = strips.back().jump.whole_row(strips.back().kept[0].end)) {
    const int top = std::min(done - margin, cut);
    strips.push_back({{0, top}, {{done - top, std::min(usable - margin, end - top)}}});
  }
}

std::int64_t StripPlan::bytes(const TextureModel& model) const {
  const std::int64_t base = Synthesiser::bytes(model, size, whole);
  if (strips.empty()) return base;
  return base + Synthesiser::bytes(model, pilot, {0, stripped.end}) + Synthesiser::bytes(model, strip_size(), stripped);
}

double StripPlan::work(const Recipe& recipe) const {
  const double base = Synthesiser::work(recipe, size, whole);
  if (strips.empty()) return base;
  return base + Synthesiser::work(recipe, pilot, {0, stripped.end}) +
         static_cast<double>(strips.size()) * Synthesiser::work(recipe, strip_size(), stripped);
}

std::vector<StripPlan> strip_plans(const Recipe& recipe, Size texture) {
  std::vector<StripPlan> plans;
  for (int levels = 0; levels < recipe.levels(); ++levels) {
    if (texture_size_at(texture, levels).area() > kLargestWholeLevel && levels + 1 < recipe.levels()) continue;
    const auto usual = static_cast<int>(std::min<std::int64_t>(kUsualStripPixels / texture.width, texture.height / 4));
    const int roomy = 8 * spread_of(recipe, {static_cast<int>(recipe.stages.size()) - levels,
                                             static_cast<int>(recipe.stages.size())});
    for (const int rows : {std::max(usual, roomy), usual / 4, 0}) plans.emplace_back(recipe, texture, levels, rows);
  }
  return plans;
}

}  // namespace julesz
