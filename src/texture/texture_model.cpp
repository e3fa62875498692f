#include "texture/texture_model.hpp"

#include <functional>

#include "texture/colour_space.hpp"

namespace julesz {

TextureModel::TextureModel(const Workers& workers, const ImageView& exemplar, const ColourSpace& colours, Recipe steps,
                           std::uint64_t random_seed)
    : recipe(std::move(steps)),
      seed(random_seed),
      pyramid(workers, exemplar, colours, recipe.levels()),
      filter_style{colours.channels(), recipe.filter_side, measure_deviations(pyramid.level(0))},
      stages(recipe.stages.size()) {
  std::vector<std::function<void()>> tasks;
  for (int index = 0; index < std::ssize(stages); ++index) {
    const Stage& stage = recipe.stages[index];
    StageModel& model = stages[index];
    if (stage.count(Step::kTextons) > 0) {
      tasks.emplace_back([&, index] {
        model.textons =
            learn_textons(pyramid.level(stage.level), recipe.textons, recipe.texton_dimensions, {seed, index});
      });
    }
    const int banks = recipe.candidate_filters == 0 ? stage.count(Step::kMarginals) : 0;
    model.banks = FilterBanks(banks, recipe.filters, lanes_for(colours.channels()));
    for (int bank = 0; bank < banks; ++bank) {
      tasks.emplace_back([&, index, bank] {
        draw_filters(filter_style, StepDraws{seed, index, bank}.draws(Purpose::kTextureFilters),
                     model.banks.taps_of(bank));
        model.banks.finish(bank, stage.marginal_stride);
      });
    }
  }
  workers.for_each_range(std::ssize(tasks), 1, [&](std::int64_t task, std::int64_t /*end*/) { tasks[task](); });
}

}  // namespace julesz
