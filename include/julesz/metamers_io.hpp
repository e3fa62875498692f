// Plots of histogram gaps, in the library julesz::io.
#pragma once

#include <span>

#include "julesz/metamers.hpp"
#include "julesz/plot.hpp"

namespace julesz {

/// A panel for the gap before each step of synthesis, unless `steps` is empty, and one for the gaps that remain.
Figure plot_gaps(std::span<const StepGap> steps, std::span<const LevelGap> remaining);

}  // namespace julesz
