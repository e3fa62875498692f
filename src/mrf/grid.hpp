#pragma once

#include <array>
#include <span>
#include <string>
#include <vector>

#include "kernels/grid/operations.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {

/// Labels on the device, one for each site.
using LabelBuffer = Buffer<std::int32_t>;

/// A grid model on the device, checked and surveyed. A weight times a pairwise cost fits in a `Cost`.
template <class Cost>
class Grid {
 public:
  /// Begins a job. Throws InvalidArgument, naming what is wrong with the model, or OutOfMemory.
  Grid(Scheduler& scheduler, const GridModel<Cost>& model);
  /// For a job that has begun, and whose arrays are on the device already. `pairwise` is on the host.
  Grid(Scheduler& scheduler, const GridCosts<Cost>& costs, std::vector<Cost> pairwise);

  [[nodiscard]] Scheduler& scheduler() const { return scheduler_; }
  [[nodiscard]] const GridCosts<Cost>& costs() const { return costs_; }
  /// The table, on the host.
  [[nodiscard]] std::span<const Cost> pairwise() const { return pairwise_; }
  [[nodiscard]] const CostRange<Cost>& unary_range() const { return unary_range_; }
  [[nodiscard]] const CostRange<Cost>& pairwise_range() const { return pairwise_range_; }
  /// Over all edges; from 0 to 0 if there are none.
  [[nodiscard]] const CostRange<Cost>& weight_range() const { return weight_range_; }

  /// Solvers in floats take this off the table, so that a constant in it costs them no precision.
  [[nodiscard]] double least_pair() const {
    return pairwise_range_.lowest == kForbidden<Cost> ? 0 : pairwise_range_.lowest;
  }
  [[nodiscard]] double pair_above_least(int entry) const { return as_real<double>(pairwise_[entry]) - least_pair(); }
  /// Waits for the device.
  [[nodiscard]] double total_weight() const;

  /// A solver calls this before it takes buffers. Throws OutOfMemory unless `bytes` more will fit on the device.
  void reserve(std::int64_t bytes) const;

  /// `start` on the device, or each site's cheapest label if it is empty. Throws InvalidArgument for bad labels.
  [[nodiscard]] LabelBuffer first_labels(std::span<const std::int32_t> start = {}) const;
  /// Waits for the device.
  [[nodiscard]] double energy(const LabelBuffer& labels) const;

 private:
  void survey_all();
  [[nodiscard]] CostRange<Cost> survey(const Cost* costs, std::int64_t count, std::string_view name) const;
  void require_a_label_everywhere() const;
  [[nodiscard]] std::vector<double> energy_parts(const GridCosts<Cost>& costs, const LabelBuffer& labels) const;

  Scheduler& scheduler_;
  std::vector<Buffer<const Cost>> arrays_;
  GridCosts<Cost> costs_;
  std::vector<Cost> pairwise_;
  CostRange<Cost> unary_range_;
  CostRange<Cost> pairwise_range_;
  CostRange<Cost> weight_range_;
};

}  // namespace julesz
