#pragma once

#include <vector>

#include "apps/arguments.hpp"
#include "julesz/inference.hpp"

namespace julesz::app {

/// The options of each method that was asked for, without a start. Throws InvalidArgument.
std::vector<SolveOptions> plan_solves(const GivenOptions& given, std::uint64_t seed);

}  // namespace julesz::app
