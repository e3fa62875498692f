#pragma once

#include "julesz/pursuit.hpp"
#include "pursuit/sample.hpp"

namespace julesz {

/// A code with the length that it gives each patch of the sample.
struct Learned {
  Code code;
  std::vector<int> lengths;
};

/// The reference model, and then the clusters by falling gain on the sample. Each cluster has members there.
/// The work is the first `share` of the job.
std::vector<Learned> learn_codes(Scheduler& scheduler, Sample& sample, const PursuitOptions& options, double share);

/// For each code, the patches of the sample to which it is the first to give the shortest length.
std::vector<std::vector<int>> members_of(std::span<const Learned> learned);

/// For each patch of the sample, its shortest length under the codes other than the one at `left_out`.
std::vector<int> shortest_without(std::span<const Learned> learned, std::size_t left_out);

}  // namespace julesz
