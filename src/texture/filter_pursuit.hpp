#pragma once

#include <span>
#include <vector>

#include "runtime/scheduler.hpp"
#include "texture/sampling.hpp"

namespace julesz {

/// The mean distance between two histograms' quantiles, in deviations of `target`.
double histogram_gap(std::span<const std::int32_t> target, std::span<const std::int32_t> counts);

/// Fills `chosen` with the candidate filters whose histograms on `canvas` are furthest from the exemplar's.
/// Waits for the device.
void pursue_filters(Scheduler& scheduler, const Canvas& exemplar, const PatchSample& exemplar_sample,
                    const Canvas& canvas, const PatchSample& sample, const std::vector<std::int8_t>& candidates,
                    std::span<std::int8_t> chosen);

}  // namespace julesz
