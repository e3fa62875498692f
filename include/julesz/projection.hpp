// Information projection where it can be computed exactly: on a plane, and for Gaussians. Each step makes the model
// match the one statistic of the data that gains most. Gains and divergences are in nats.
#pragma once

#include <span>
#include <vector>

namespace julesz {

inline constexpr int kMaxProjectionGrid = 512;
inline constexpr int kMaxProjectionAngles = 180;
inline constexpr int kMaxProjectionSteps = 100;

struct ProjectionOptions {
  int grid = 128;   ///< Cells along each side of the square that holds the points.
  int bins = 32;    ///< Of the histogram of a projection; at most `grid`.
  int angles = 36;  ///< The directions to choose from, evenly spread over half a turn.
  int steps = 12;   ///< The most. It stops sooner when every histogram matches.
};

struct ProjectionStep {
  double degrees = 0;           ///< The direction whose histogram was matched, from the x axis towards the y axis.
  double gain = 0;              ///< KL(this model, the one before).
  double divergence = 0;        ///< KL(the data, this model).
  std::vector<double> density;  ///< Each cell's probability, in rows of rising y.
};

struct PlaneProjection {
  std::vector<double> data;  ///< Each cell's share of the points.
  double divergence = 0;     ///< KL(the data, the uniform model that the steps start from).
  std::vector<ProjectionStep> steps;
};

/// `points` holds x and y for each. Throws InvalidArgument, naming the option or the point that is not finite.
PlaneProjection project_plane(std::span<const double> points, const ProjectionOptions& options = {});

struct GaussianStep {
  std::vector<double> axis;  ///< Of unit length.
  double variance = 0;       ///< Of the data along it.
  double gain = 0;           ///< (variance - 1 - ln variance) / 2.
};

/// The steps from N(0, I) to N(0, covariance) by squared projections, by falling gain. `covariance` is a square matrix.
/// Throws InvalidArgument unless it is symmetric and positive definite.
std::vector<GaussianStep> project_gaussian(std::span<const double> covariance);

}  // namespace julesz
