#pragma once

#include "mrf/grid.hpp"

namespace julesz {

/// A geometric fall, from where edges hardly hold their sites to where they freeze them.
struct Cooling {
  double hot = 1;
  double cold = 1;

  /// The same bits with any maths library.
  [[nodiscard]] double temperature(double share_done) const;
};

template <class Cost>
Cooling plan_cooling(const Grid<Cost>& grid);

}  // namespace julesz
