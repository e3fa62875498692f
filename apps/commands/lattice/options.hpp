#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "julesz/lattice.hpp"

namespace julesz::app {

/// The text of each option that was given, by its long name.
using GivenOptions = std::map<std::string, std::string, std::less<>>;

/// The runs that the options ask for, not yet started: one, or two for `--sampler both`. Throws InvalidArgument.
std::vector<LatticeRun> plan_runs(const GivenOptions& given);

/// Raises the sweeps of a stored run if that is asked. Throws InvalidArgument if another option would change it.
void amend_run(const GivenOptions& given, LatticeRun& run);

}  // namespace julesz::app
