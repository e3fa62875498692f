#include "julesz/projection.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <numeric>

#include "julesz/errors.hpp"
#include "runtime/require_range.hpp"

namespace julesz {
namespace {

/// A step that gains less is rounding.
constexpr double kLeastGain = 1e-12;

/// The grid is the square around the points, with a margin.
std::vector<double> shares_of_cells(std::span<const double> points, int grid) {
  if (points.empty() || points.size() % 2 != 0)
    throw InvalidArgument("projection: give an x and a y for at least one point");
  // Halves, so that the distance between any two finite values is finite.
  std::array<double, 2> low{points[0] / 2, points[1] / 2};
  std::array<double, 2> high = low;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!std::isfinite(points[i])) throw InvalidArgument(fmt::format("projection: point {} is not finite", i / 2));
    low[i % 2] = std::min(low[i % 2], points[i] / 2);
    high[i % 2] = std::max(high[i % 2], points[i] / 2);
  }
  constexpr double kFilled = 0.9;
  const double extent = std::max(high[0] - low[0], high[1] - low[1]);
  const auto cell_of = [&](std::size_t i) {
    const double offset = extent > 0 ? (points[i] / 2 - std::midpoint(low[i % 2], high[i % 2])) / extent : 0;
    return std::clamp(static_cast<int>((0.5 + kFilled * offset) * grid), 0, grid - 1);
  };
  std::vector<double> shares(std::int64_t{grid} * grid);
  for (std::size_t i = 0; i < points.size(); i += 2) ++shares[cell_of(i + 1) * grid + cell_of(i)];
  for (double& share : shares) share /= static_cast<double>(points.size()) / 2;
  return shares;
}

/// The histogram of the projection on one direction, whose bins span the grid.
class Feature {
 public:
  Feature(double degrees, const ProjectionOptions& options) : bins_(options.bins) {
    const double cosine = std::cos(degrees * std::numbers::pi / 180);
    const double sine = std::sin(degrees * std::numbers::pi / 180);
    const double span = options.grid * (std::abs(cosine) + std::abs(sine));
    const double middle = (options.grid - 1) / 2.0;
    for (int y = 0; y < options.grid; ++y) {
      for (int x = 0; x < options.grid; ++x) {
        bin_of_cell_.push_back(
            static_cast<std::uint16_t>((0.5 + ((x - middle) * cosine + (y - middle) * sine) / span) * bins_));
      }
    }
  }

  [[nodiscard]] std::vector<double> histogram(std::span<const double> density) const {
    std::vector<double> sums(bins_);
    for (std::size_t cell = 0; cell < density.size(); ++cell) sums[bin_of_cell_[cell]] += density[cell];
    return sums;
  }

  /// The least change to `density` that gives it this histogram.
  void match(std::span<const double> wanted, std::span<double> density) const {
    const std::vector held = histogram(density);
    for (std::size_t cell = 0; cell < density.size(); ++cell) {
      if (density[cell] > 0) density[cell] *= wanted[bin_of_cell_[cell]] / held[bin_of_cell_[cell]];
    }
  }

 private:
  int bins_;
  std::vector<std::uint16_t> bin_of_cell_;
};

double divergence(std::span<const double> from, std::span<const double> to) {
  double sum = 0;
  for (std::size_t i = 0; i < from.size(); ++i) {
    if (from[i] > 0) sum += from[i] * std::log(from[i] / to[i]);
  }
  return sum;
}

}  // namespace

PlaneProjection project_plane(std::span<const double> points, const ProjectionOptions& options) {
  require_range("grid", options.grid, 2, kMaxProjectionGrid);
  require_range("bins", options.bins, 2, options.grid);
  require_range("angles", options.angles, 1, kMaxProjectionAngles);
  require_range("steps", options.steps, 1, kMaxProjectionSteps);
  PlaneProjection result{.data = shares_of_cells(points, options.grid)};
  std::vector<double> density(result.data.size(), 1 / static_cast<double>(result.data.size()));
  result.divergence = divergence(result.data, density);

  const auto degrees_of = [&](std::int64_t angle) { return 180 * static_cast<double>(angle) / options.angles; };
  std::vector<Feature> features;
  std::vector<std::vector<double>> observed;
  observed.reserve(options.angles);
  for (int angle = 0; angle < options.angles; ++angle) {
    observed.push_back(features.emplace_back(degrees_of(angle), options).histogram(result.data));
  }
  std::vector<double> gains(options.angles);
  while (std::ssize(result.steps) < options.steps) {
    for (int angle = 0; angle < options.angles; ++angle)
      gains[angle] = divergence(observed[angle], features[angle].histogram(density));
    const std::int64_t best = std::ranges::max_element(gains) - gains.begin();
    if (gains[best] < kLeastGain) break;
    features[best].match(observed[best], density);
    result.steps.push_back({degrees_of(best), gains[best], divergence(result.data, density), density});
  }
  return result;
}

}  // namespace julesz
