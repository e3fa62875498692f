#pragma once

#include <span>
#include <string>

#include "apps/invocation.hpp"
#include "julesz/inference.hpp"

namespace julesz::app {

/// The first run of least energy.
std::size_t best_run(std::span<const SolveSummary> runs);

/// `names` has one for each run.
Report report_solves(std::span<const SolveSummary> runs, std::span<const std::string> names, const std::string& device);

}  // namespace julesz::app
