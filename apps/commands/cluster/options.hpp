#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "apps/arguments.hpp"
#include "julesz/cluster_io.hpp"

namespace julesz::app {

enum class ClusterTask : std::uint8_t { kKMeans, kPursuit, kAssign };

struct ClusterPlan {
  ClusterTask task = ClusterTask::kKMeans;
  KMeansOptions kmeans;  ///< To assign, `start` holds the centres.
  PursuitOptions pursuit;
  bool fits_whitening = false;
  OpenImagesOptions images;
  RenderOptions render;
  int start_dimensions = 0;  ///< Of the centres that were read, if any.
  std::optional<PatchShape> start_shape;
  std::vector<std::filesystem::path> sources;  ///< The files that they came from.
};

/// Reads any saved centres, and takes their settings. Throws InvalidArgument.
ClusterPlan plan_clustering(const GivenOptions& given, bool is_matrix, std::uint64_t seed);

/// What the rows of an opened matrix are, if it or the options say. Throws InvalidArgument if they disagree.
std::optional<PatchShape> shape_of_rows(const GivenOptions& given, const ClusterPlan& plan, const PointFiles& matrix);

/// What may be subtracted from a matrix without changing the result.
Centring centring_for(const GivenOptions& given, const ClusterPlan& plan);

/// Reads any saved centres again, as seen from the origin of an opened matrix.
void move_centres(const GivenOptions& given, const PointFiles& matrix, ClusterPlan& plan);

}  // namespace julesz::app
