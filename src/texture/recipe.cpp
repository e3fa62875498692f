#include "texture/recipe.hpp"

#include <algorithm>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

constexpr int kUsualLevels = 4;
// On the coarsest level a patch must see a good part of the exemplar, and the exemplar must still hold many patches.
constexpr int kLeastCoarseExemplar = 24;
constexpr int kMostCoarseExemplar = 95;
constexpr int kLeastCoarseTexture = 8;

std::string repeated(const std::string& steps, int times) {
  std::string result;
  while (times-- > 0) result += steps;
  return result;
}

/// With a stage for each of the usual levels.
Recipe usual_recipe(SynthesisPreset preset) {
  switch (preset) {
    case SynthesisPreset::kFast:
      return {.stages = {{repeated("MMT", 8), 2, 2}, {"IMIMI", 4, 2}, {"II", 4, 4}, {"IM", 4, 4}},
              .filters = 32,
              .textons = 1024,
              .texton_dimensions = 16};
    case SynthesisPreset::kBest:
      return {.stages = {{repeated("MMT", 16), 2, 2}, {"TMTMTMTMIMI", 2, 2}, {"IMIMI", 4, 2}, {"IIMMMM", 4, 4}},
              .filters = 64,
              .textons = 4096,
              .texton_dimensions = 32};
    case SynthesisPreset::kNovel:
      return {.stages = {{repeated("MMT", 6) + "MMMM", 2, 2},
                         {repeated("MMT", 6) + "MMMM", 2, 2},
                         {repeated("MMT", 3) + "MMMM", 4, 2},
                         {"MMTMMMMMM", 4, 4}},
              .filters = 64,
              .textons = 1024,
              .texton_dimensions = 32};
    case SynthesisPreset::kMarginal:
      return {
          .stages = {{repeated("M", 64), 2}, {repeated("M", 48), 2}, {repeated("M", 24), 4}, {repeated("M", 12), 4}},
          .filters = 64,
          .candidate_filters = 256,
          .filter_side = 6,
          .momentum = 0.5F};
  }
  throw InvalidArgument("unknown synthesis preset");
}

int shorter_side(Size size) { return std::min(size.width, size.height); }

int choose_levels(Size exemplar, Size texture) {
  int coarsest = kUsualLevels - 1;
  while (shorter_side(exemplar_size_at(exemplar, coarsest)) > kMostCoarseExemplar) ++coarsest;
  while (coarsest > 0 && (shorter_side(exemplar_size_at(exemplar, coarsest)) < kLeastCoarseExemplar ||
                          shorter_side(texture_size_at(texture, coarsest)) < kLeastCoarseTexture)) {
    --coarsest;
  }
  return coarsest + 1;
}

}  // namespace

int Stage::count(Step step) const { return static_cast<int>(std::ranges::count(steps, static_cast<char>(step))); }

float Stage::gain(int index) const {
  const std::size_t closing_run = steps.size() - (steps.find_last_not_of(static_cast<char>(Step::kMarginals)) + 1);
  return std::min(1.0F, static_cast<float>(steps.size() - index) / (static_cast<float>(closing_run) / 4 + 0.5F));
}

Recipe make_recipe(SynthesisPreset preset, Size exemplar, Size texture) {
  Recipe recipe = usual_recipe(preset);
  const int levels = choose_levels(exemplar, texture);
  // The first stage lays the texture out and the last adds its finest detail; those between come and go.
  std::vector<Stage>& stages = recipe.stages;
  while (std::ssize(stages) < levels) stages.insert(stages.end() - 1, Stage(stages.end()[-2]));
  while (std::ssize(stages) > std::max(levels, 2)) stages.erase(stages.end() - 2);
  for (int index = 0; Stage& stage : stages) stage.level = std::max(0, levels - ++index);
  return recipe;
}

Size texture_size_at(Size full, int level) {
  return {((full.width - 1) >> level) + 1, ((full.height - 1) >> level) + 1};
}

Size exemplar_size_at(Size full, int level) { return {full.width >> level, full.height >> level}; }

}  // namespace julesz
