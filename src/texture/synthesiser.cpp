#include "texture/synthesiser.hpp"

#include <algorithm>

#include "kernels/canvas/operations.hpp"
#include "texture/filter_pursuit.hpp"

namespace julesz {
namespace {

int count_patches(Size size, int level, int stride) {
  const Size scaled = texture_size_at(size, level);
  return ceil_div(scaled.width, stride) * ceil_div(scaled.height, stride);
}

int count_labels(const Stage& stage, Size size) {
  return stage.label_stride == 0 ? 0 : count_patches(size, stage.level, stage.label_stride);
}

int most_labels(const Recipe& recipe, Size size) {
  int most = 0;
  for (const Stage& stage : recipe.stages) most = std::max(most, count_labels(stage, size));
  return most;
}

/// Roughly in proportion to a step's time, for reporting progress.
double work_of(const Stage& stage, Step step, Size size) {
  constexpr double kInheritShare = 0.25;
  if (step == Step::kInherit) return kInheritShare * count_labels(stage, size);
  if (step == Step::kTextons) return count_labels(stage, size) + 4.0 * kCanvasSample;
  return count_patches(size, stage.level, stage.marginal_stride) + 1.0 * kCanvasSample;
}

}  // namespace

Synthesiser::Synthesiser(Scheduler& scheduler, const TextureModel& model, Size size)
    : scheduler_(scheduler), model_(model), size_(size), pyramid_(scheduler.share(model.pyramid.values())) {
  for (auto& buffer : canvas_buffers_) buffer = scheduler.allocate<std::int16_t>(size.area() * exemplar(0).lanes());
  for (auto& buffer : label_buffers_) buffer = scheduler.allocate<Label>(most_labels(model.recipe, size));
  for (const Stage& stage : model.recipe.stages) {
    for (const char step : stage.steps) total_work_ += work_of(stage, static_cast<Step>(step), size);
  }
}

std::int64_t Synthesiser::bytes(const Recipe& recipe, Size size, int channels) {
  const int lanes = lanes_for(channels);
  std::int64_t total = 2 * size.area() * lanes * std::int64_t{sizeof(std::int16_t)} +
                       2 * std::int64_t{sizeof(Label)} * most_labels(recipe, size);
  // The pool keeps each stage's blocks after it ends.
  for (const Stage& stage : recipe.stages) {
    const int filters = stage.count(Step::kMarginals) * recipe.filters + 2 * recipe.candidate_filters;
    total += filters * MarginalMatcher::bytes_per_filter(lanes);
    if (stage.count(Step::kTextons) > 0) {
      total += TextonMatcher::bytes(count_labels(stage, size), recipe.textons, recipe.texton_dimensions);
    }
  }
  return total;
}

Canvas Synthesiser::run() {
  start_from_noise(model_.recipe.stages.front().level);
  for (int index = 0; index < std::ssize(model_.stages); ++index) run_stage(index);
  return canvas_;
}

void Synthesiser::run_stage(int index) {
  const Stage& stage = model_.recipe.stages[index];
  const TextureModel::StageModel& model = model_.stages[index];
  const Canvas target = exemplar(stage.level);
  StepDraws random{model_.seed, index};
  if (!model.banks.taps.empty()) marginals_.emplace(scheduler_, model.banks, target, random.exemplar_sample(target));
  if (!model.textons.places.empty()) textons_.emplace(scheduler_, model.textons, count_labels(stage, size_));

  for (; random.step < std::ssize(stage.steps); ++random.step) {
    const auto step = static_cast<Step>(stage.steps[random.step]);
    // Inheriting changes the level by itself.
    if (level_ != stage.level && step != Step::kInherit) upsample();
    switch (step) {
      case Step::kMarginals:
        match_marginals(stage, random);
        break;
      case Step::kTextons:
        match_textons(stage, random);
        break;
      case Step::kInherit:
        inherit_labels(stage, random);
        break;
    }
    work_done_ += work_of(stage, step, size_);
    scheduler_.checkpoint(work_done_ / total_work_);
  }
}

void Synthesiser::start_from_noise(int level) {
  FillNoise noise{.canvas = spare_canvas(level), .draws = {model_.seed, Purpose::kTextureNoise}};
  std::ranges::copy(measure_deviations(model_.pyramid.level(level)), noise.deviations);
  scheduler_.enqueue(noise);
  canvas_ = noise.canvas;
  level_ = level;
}

void Synthesiser::upsample() {
  const Canvas fine = spare_canvas(--level_);
  scheduler_.enqueue(Upsample{canvas_, fine});
  canvas_ = fine;
}

void Synthesiser::match_marginals(const Stage& stage, const StepDraws& random) {
  const Recipe& recipe = model_.recipe;
  const PatchGrid grid = random.grid(canvas_, stage.marginal_stride);
  if (recipe.candidate_filters > 0) {
    const Canvas target = exemplar(level_);
    std::vector<std::int8_t> candidates(std::int64_t{recipe.candidate_filters} * model_.filter_style.taps());
    draw_filters(model_.filter_style, random.draws(Purpose::kTextureFilters), candidates);
    FilterBanks bank(1, recipe.filters, canvas_.lanes());
    pursue_filters(scheduler_, target, canvas_, grid, random, candidates, bank.taps);
    bank.finish(0, grid.stride());
    marginals_.emplace(scheduler_, bank, target, random.exemplar_sample(target));
  }
  // The spare canvas holds the state before the last step only if that was a marginal step too.
  const bool continues = random.step > 0 && stage.steps[random.step - 1] == stage.steps[random.step];
  const float gain = stage.gain(random.step);
  const MarginalStep step{.source = canvas_,
                          .destination = spare_canvas(level_),
                          .grid = grid,
                          .sample = random.canvas_sample(grid),
                          .gain = gain * unit_gain(recipe.filter_side, grid.stride()),
                          .momentum = continues ? recipe.momentum * gain / stage.gain(random.step - 1) : 0};
  marginals_.value().match(step);
  canvas_ = step.destination;
}

void Synthesiser::match_textons(const Stage& stage, const StepDraws& random) {
  const LabelGrid labels{random.grid(canvas_, stage.label_stride), spare_labels()};
  textons_.value().label(canvas_, random.canvas_sample(labels.grid), labels.labels);
  paste(labels, canvas_, level_);
}

void Synthesiser::inherit_labels(const Stage& stage, const StepDraws& random) {
  // Pasting reads nothing of the canvas, so a new level can take over its buffer.
  Canvas canvas = spare_canvas(stage.level);
  canvas.values = canvas_.values;
  const Canvas target = exemplar(stage.level);
  const LabelGrid labels{random.grid(canvas, stage.label_stride), spare_labels()};
  scheduler_.enqueue(InheritLabels{.parents = labels_,
                                   .children = labels,
                                   .zoom = level_ - stage.level,
                                   .last_label = {target.width - kPatchSide, target.height - kPatchSide},
                                   .canvas = canvas_,
                                   .exemplar = exemplar(level_)});
  paste(labels, canvas, stage.level);
}

void Synthesiser::paste(const LabelGrid& labels, const Canvas& canvas, int level) {
  scheduler_.enqueue(PastePatches{labels, exemplar(level), canvas});
  labels_ = labels;
  canvas_ = canvas;
  level_ = level;
}

Canvas Synthesiser::spare_canvas(int level) const {
  const Size size = texture_size_at(size_, level);
  return {canvas_buffers_[canvas_.values == canvas_buffers_[0].data() ? 1 : 0].data(), size.width, size.height,
          model_.filter_style.channels};
}

Label* Synthesiser::spare_labels() const {
  return label_buffers_[labels_.labels == label_buffers_[0].data() ? 1 : 0].data();
}

}  // namespace julesz
