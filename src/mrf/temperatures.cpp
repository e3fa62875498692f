#include "mrf/temperatures.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/common/exponential.hpp"
#include "mrf/typical_costs.hpp"

namespace julesz {

double Cooling::temperature(double share_done) const {
  return hot * exp_of_negative(static_cast<float>(share_done) * logarithm(static_cast<float>(hot / cold)));
}

template <class Cost>
Cooling plan_cooling(const Grid<Cost>& grid) {
  const GridCosts<Cost>& costs = grid.costs();
  const TypicalCosts typical = find_typical_costs(grid);
  // Without a finite edge cost, only forbidden pairs tie the sites, if anything does.
  const Steps steps = typical.edge.typical > 0 ? typical.edge : typical.unary;
  if (steps.typical == 0) return {};
  // An Ising model orders at about the cost of one edge, and by a fifth of that next to nothing moves.
  const double hot = std::clamp(steps.typical * (costs.has_diagonals() ? 2 : 1), 1e-30, 1e30);
  return {hot, std::clamp(steps.least / 5, hot * 1e-8, hot)};
}

template Cooling plan_cooling(const Grid<std::int32_t>&);
template Cooling plan_cooling(const Grid<float>&);

}  // namespace julesz
