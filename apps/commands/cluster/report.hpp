#pragma once

#include <optional>

#include "apps/invocation.hpp"
#include "julesz/cluster_io.hpp"

namespace julesz::app {

struct ClusterRun {
  Clustering clustering;
  int iterations = 0;
  std::optional<bool> converged;  ///< Only if centres were moved.
  std::string device;
  Seconds elapsed{};
};

Report report_clusters(const PointFiles& input, const ClusterRun& run, const std::string& output, std::uint64_t seed);

}  // namespace julesz::app
