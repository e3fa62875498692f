#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace julesz {

struct Cell {
  double weight = 0;  ///< In proportion to the probability.
  double observed = 0;
};

/// Pearson's statistic as a standard normal deviate (Wilson and Hilferty). The rarest cells are pooled.
inline double chi_squared_deviate(std::vector<Cell> cells) {
  constexpr double kLeastExpected = 20;
  Cell total;
  for (const Cell& cell : cells) total = {total.weight + cell.weight, total.observed + cell.observed};
  std::ranges::stable_sort(cells, {}, &Cell::weight);
  double statistic = 0;
  int freedom = -1;
  double expected = 0;
  double observed = 0;
  for (const Cell& cell : cells) {
    expected += cell.weight / total.weight * total.observed;
    observed += cell.observed;
    if (expected < kLeastExpected && &cell != &cells.back()) continue;
    statistic += (observed - expected) * (observed - expected) / expected;
    ++freedom;
    expected = observed = 0;
  }
  const double spread = 2.0 / (9 * freedom);
  return (std::cbrt(statistic / freedom) - 1 + spread) / std::sqrt(spread);
}

}  // namespace julesz
