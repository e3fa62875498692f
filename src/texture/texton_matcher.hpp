// The step that matches the histogram of textons.
#pragma once

#include "kernels/textons/operations.hpp"
#include "runtime/scheduler.hpp"
#include "texture/texton_dictionary.hpp"

namespace julesz {

/// A dictionary on the device. Its biases, which make all textons equally frequent, carry over from step to step.
class TextonMatcher {
 public:
  TextonMatcher(Scheduler& scheduler, const TextonDictionary& dictionary, int steps);

  /// The most device memory that a matcher holds, while it labels a grid of `patches`.
  static std::int64_t bytes(std::int64_t patches, int textons, int dimensions, int steps);

  struct Patches {
    Canvas canvas;
    WantedPhases phases;
    LabelGrid labels;
  };

  /// Balances a step's biases on `sample`, and then labels every patch of the same grid. Steps come in order.
  void balance_and_label(int step, const Patches& patches, const PatchSample& sample);

  /// With the biases that a step found on another canvas of the same texture.
  void label(int step, const Patches& patches) const;

 private:
  struct Coded {
    Buffer<std::int8_t> codes;
    Buffer<std::int32_t> winners;
    FindNearest search;
  };

  [[nodiscard]] Coded encode(const Patches& patches, const PatchSample& sample) const;
  void place(int step, Coded coded, Label* labels) const;
  /// Step -1 has the dictionary's own.
  [[nodiscard]] std::int32_t* keys_after(int step) const { return keys_.data() + (step + 1) * padded_; }

  Scheduler& scheduler_;
  std::int64_t padded_;
  int dimensions_;
  float scale_;
  int phase_radius_;
  Buffer<Label> places_;
  Buffer<std::int8_t> axes_;
  Buffer<std::int8_t> centres_;
  Buffer<float> biases_;
  Buffer<std::int32_t> keys_;
  Buffer<float> error_;
};

}  // namespace julesz
