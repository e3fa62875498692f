// The step that matches the histogram of textons.
#pragma once

#include "kernels/textons/operations.hpp"
#include "runtime/scheduler.hpp"
#include "texture/texton_dictionary.hpp"

namespace julesz {

/// A dictionary on the device. Its biases, which make all textons equally frequent, carry over from step to step.
class TextonMatcher {
 public:
  /// `patches` is the size of the grids that it will label.
  TextonMatcher(Scheduler& scheduler, const TextonDictionary& dictionary, int patches);

  /// The most device memory that a matcher holds.
  static std::int64_t bytes(std::int64_t patches, int textons, int dimensions);

  /// Balances the biases on `sample`, and then labels every patch of the same grid.
  void label(const Canvas& canvas, const PatchSample& sample, Label* labels);

 private:
  FindNearest encode(const Canvas& canvas, const PatchSample& sample);

  Scheduler& scheduler_;
  int dimensions_;
  float scale_;
  Buffer<Label> places_;
  Buffer<std::int8_t> axes_;
  Buffer<std::int8_t> centres_;
  Buffer<float> biases_;
  Buffer<std::int32_t> keys_;
  Buffer<float> error_;
  Buffer<std::int8_t> codes_;
  Buffer<std::int32_t> winners_;
};

}  // namespace julesz
