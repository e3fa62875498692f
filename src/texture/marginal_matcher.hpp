// The step that matches marginal histograms of filter responses.
#pragma once

#include <span>
#include <vector>

#include "kernels/marginals/operations.hpp"
#include "runtime/scheduler.hpp"
#include "texture/sampling.hpp"

namespace julesz {

/// Equal banks of filters end to end, on the host.
struct FilterBanks {
  int filters = 0;  ///< In each bank.
  int lanes = 1;
  std::vector<std::int8_t> taps;
  std::vector<std::int8_t> duals;
  std::vector<float> weights;

  FilterBanks() = default;
  FilterBanks(int banks, int filters_in_each, int canvas_lanes);

  [[nodiscard]] std::span<std::int8_t> taps_of(int bank);
  /// Finds a bank's duals and weights from its taps. Different banks may be finished at once.
  void finish(int bank, int stride);
};

/// The exemplar's histograms for any number of filters.
struct TargetHistograms {
  Buffer<std::int8_t> taps;
  Buffer<ResponseRange> ranges;
  Buffer<std::int32_t> counts;

  TargetHistograms(Scheduler& scheduler, const Canvas& exemplar, const PatchSample& sample,
                   const std::vector<std::int8_t>& filter_taps);
};

struct MarginalStep {
  Canvas source;
  Canvas destination;
  PatchGrid grid;
  float gain;
  float momentum;
};

/// Banks on the device, each good for one step. All of their targets are measured in one go.
class MarginalMatcher {
 public:
  MarginalMatcher(Scheduler& scheduler, const FilterBanks& banks, const Canvas& exemplar, const PatchSample& sample);

  /// The most device memory that a matcher holds for each of its filters.
  static std::int64_t bytes_per_filter(int lanes);

  /// Counts the canvas's responses to a bank, and makes the bank's transfers from them.
  void measure(int bank, const Canvas& canvas, const PatchSample& sample);

  /// Applies a bank's transfers, which may have been measured on another canvas of the same texture.
  void match(int bank, const MarginalStep& step) const;

  /// For each bank, the mean of `histogram_gap` when it was measured.
  [[nodiscard]] std::vector<double> gaps() const;

 private:
  Scheduler& scheduler_;
  int filters_;
  TargetHistograms targets_;
  Buffer<std::int8_t> duals_;
  Buffer<float> weights_;
  Buffer<std::int32_t> counts_;
  Buffer<Transfer> transfers_;
};

}  // namespace julesz
