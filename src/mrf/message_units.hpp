// How a model's costs become the numbers that messages are made of.
#pragma once

#include <vector>

#include "kernels/messages/operations.hpp"
#include "mrf/grid.hpp"

namespace julesz {

struct MessageUnits {
  bool narrow = false;  ///< Whether 16-bit integers hold every message exactly.
  float scale = 1;      ///< Units of message for one of cost.
  /// A label that costs this much more than its site's cheapest is in no best labelling, whatever its neighbours.
  float hopeless = 0;
  float unary_limit = 0;  ///< What unary costs above a site's least are cut off at.
  float most_edge = 0;    ///< The widest range of an edge's finite costs.
  double least_pair = 0;
  bool whole_energies = false;
  PairShape shape = PairShape::kTable;
  int radius = 0;
  std::vector<double> table;  ///< Less `least_pair`, and scaled.
};

template <class Cost>
MessageUnits choose_units(const Grid<Cost>& grid, MessageRule rule, double temperature);

}  // namespace julesz
