#include "texture/recipe.hpp"

#include <algorithm>
#include <cmath>

#include "julesz/errors.hpp"
#include "runtime/require_range.hpp"

namespace julesz {
namespace {

std::string repeated(const std::string& steps, int times) {
  std::string result;
  while (times-- > 0) result += steps;
  return result;
}

/// The stages that a preset has to choose from. Textons are matched on the first levels, and inherited on the rest.
struct Stages {
  Stage first;
  Stage handover;  ///< Matches textons, and then inherits them.
  Stage inheriting_closely;
  Stage inheriting;
  Stage last;
};

Stages stages_of(SynthesisPreset preset) {
  if (preset == SynthesisPreset::kFast) {
    return {{repeated("MMT", 8), 2, 2}, {"TMTMIMI", 4, 2}, {"IMIMI", 4, 2}, {"II", 4, 4}, {"IM", 4, 4}};
  }
  return {{repeated("MMT", 16), 2, 2}, {"TMTMTMTMIMI", 2, 2}, {"IMIMIMI", 2, 2}, {"IMIMI", 4, 2}, {"IIMMMM", 4, 4}};
}

/// The first stage lays the texture out and the last adds its finest detail; those between come and go.
std::vector<Stage> fitted(std::vector<Stage> stages, int levels) {
  while (std::ssize(stages) < levels) stages.insert(stages.end() - 1, Stage(stages.end()[-2]));
  while (std::ssize(stages) > std::max(levels, 2)) stages.erase(stages.end() - 2);
  for (int index = 0; Stage& stage : stages) stage.level = std::max(0, levels - ++index);
  return stages;
}

std::vector<Stage> usual_stages(SynthesisPreset preset, int novelty) {
  if (preset == SynthesisPreset::kMarginal) {
    return {{repeated("M", 64), 2}, {repeated("M", 48), 2}, {repeated("M", 24), 4}, {repeated("M", 12), 4}};
  }
  if (novelty == kFullNovelty) {
    return {{repeated("MMT", 6) + "MMMM", 2, 2},
            {repeated("MMT", 6) + "MMMM", 2, 2},
            {repeated("MMT", 3) + "MMMM", 4, 2},
            {"MMTMMMMMM", 4, 4}};
  }
  const Stages own = stages_of(preset);
  if (novelty == 3) return {own.first, own.handover, own.handover, own.inheriting, own.last};
  return {own.first, novelty == 2 ? own.handover : own.inheriting_closely, own.inheriting, own.last};
}

Recipe sizes_of(SynthesisPreset preset) {
  if (preset == SynthesisPreset::kFast) return {.filters = 32, .textons = 1024, .texton_dimensions = 16};
  if (preset == SynthesisPreset::kBest) return {.filters = 64, .textons = 4096, .texton_dimensions = 32};
  Recipe recipe{.filters = 64, .textons = 1024, .texton_dimensions = 32};
  if (preset == SynthesisPreset::kMarginal) {
    recipe.candidate_filters = 256;
    recipe.filter_side = 6;
    recipe.momentum = 0.5F;
  }
  return recipe;
}

}  // namespace

int Stage::count(Step step) const { return static_cast<int>(std::ranges::count(steps, static_cast<char>(step))); }

float Stage::gain(int index) const {
  const std::size_t end = steps.find_last_not_of(static_cast<char>(Step::kLabel)) + 1;
  const std::size_t closing_run = end - (steps.find_last_not_of(static_cast<char>(Step::kMarginals), end - 1) + 1);
  return std::min(1.0F, static_cast<float>(end - index) / (static_cast<float>(closing_run) / 4 + 0.5F));
}

int Stage::last_labelling() const { return static_cast<int>(steps.find_last_of("TIBLP")); }

int novelty_in_quarters(const SynthesisOptions& options) {
  const auto preset = static_cast<std::size_t>(options.preset);
  if (preset >= kSynthesisPresetNames.size()) throw InvalidArgument("unknown synthesis preset");
  constexpr std::array kOwn = {1, 1, kFullNovelty, kFullNovelty};
  if (!options.novelty) return kOwn[preset];
  require_range("the novelty", *options.novelty, 0, 1);
  if (options.preset == SynthesisPreset::kMarginal)
    throw InvalidArgument("the marginal preset copies nothing, so it takes no novelty");
  return static_cast<int>(std::lround(*options.novelty * kFullNovelty));
}

Recipe make_recipe(const SynthesisOptions& options, const RecipeNeeds& needs) {
  Recipe recipe = sizes_of(options.preset);
  const int novelty = novelty_in_quarters(options);
  const int levels = needs.levels - (needs.has_sketch ? 1 : 0);
  std::vector<Stage> stages = usual_stages(options.preset, novelty);
  // A pattern's patches lose nothing by blending, and filters would only rib their sharp edges.
  if (needs.is_pattern && novelty < kFullNovelty) std::erase(stages.back().steps, static_cast<char>(Step::kMarginals));
  // Further levels only sharpen what these made, so that joins are as soft beside the features as in a small exemplar.
  // Bands cannot shift to suit rows, so they start only where a pixel is a small part of a period.
  constexpr double kPixelsInPeriod = 32;
  int bands = novelty < kFullNovelty ? std::max(levels - static_cast<int>(stages.size()), 0) : 0;
  while (bands > 0 && needs.row_period > 0 && needs.row_period < kPixelsInPeriod * (1 << bands)) --bands;
  stages = fitted(std::move(stages), levels - bands);
  stages.insert(stages.end(), bands, {"B", 0, 4});
  recipe.stages = fitted(std::move(stages), levels);
  if (needs.has_sketch) {
    // The first stage then starts from a layout, and needs half the work.
    const int rounds = recipe.stages[0].count(Step::kTextons) * 3 / 4;
    recipe.stages[0].steps = repeated("MT", rounds);
    recipe.stages.insert(recipe.stages.begin(), {repeated("MMT", rounds), 2, 2, levels});
  }
  recipe.follows_labels = needs.is_guided;
  for (Stage& stage : recipe.stages) {
    if (needs.is_guided && stage.steps.front() == static_cast<char>(Step::kMarginals)) stage.steps.insert(0, "T");
  }
  if (Stage& last = recipe.stages.back(); needs.ends_with_labels && last.last_labelling() < 0) {
    last.steps += static_cast<char>(Step::kLabel);
    last.label_stride = 4;
  }
  return recipe;
}

Recipe make_inpainting_recipe(int levels, bool matches_histograms) {
  Recipe recipe = sizes_of(SynthesisPreset::kBest);
  // In a search the labels start anywhere, so they look around for a while before any are pasted.
  const Stage searching{repeated("SSP", 8) + repeated("SSPSSI", 12), 0, 2};
  const Stage matching{repeated("MMT", 16), 2, 2};
  const Stage refining{"I" + repeated("SSPSSI", 4), 0, 2};
  recipe.stages = fitted({matches_histograms ? matching : searching,
                          matches_histograms ? Stage{"IMISSIMISSI", 2, 2} : refining,
                          {"I" + repeated("SSI", 2), 0, 2},
                          {"ISIS", 0, 4}},
                         levels);
  recipe.row_slack = 1.0 / 12;
  return recipe;
}

Size texture_size_at(Size full, int level) {
  return {((full.width - 1) >> level) + 1, ((full.height - 1) >> level) + 1};
}

}  // namespace julesz
