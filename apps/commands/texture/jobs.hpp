// The textures that one call of `julesz synth` makes.
#pragma once

#include <cstdint>
#include <vector>

#include "apps/commands/texture/options.hpp"

namespace julesz::app {

struct TextureJob {
  std::uint64_t seed = 0;
  OutputFiles outputs;
};

/// Jobs that have the same exemplars.
struct JobGroup {
  std::vector<ExemplarFiles> exemplars;
  std::vector<TextureJob> jobs;
};

/// A group for each exemplar with --each, and a job in each for every seed of --seeds. Throws InvalidArgument.
std::vector<JobGroup> plan_jobs(const GivenLists& given, const MaterialFiles& files, std::uint64_t first_seed);

}  // namespace julesz::app
