#include "texture/texture_model.hpp"

#include <fmt/format.h>

#include <functional>

#include "texture/bands.hpp"

namespace julesz {

void TextureModel::learn(const Workers& workers, const Atlas& atlas, const Cue& cue) {
  pyramid.erase(pyramid.begin() + recipe.levels(), pyramid.end());
  const auto has_cue = [&](int level) { return !cue.empty() && cue[level].size() > 0; };
  for (int level = 0; level < recipe.levels(); ++level) {
    if (has_cue(level)) add_cue(pyramid[level], cue[level]);
  }
  for (auto stage = recipe.stages.rbegin(); stage->count(Step::kBand) > 0; ++stage) {
    bands.push_back(band_of(workers, atlas, pyramid, stage->level));
  }
  stages.resize(recipe.stages.size());
  std::vector<std::function<void()>> tasks;
  for (int index = 0; index < std::ssize(stages); ++index) {
    const Stage& stage = recipe.stages[index];
    const Canvas& exemplar = pyramid[stage.level].canvas;
    StageModel& model = stages[index];
    if (stage.texton_steps() > 0) {
      tasks.emplace_back([&, random = StepDraws{seed, index}] {
        const AllowedCorners& corners = allowed[stage.level];
        model.textons = learn_textons(
            exemplar,
            corners.sample(exemplar, corners.spread.data(), recipe.textons, random.draws(Purpose::kTextonSample)),
            recipe.texton_dimensions, random.draws(Purpose::kTextonAxes),
            layout.phases().field(layout.phases().drifts.data()), stage.level);
      });
    }
    model.filter_style = filter_style(stage.level, has_cue(stage.level));
    const int banks = recipe.candidate_filters == 0 ? stage.count(Step::kMarginals) : 0;
    model.banks = FilterBanks(banks, recipe.filters, exemplar.lanes());
    for (int bank = 0; bank < banks; ++bank) {
      tasks.emplace_back([&, index, bank] {
        draw_filters(model.filter_style, StepDraws{seed, index, bank}.draws(Purpose::kTextureFilters),
                     model.banks.taps_of(bank));
        model.banks.finish(bank, stage.marginal_stride);
      });
    }
  }
  workers.for_each_range(std::ssize(tasks), 1, [&](std::int64_t task, std::int64_t /*end*/) { tasks[task](); });
}

FilterStyle TextureModel::filter_style(int level, bool has_cue) const {
  const int channels = pyramid[level].canvas.channels;
  FilterStyle style{channels, recipe.filter_side, pyramid[0].deviations()};
  // Filters leave a guide alone.
  std::fill(style.deviations.begin() + colours, style.deviations.end(), 0);
  if (has_cue) style.deviations[channels - 1] = pyramid[level].deviations()[channels - 1];
  return style;
}

std::int64_t TextureModel::bytes() const {
  auto total = static_cast<std::int64_t>(std::span(layout.phases().drifts).size_bytes());
  for (const Layer& layer : pyramid) total += std::ssize(layer.values) * std::int64_t{sizeof(std::int16_t)};
  for (const Layer& layer : bands) total += std::ssize(layer.values) * std::int64_t{sizeof(std::int16_t)};
  for (const AllowedCorners& corners : allowed) total += std::ssize(corners.nearest) * std::int64_t{sizeof(Label)};
  return total;
}

void require_room_for_analysis(std::span<const Exemplar> exemplars, std::int64_t turns) {
  // The pyramid, its bands and its cue; and with several tiles or a mask, the allowed corners and a copy of each map.
  std::int64_t bytes = 0;
  for (const Exemplar& exemplar : exemplars) {
    const bool is_plain = exemplars.size() == 1 && turns == 1 && exemplar.mask.pixels == nullptr;
    const bool is_grey = exemplar.maps.size() == 1 && exemplar.maps[0].format.channels == 1;
    bytes += exemplar.maps[0].size.area() * turns * ((is_grey ? 7 : 24) + (is_plain ? 0 : 10));
    for (const ImageView& map : exemplar.maps) bytes += is_plain ? 0 : map.bytes() * turns;
  }
  // Asking the system would cost a small job more than its work.
  constexpr std::int64_t kSurelyFree = 32 << 20;
  if (const std::int64_t available = bytes > kSurelyFree ? available_host_memory() : bytes; bytes > available) {
    throw OutOfMemory(fmt::format("not enough memory: the exemplars need {} on the host, and {} is available",
                                  describe_bytes(bytes), describe_bytes(available)));
  }
}

}  // namespace julesz
