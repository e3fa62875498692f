#pragma once

#include <vector>

#include "apps/arguments.hpp"
#include "julesz/lattice.hpp"

namespace julesz::app {

/// The runs that the options ask for, not yet started: one, or two for `--sampler both`. Throws InvalidArgument.
std::vector<LatticeRun> plan_runs(const GivenOptions& given);

/// Raises the sweeps of a stored run if that is asked. Throws InvalidArgument if another option would change it.
void amend_run(const GivenOptions& given, LatticeRun& run);

}  // namespace julesz::app
