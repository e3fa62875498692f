#pragma once

#include <optional>
#include <vector>

#include "kernels/cut/operations.hpp"
#include "mrf/grid.hpp"

namespace julesz {

/// Empty if the model forbids pairs, and its integer costs sum to too much for any capacity to stand for infinity.
template <class Cost>
std::optional<FlowUnits> flow_units(const Grid<Cost>& grid);

/// Makes moves on one grid, whose costs stay on the device. Its buffers come from the pool, so it is cheap to remake.
template <class Cost>
class Cutter {
 public:
  /// Throws OutOfMemory, or InvalidArgument if the grid has no `flow_units`.
  explicit Cutter(const Grid<Cost>& grid);

  /// How far above the minimum a cut with this energy may be. It is 0 if that is within a float's precision.
  [[nodiscard]] double rounding(double energy) const;
  /// No better labelling pays a term above a known energy, so such terms can be cut down and the rest made finer.
  /// Returns whether that was worth doing.
  bool sharpen(double energy);

  /// The best labelling of a grid that `can_cut` accepts. Of several, the one with the fewest ones.
  [[nodiscard]] LabelBuffer cut() const;
  /// Makes the best such move, and returns a flag for each label as `ApplyCut::disturbed` describes.
  std::vector<std::int32_t> make(const Move& move, const LabelBuffer& labels) const;

 private:
  template <class Flow>
  std::vector<std::int32_t> make_with(const Move& move, const LabelBuffer& labels) const;

  const Grid<Cost>& grid_;
  FlowUnits units_;
};

}  // namespace julesz
