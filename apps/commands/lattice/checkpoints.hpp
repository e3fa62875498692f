#pragma once

#include <filesystem>

#include "julesz/lattice.hpp"

namespace julesz::app {

/// Runs to the end, saving after each `interval` and at the end. An interrupt saves too, and throws Cancelled, so
/// `context` must not be cancellable.
AdvanceSummary advance_with_checkpoints(Context& context, LatticeRun& run, const std::filesystem::path& path,
                                        Seconds interval);

}  // namespace julesz::app
