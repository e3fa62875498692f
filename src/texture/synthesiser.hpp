#pragma once

#include "texture/device_model.hpp"

namespace julesz {

/// The stages from `first` up to, but not including, `end`.
struct StageRange {
  int first = 0;
  int end = 0;
};

/// What the canvases of one job share.
struct SynthesisJob {
  Scheduler& scheduler;
  const DeviceModel& model;
  double total_work = 0;  ///< The sum of `Synthesiser::work` over the canvases.
  double work_done = 0;
  std::vector<StageTables> tables = std::vector<StageTables>(model.host.stages.size());
  std::vector<StepGap>* gaps = nullptr;  ///< If not null, it takes what each marginal step measures.
};

/// Takes a canvas through some of a model's stages, on whichever device the scheduler has.
class Synthesiser {
 public:
  /// `size` is at full size, whichever level the stages end on.
  Synthesiser(SynthesisJob& job, const DeviceDemands& demands, Size size, StageRange stages);

  /// The most device memory that a synthesiser takes, with its stages' tables.
  static std::int64_t bytes(const TextureModel& model, Size size, StageRange stages);
  /// Roughly in proportion to its time, for reporting progress.
  static double work(const Recipe& recipe, Size size, StageRange stages);

  /// For the first stage.
  void start();
  /// As a strip of a taller canvas that has been through the earlier stages. `jump` is at full size.
  void start_from(const Synthesiser& whole, RowJump jump);

  /// Enqueues every step. A stage whose tables are complete is replayed; any other measures them.
  void run();

  [[nodiscard]] const Canvas& canvas() const { return canvas_; }
  /// After the last stage, they have the grid that `RenderMap` takes.
  [[nodiscard]] const LabelGrid& labels() const { return labels_; }
  /// The canvas as the labels alone would make it.
  const std::int16_t* pasted();

 private:
  void run_stage(int index);
  void upsample();
  void match_marginals(const StepDraws& random);
  void match_textons(const StepDraws& random);
  LabelGrid inherited_labels(const StepDraws& random);
  void add_band(const StepDraws& random);
  void search_labels(const StepDraws& random);
  void adopt(const LabelGrid& labels, int level);
  void paste(int level);
  void adopt(const Canvas& canvas, int level);

  [[nodiscard]] const Stage& stage_of(const StepDraws& random) const { return recipe_.stages[random.stage]; }
  [[nodiscard]] WantedPhases wanted_phases(int level) const {
    return {demands_.phases(), level, jump_.on_level(level)};
  }
  /// In the buffer that the present canvas does not use.
  [[nodiscard]] Canvas spare_canvas(int level) const;
  /// Likewise.
  [[nodiscard]] LabelGrid spare_labels(const PatchGrid& grid) const;
  [[nodiscard]] LabelGrid next_labels(const StepDraws& random) const;

  SynthesisJob& job_;
  Scheduler& scheduler_;
  const DeviceModel& model_;
  const Recipe& recipe_;
  const DeviceDemands& demands_;
  Size size_;
  StageRange stages_;
  RowJump jump_;
  std::array<Buffer<std::int16_t>, 2> canvas_buffers_;
  std::array<Buffer<Label>, 2> label_buffers_;
  Canvas canvas_;
  int level_ = 0;
  LabelGrid labels_;
};

}  // namespace julesz
