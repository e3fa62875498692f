#include "texture/synthesiser.hpp"

#include <algorithm>
#include <utility>

#include "texture/filter_pursuit.hpp"

namespace julesz {
namespace {

int count_patches(Size size, int level, int stride) {
  const Size scaled = texture_size_at(size, level);
  return stride == 0 ? 0 : ceil_div(scaled.width, stride) * ceil_div(scaled.height, stride);
}

struct Room {
  std::int64_t values = 0;
  std::int64_t labels = 0;
};

/// A strip also holds what the stage before its first left.
Room room_for(const TextureModel& model, Size size, StageRange stages) {
  Room room;
  for (int index = std::max(stages.first - 1, 0); index < stages.end; ++index) {
    const Stage& stage = model.recipe.stages[index];
    room.values =
        std::max(room.values, texture_size_at(size, stage.level).area() * model.pyramid[stage.level].canvas.lanes());
    room.labels = std::max<std::int64_t>(room.labels, count_patches(size, stage.level, stage.label_stride));
  }
  return room;
}

double work_of(const Stage& stage, Step step, Size size) {
  constexpr double kInheritShare = 0.25;
  const int labels = count_patches(size, stage.level, stage.label_stride);
  if (step == Step::kMarginals) return count_patches(size, stage.level, stage.marginal_stride) + 1.0 * kCanvasSample;
  if (step == Step::kTextons || step == Step::kLabel) return labels + 4.0 * kCanvasSample;
  return kInheritShare * labels;
}

/// How many steps of a stage, before this one, are among `kinds`.
int count_earlier(const Stage& stage, int step, std::string_view kinds) {
  return static_cast<int>(
      std::ranges::count_if(stage.steps.substr(0, step), [&](char other) { return kinds.contains(other); }));
}

template <class Item>
void copy_rows(Scheduler& scheduler, Item* strip, const Item* whole, std::int64_t width, int rows, RowJump jump) {
  const std::int64_t bytes = width * std::int64_t{sizeof(Item)};
  scheduler.copy(strip, whole, jump.first * bytes);
  scheduler.copy(strip + jump.first * width, whole + jump.whole_row(jump.first) * width, (rows - jump.first) * bytes);
}

}  // namespace

Synthesiser::Synthesiser(SynthesisJob& job, const DeviceDemands& demands, Size size, StageRange stages)
    : job_(job),
      scheduler_(job.scheduler),
      model_(job.model),
      recipe_(model_.host.recipe),
      demands_(demands),
      size_(size),
      stages_(stages) {
  const Room room = room_for(model_.host, size, stages);
  for (auto& buffer : canvas_buffers_) buffer = scheduler_.allocate<std::int16_t>(room.values);
  for (auto& buffer : label_buffers_) buffer = scheduler_.allocate<Label>(room.labels);
}

std::int64_t Synthesiser::bytes(const TextureModel& model, Size size, StageRange stages) {
  const Recipe& recipe = model.recipe;
  const Room room = room_for(model, size, stages);
  std::int64_t total =
      2 * (room.values * std::int64_t{sizeof(std::int16_t)} + room.labels * std::int64_t{sizeof(Label)});
  // The pool keeps each stage's blocks after it ends.
  for (int index = stages.first; index < stages.end; ++index) {
    const Stage& stage = recipe.stages[index];
    const int filters = stage.count(Step::kMarginals) * recipe.filters + 2 * recipe.candidate_filters;
    total += filters * MarginalMatcher::bytes_per_filter(model.pyramid[stage.level].canvas.lanes());
    if (stage.texton_steps() == 0) continue;
    total += TextonMatcher::bytes(count_patches(size, stage.level, stage.label_stride), recipe.textons,
                                  recipe.texton_dimensions, stage.texton_steps());
  }
  return total;
}

double Synthesiser::work(const Recipe& recipe, Size size, StageRange stages) {
  double total = 0;
  for (int index = stages.first; index < stages.end; ++index) {
    for (const char step : recipe.stages[index].steps)
      total += work_of(recipe.stages[index], static_cast<Step>(step), size);
  }
  return total;
}

void Synthesiser::start() {
  const Stage& stage = recipe_.stages.front();
  const Canvas canvas = spare_canvas(stage.level);
  if (demands_.host.starts_as_given) {
    ImposeValues everywhere = demands_.imposing(canvas, stage.level).value();
    everywhere.is_given = nullptr;
    scheduler_.enqueue(everywhere);
    labels_ = {PatchGrid::over(canvas, stage.label_stride), label_buffers_[0].data()};
    scheduler_.zero(label_buffers_[0], labels_.grid.patches());
  } else {
    FillNoise noise{.canvas = canvas, .draws = {model_.host.seed, Purpose::kTextureNoise}};
    std::ranges::copy(model_.host.pyramid[stage.level].deviations(), noise.deviations);
    scheduler_.enqueue(noise);
  }
  adopt(canvas, stage.level);
}

void Synthesiser::start_from(const Synthesiser& whole, RowJump jump) {
  jump_ = jump;
  level_ = whole.level_;
  canvas_ = spare_canvas(level_);
  const RowJump rows = jump.on_level(level_);
  copy_rows(scheduler_, canvas_.values, whole.canvas_.values, canvas_.width * canvas_.lanes(), canvas_.height, rows);
  if (whole.labels_.labels == nullptr) return;
  const PatchGrid& grid = whole.labels_.grid;
  labels_ = spare_labels(PatchGrid::over(canvas_, grid.stride(), {grid.across.offset, grid.down.offset}));
  copy_rows(scheduler_, labels_.labels, whole.labels_.labels, grid.across.cells, labels_.grid.down.cells,
            {rows.first / grid.stride(), rows.rows / grid.stride()});
}

void Synthesiser::run() {
  for (int index = stages_.first; index < stages_.end; ++index) run_stage(index);
}

const std::int16_t* Synthesiser::pasted() {
  const Canvas spare = spare_canvas(0);
  // A single marginal step leaves the canvas that it read.
  if (!recipe_.stages.back().steps.ends_with("IM"))
    scheduler_.enqueue(PastePatches{labels_, model_.exemplar(0), spare});
  return spare.values;
}

void Synthesiser::run_stage(int index) {
  const Stage& stage = recipe_.stages[index];
  for (StepDraws random{model_.host.seed, index}; random.step < std::ssize(stage.steps); ++random.step) {
    const auto step = static_cast<Step>(stage.steps[random.step]);
    // Inheriting changes the level by itself.
    if (level_ != stage.level && step != Step::kInherit && step != Step::kBand) upsample();
    switch (step) {
      case Step::kMarginals:
        match_marginals(random);
        break;
      case Step::kTextons:
      case Step::kLabel:
        match_textons(random);
        break;
      case Step::kInherit:
      case Step::kPropagate:
        adopt(inherited_labels(random), stage.level);
        break;
      case Step::kBand:
        add_band(random);
        break;
      case Step::kSearch:
        search_labels(random);
        break;
    }
    if (step == Step::kTextons || step == Step::kInherit) paste(stage.level);
    job_.work_done += work_of(stage, step, size_);
    scheduler_.checkpoint(std::min(job_.work_done / job_.total_work, 1.0));
  }
  StageTables& tables = job_.tables[index];
  if (std::exchange(tables.is_complete, true) || job_.gaps == nullptr) return;
  for (const MarginalMatcher& matcher : tables.marginals) {
    for (const double gap : matcher.gaps()) job_.gaps->push_back({stage.level, gap});
  }
}

void Synthesiser::upsample() {
  const Canvas fine = spare_canvas(level_ - 1);
  scheduler_.enqueue(Upsample{canvas_, fine});
  adopt(fine, level_ - 1);
}

void Synthesiser::match_marginals(const StepDraws& random) {
  const Stage& stage = stage_of(random);
  const TextureModel::StageModel& learned = model_.host.stages[random.stage];
  StageTables& tables = job_.tables[random.stage];
  const PatchGrid grid = random.grid(canvas_, stage.marginal_stride);
  const bool pursues = recipe_.candidate_filters > 0;
  const int earlier = count_earlier(stage, random.step, "M");
  const int bank = pursues ? 0 : earlier;

  if (!tables.is_complete && bank == 0) {
    const Canvas exemplar = model_.exemplar(level_);
    const PatchSample targets = recipe_.follows_labels
                                    ? PatchSample::at_most(kExemplarSample, labels_.labels, labels_.grid.patches(),
                                                           random.draws(Purpose::kExemplarSample))
                                    : model_.sample(level_, kExemplarSample, random);
    FilterBanks pursued(pursues ? 1 : 0, recipe_.filters, canvas_.lanes());
    if (pursues) {
      std::vector<std::int8_t> candidates(std::int64_t{recipe_.candidate_filters} * learned.filter_style.taps());
      draw_filters(learned.filter_style, random.draws(Purpose::kTextureFilters), candidates);
      pursue_filters(scheduler_, exemplar, model_.sample(level_, kPursuitSample, random), canvas_,
                     random.canvas_sample(grid, kPursuitSample), candidates, pursued.taps);
      pursued.finish(0, grid.stride());
    }
    tables.marginals.emplace_back(scheduler_, pursues ? pursued : learned.banks, exemplar, targets);
  }
  MarginalMatcher& matcher = tables.marginals[earlier - bank];
  if (!tables.is_complete) {
    const bool has_rows = model_.host.layout.waves() > 0;
    matcher.measure(bank, canvas_, has_rows ? random.any_patches(canvas_, grid) : random.canvas_sample(grid));
  }

  // The spare canvas holds the state before the last step only if that was a marginal step too.
  const bool continues = random.step > 0 && stage.steps[random.step - 1] == stage.steps[random.step];
  const float gain = stage.gain(random.step);
  const MarginalStep step{.source = canvas_,
                          .destination = spare_canvas(level_),
                          .grid = grid,
                          .gain = gain * unit_gain(recipe_.filter_side, grid.stride()),
                          .momentum = continues ? recipe_.momentum * gain / stage.gain(random.step - 1) : 0};
  matcher.match(bank, step);
  adopt(step.destination, level_);
}

void Synthesiser::match_textons(const StepDraws& random) {
  const Stage& stage = stage_of(random);
  StageTables& tables = job_.tables[random.stage];
  if (!tables.textons)
    tables.textons.emplace(scheduler_, model_.host.stages[random.stage].textons, stage.texton_steps());
  const TextonMatcher::Patches patches{canvas_, wanted_phases(level_), next_labels(random)};
  const int earlier = count_earlier(stage, random.step, "TL");
  if (tables.is_complete) {
    tables.textons->label(earlier, patches);
  } else {
    tables.textons->balance_and_label(earlier, patches, random.canvas_sample(patches.labels.grid));
  }
  adopt(patches.labels, level_);
}

LabelGrid Synthesiser::inherited_labels(const StepDraws& random) {
  const int level = stage_of(random).level;
  const LabelGrid children = next_labels(random);
  scheduler_.enqueue(
      InheritLabels{labels_, children, level_ - level, model_.corners(level), canvas_, model_.exemplar(level_)});
  return children;
}

void Synthesiser::add_band(const StepDraws& random) {
  // A label that moved to suit the rows would no longer match the coarser bands under it.
  labels_ = inherited_labels(random);
  upsample();
  scheduler_.enqueue(PastePatches{labels_, model_.band(level_), canvas_, true});
}

void Synthesiser::search_labels(const StepDraws& random) {
  const Canvas exemplar = model_.exemplar(level_);
  const Point home = demands_.host.home;
  // The first stage looks everywhere, and the others only refine what it found.
  constexpr int kNearby = 32;
  const LabelSearch search{random.stage == 0 ? std::max(exemplar.width, exemplar.height) : kNearby,
                           {home.x >> level_, home.y >> level_},
                           random.draws(Purpose::kLabelSearch)};
  const LabelGrid winners = spare_labels(labels_.grid);
  scheduler_.enqueue(InheritLabels{labels_, winners, 0, model_.corners(level_), canvas_, exemplar, search});
  adopt(winners, level_);
}

void Synthesiser::adopt(const LabelGrid& labels, int level) {
  labels_ = labels;
  if (model_.host.layout.waves() == 0) return;
  AlignLabels align = model_.host.layout.alignment(level, recipe_.row_slack);
  align.patches = labels;
  align.wanted = wanted_phases(level);
  align.exemplar = model_.phases();
  align.corners = model_.corners(level);
  scheduler_.enqueue(align);
}

void Synthesiser::paste(int level) {
  // Pasting reads nothing of the canvas, so a new level can take over its buffer.
  Canvas canvas = spare_canvas(level);
  canvas.values = canvas_.values;
  scheduler_.enqueue(PastePatches{labels_, model_.exemplar(level), canvas});
  adopt(canvas, level);
}

void Synthesiser::adopt(const Canvas& canvas, int level) {
  canvas_ = canvas;
  level_ = level;
  if (const auto impose = demands_.imposing(canvas, level)) scheduler_.enqueue(*impose);
}

Canvas Synthesiser::spare_canvas(int level) const {
  const Size size = texture_size_at(size_, level);
  return {canvas_buffers_[canvas_.values == canvas_buffers_[0].data() ? 1 : 0].data(), size.width, size.height,
          model_.exemplar(level).channels};
}

LabelGrid Synthesiser::spare_labels(const PatchGrid& grid) const {
  return {grid, label_buffers_[labels_.labels == label_buffers_[0].data() ? 1 : 0].data()};
}

LabelGrid Synthesiser::next_labels(const StepDraws& random) const {
  const Stage& stage = stage_of(random);
  const Canvas canvas = spare_canvas(stage.level);
  const bool is_last = &stage == &recipe_.stages.back() && random.step == stage.last_labelling();
  return spare_labels(is_last ? PatchGrid::over(canvas, stage.label_stride) : random.grid(canvas, stage.label_stride));
}

}  // namespace julesz
