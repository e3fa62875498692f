#pragma once

#include <span>

#include "apps/invocation.hpp"
#include "julesz/lattice.hpp"

namespace julesz::app {

/// The estimates of finished runs, as a table and as JSON. `work` is what this command did for each.
Report report_runs(std::span<const LatticeRun> runs, std::span<const AdvanceSummary> work, const std::string& device);

}  // namespace julesz::app
