// K-means and the nearest-centre search. Results are the same on every device and at any thread count.
//
// Every call throws InvalidArgument, naming the option or the position of a value that is not finite; OutOfMemory; or
// Cancelled.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "julesz/points.hpp"

namespace julesz {

inline constexpr int kMaxClusters = 1 << 20;
inline constexpr int kMaxNeighbours = 32;
inline constexpr int kKeptMembers = 8;

struct Assignment {
  std::vector<std::int32_t> labels;  ///< For each point, its nearest centre; the first wins a tie.
  std::vector<std::int64_t> counts;  ///< For each centre, its points.
  /// For each centre, up to `kKeptMembers` of its points, nearest first.
  std::vector<std::vector<std::int64_t>> members;
  double inertia = 0;  ///< The sum of the squared distances from the points to their centres.
};

struct KMeansOptions {
  int clusters = 0;
  /// The most times that the centres move. Without `batch`, it stops sooner once no label changes.
  int iterations = 25;
  /// If above 0, each iteration looks at only this many random points: mini-batch k-means.
  int batch = 0;
  std::uint64_t seed = 0;
  Normalisation normalisation;
  /// A row for each centre to start from. If empty, they are chosen by k-means++.
  std::vector<float> start;
};

struct KMeansResult : Assignment {
  /// A row for each cluster, in normalised values. If there are fewer distinct points than clusters, the spare
  /// centres repeat the first and have no points.
  std::vector<float> centres;
  int iterations = 0;
  bool converged = false;
};

KMeansResult kmeans(Context& context, const Points& points, const KMeansOptions& options);

/// Labels points by `centres`, which holds a row for each.
Assignment assign(Context& context, const Points& points, std::span<const float> centres,
                  const Normalisation& normalisation = {});

/// For each point, a row with the indices of its `neighbours` nearest centres, nearest first.
std::vector<std::int32_t> find_nearest(Context& context, const Points& points, std::span<const float> centres,
                                       int neighbours, const Normalisation& normalisation = {});

}  // namespace julesz
