#pragma once

#include <optional>

#include "runtime/scheduler.hpp"
#include "texture/texton_matcher.hpp"
#include "texture/texture_model.hpp"

namespace julesz {

/// Takes a canvas from noise through a model's stages, on whichever device the scheduler has.
class Synthesiser {
 public:
  Synthesiser(Scheduler& scheduler, const TextureModel& model, Size size);

  /// The most device memory that a synthesiser holds, the exemplar's pyramid aside.
  static std::int64_t bytes(const Recipe& recipe, Size size, int channels);

  /// Enqueues every step. The result lives as long as the synthesiser.
  Canvas run();

 private:
  void run_stage(int index);
  void start_from_noise(int level);
  void upsample();
  void match_marginals(const Stage& stage, const StepDraws& random);
  void match_textons(const Stage& stage, const StepDraws& random);
  void inherit_labels(const Stage& stage, const StepDraws& random);
  void paste(const LabelGrid& labels, const Canvas& canvas, int level);

  [[nodiscard]] Canvas exemplar(int level) const { return model_.pyramid.level_in(pyramid_.data(), level); }
  /// In the buffer that the present canvas does not use.
  [[nodiscard]] Canvas spare_canvas(int level) const;
  [[nodiscard]] Label* spare_labels() const;

  Scheduler& scheduler_;
  const TextureModel& model_;
  Size size_;
  Buffer<std::int16_t> pyramid_;
  std::array<Buffer<std::int16_t>, 2> canvas_buffers_;
  std::array<Buffer<Label>, 2> label_buffers_;
  std::optional<MarginalMatcher> marginals_;
  std::optional<TextonMatcher> textons_;
  Canvas canvas_;
  int level_ = 0;
  LabelGrid labels_;  ///< The last that were pasted.
  double work_done_ = 0;
  double total_work_ = 0;
};

}  // namespace julesz
