#pragma once

#include "mrf/grid.hpp"

namespace julesz {

/// What it costs to leave the best label of a row: for any other label, and for the next best.
struct Steps {
  double typical;
  double least;
};

/// Medians over a sample of a model, so that a few huge costs do not set its scale. What it lacks is 0.
struct TypicalCosts {
  Steps unary;
  Steps edge;
  double weight;
};

template <class Cost>
TypicalCosts find_typical_costs(const Grid<Cost>& grid);

}  // namespace julesz
