// The solvers of a grid model. Each calls `search.begin`, and offers the search the energy of the labels it returns.
#pragma once

#include "inference/search.hpp"
#include "mrf/grid.hpp"

namespace julesz {

/// What a solver leaves on the device.
struct GridResult {
  LabelBuffer labels;
  Buffer<float> marginals;  ///< height x width x labels, if the task asks for them.
};

}  // namespace julesz
