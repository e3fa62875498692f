// How a model's costs become the numbers that messages are made of.
#pragma once

#include <vector>

#include "kernels/messages/operations.hpp"
#include "mrf/grid.hpp"

namespace julesz {

struct MessageUnits {
  bool narrow = false;  ///< Whether 16-bit integers hold every message exactly.
  CostScaling scaling;
  /// What a coarse grid's unary costs are cut off at, since merged sites may forbid every label.
  float coarse_limit = 0;
  double typical_cost = 0;  ///< 0 if narrow.
  PairShape shape = PairShape::kTable;
  int radius = 0;
  std::vector<double> table;  ///< Less its least, and scaled.
};

/// Throws InvalidArgument if the costs overflow at this temperature.
template <class Cost>
MessageUnits choose_units(const Grid<Cost>& grid, MessageRule rule, double temperature);

}  // namespace julesz
