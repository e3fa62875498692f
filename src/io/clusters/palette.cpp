#include "io/clusters/palette.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <span>
#include <utility>

namespace julesz {
namespace {

using Vector = std::vector<double>;

/// Luma from 0 to 1, and the blue and red differences from -0.5 to 0.5, as JPEG has them.
Palette::Colour from_luma(double luma, double blue, double red) {
  const auto byte = [](double share) {
    return static_cast<std::uint8_t>(std::lround(255 * std::clamp(share, 0.0, 1.0)));
  };
  return {byte(luma + 1.402 * red), byte(luma - 0.344 * blue - 0.714 * red), byte(luma + 1.772 * blue)};
}

double dot(const Vector& axis, const auto& point) {
  return std::transform_reduce(axis.begin(), axis.end(), point.begin(), 0.0);
}

void add_scaled(Vector& sum, double factor, const auto& point) {
  for (std::size_t index = 0; index < sum.size(); ++index) sum[index] += factor * point[index];
}

/// Roughly the first three principal axes of a sample of the centres, by power iteration.
std::array<Vector, 3> principal_axes(std::span<const float> centres, std::size_t dimensions) {
  constexpr std::size_t kSampledValues = 1 << 14;
  constexpr int kIterations = 8;
  const std::size_t count = centres.size() / dimensions;
  std::vector<Vector> sample(std::min(count, std::max<std::size_t>(kSampledValues / dimensions, 16)));
  Vector mean(dimensions);
  for (std::size_t index = 0; index < sample.size(); ++index) {
    sample[index].assign_range(centres.subspan(index * count / sample.size() * dimensions, dimensions));
    add_scaled(mean, 1.0 / std::ssize(sample), sample[index]);
  }
  for (Vector& point : sample) add_scaled(point, -1, mean);

  std::array<Vector, 3> axes;
  for (Vector& axis : axes) {
    axis = std::ranges::max(sample, {}, [](const Vector& point) { return dot(point, point); });
    for (int iteration = 0; iteration < kIterations; ++iteration) {
      Vector next(dimensions);
      for (const Vector& point : sample) add_scaled(next, dot(axis, point), point);
      // With the sign that keeps bright centres light.
      const double length = std::copysign(std::sqrt(dot(next, next)), std::reduce(next.begin(), next.end()));
      if (length == 0) break;
      std::ranges::transform(next, axis.begin(), [&](double value) { return value / length; });
    }
    for (Vector& point : sample) add_scaled(point, -dot(axis, point), axis);
  }
  return axes;
}

/// Each centre's rank along an axis, from -0.5 to 0.5. Ranks use the whole range, however the centres crowd.
Vector ranks_along(const Vector& axis, std::span<const float> centres) {
  std::vector<std::pair<double, std::size_t>> order(centres.size() / axis.size());
  for (std::size_t label = 0; label < order.size(); ++label) {
    order[label] = {dot(axis, centres.subspan(label * axis.size())), label};
  }
  std::ranges::sort(order);
  Vector ranks(order.size());
  for (double rank = 0.5; const auto& [position, label] : order) ranks[label] = rank++ / std::ssize(order) - 0.5;
  return ranks;
}

}  // namespace

Palette::Palette(const Clustering& clustering) {
  if (clustering.pursuit) {
    std::array<int, 2> seen{};
    for (const PursuitCluster& cluster : clustering.pursuit->clusters) {
      // Two irrational steps keep the shades of one kind apart.
      const int index = seen[std::to_underlying(cluster.kind)]++;
      const double luma = 0.25 + 0.58 * std::fmod(0.62 + index * 0.618034, 1.0);
      const double turn = std::fmod(0.5 + index * 0.414214, 1.0) - 0.5;
      const double angle = cluster.kind == ManifoldKind::kImplicit ? -0.85 + 1.3 * turn : 1.45 + 1.1 * turn;
      colours_.push_back(from_luma(luma, 0.22 * std::cos(angle), 0.22 * std::sin(angle)));
    }
    return;
  }
  const std::array<Vector, 3> axes = principal_axes(clustering.centres, clustering.dimensions);
  const Vector first = ranks_along(axes[0], clustering.centres);
  const Vector second = ranks_along(axes[1], clustering.centres);
  const Vector third = ranks_along(axes[2], clustering.centres);
  for (std::size_t label = 0; label < first.size(); ++label) {
    colours_.push_back(from_luma(0.53 + 0.7 * first[label], 0.5 * second[label], 0.5 * third[label]));
  }
}

}  // namespace julesz
