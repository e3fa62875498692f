#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "julesz/errors.hpp"
#include "patches/feed.hpp"
#include "patches/moments.hpp"
#include "patches/principal_axes.hpp"

namespace julesz {
namespace {

constexpr int kMaxWhitenedDimensions = 3072;
// A floor is added to each column's variance, as a share of it, so that the rounding of its values is not magnified.
// This is the floor of pixels, and the highest.
constexpr double kPixelFloor = 1e-4;
constexpr double kFloatStep = std::numeric_limits<float>::epsilon();

std::vector<double> covariance_about(Scheduler& scheduler, std::span<const float> rows, std::span<const double> mean) {
  const auto dimensions = static_cast<int>(mean.size());
  const auto count = static_cast<int>(rows.size() / dimensions);
  MomentMatrix centred(count, dimensions);
  for (std::int64_t row = 0; row < count; ++row) {
    for (int i = 0; i < dimensions; ++i) centred[row, i] = rows[row * dimensions + i] - mean[i];
  }
  return centred.column_products(scheduler, count);
}

/// The floors that the columns of a matrix need if their values come in steps, as counts and pixels do.
std::vector<double> floors_for_steps(std::span<const float> rows, int dimensions) {
  std::vector<double> floors(dimensions);
  std::vector<double> column(rows.size() / dimensions);
  for (int i = 0; i < dimensions; ++i) {
    for (std::size_t row = 0; row < column.size(); ++row) column[row] = rows[row * dimensions + i];
    std::ranges::sort(column);
    double step = column.back() - column.front();
    for (std::size_t row = 1; row < column.size(); ++row) {
      if (column[row] > column[row - 1]) step = std::min(step, column[row] - column[row - 1]);
    }
    // Bytes have at most 255 steps, and get the floor of pixels.
    if (step > 0) floors[i] = std::pow(4 * step / (column.back() - column.front()), 2);
  }
  return floors;
}

/// What each column is divided by, so that small columns are not lost beside large ones. Also raises `floors` to cover
/// the rounding of floats.
std::vector<double> column_units(std::span<const double> covariance, std::span<const double> mean, bool mean_removed,
                                 bool pixels, std::span<double> floors) {
  const std::size_t dimensions = mean.size();
  std::vector<double> units(dimensions);
  double mean_variance = 0;
  double mean_square = 0;
  for (std::size_t i = 0; i < dimensions; ++i) {
    const double variance = covariance[i * (dimensions + 1)];
    units[i] = std::sqrt(variance);
    mean_variance += variance / static_cast<double>(dimensions);
    mean_square += (variance + mean[i] * mean[i]) / static_cast<double>(dimensions);
  }
  constexpr double kLeastUnit = 1e-30;
  const double usual = std::sqrt(mean_variance) > kLeastUnit ? std::sqrt(mean_variance) : 1;
  // One unit for all keeps the matrix symmetric, which changes the look of a patch least.
  const bool alike = pixels || std::ranges::max(units) <= 4 * std::ranges::min(units);
  for (std::size_t i = 0; i < dimensions; ++i) {
    const double magnitude = std::sqrt(mean_removed ? mean_square : units[i] * units[i] + mean[i] * mean[i]);
    if (units[i] <= std::max(kFloatStep * magnitude, kLeastUnit)) {
      units[i] = pixels ? usual : std::max(usual, magnitude);
    } else if (alike) {
      units[i] = usual;
    }
    floors[i] =
        std::clamp(std::max(floors[i], std::pow(64 * kFloatStep * magnitude / units[i], 2)), 1e-12, kPixelFloor);
  }
  return units;
}

/// The rows of the matrix that whitens. `covariance` is used up.
std::vector<double> inverse_root(Scheduler& scheduler, std::vector<double> covariance, std::span<const double> units,
                                 std::span<const double> floors) {
  const auto dimensions = static_cast<int>(units.size());
  for (std::int64_t row = 0; row < dimensions; ++row) {
    for (int i = 0; i < dimensions; ++i) covariance[row * dimensions + i] /= units[row] * units[i];
    covariance[row * (dimensions + 1)] += floors[row];
  }
  const auto [variances, axes] = principal_axes(covariance, dimensions, &scheduler.workers());
  MomentMatrix scaled(dimensions, dimensions);
  for (std::int64_t axis = 0; axis < dimensions; ++axis) {
    const std::span direction = std::span(axes).subspan(axis * dimensions, dimensions);
    double floor = 0;
    for (int i = 0; i < dimensions; ++i) floor += floors[i] * direction[i] * direction[i];
    // An empty axis is left as it is, since other points may stray along it. Each axis enters the product twice.
    const bool empty = variances[axis] - floor < 1e-12 + 1e-4 * floor;
    const double factor = empty ? 1 : 1 / std::sqrt(std::sqrt(variances[axis]));
    for (int i = 0; i < dimensions; ++i) scaled[axis, i] = factor * direction[i];
  }
  std::vector matrix = scaled.column_products(scheduler, 1);
  for (std::int64_t row = 0; row < dimensions; ++row) {
    for (int i = 0; i < dimensions; ++i) matrix[row * dimensions + i] /= units[i];
  }
  return matrix;
}

}  // namespace

std::vector<float> fit_whitening(Context& context, const Points& points, const Normalisation& before) {
  const int dimensions = dimensions_of(points);
  if (dimensions > kMaxWhitenedDimensions) {
    throw InvalidArgument(
        fmt::format("whitening takes points of up to {} values, not {}", kMaxWhitenedDimensions, dimensions));
  }
  Normalisation plain = before;
  plain.whitening.clear();
  const std::int64_t wanted = std::max((4 << 20) / dimensions, 8 * dimensions);
  const auto indices =
      sample_indices(count_of(points), std::min<std::int64_t>(wanted, 1 << 17), {.purpose = Purpose::kPointSample});
  if (indices.empty()) throw InvalidArgument("there are no points to whiten");
  const std::vector<float> sample = read_points(context, points, indices, plain);
  const bool pixels = std::holds_alternative<ImagePatches>(points);
  std::vector<double> floors(dimensions, kPixelFloor);
  if (!pixels) {
    constexpr int kRowsForSteps = 2048;
    const auto few = sample_indices(count_of(points), kRowsForSteps, {.purpose = Purpose::kPointSample});
    floors = floors_for_steps(read_points(context, points, few), dimensions);
  }

  Scheduler& scheduler = context.scheduler();
  scheduler.begin_job("whitening",
                      MomentMatrix::plan(std::max<std::int64_t>(std::ssize(indices), dimensions), dimensions));
  const std::vector mean = mean_of_rows(sample, dimensions);
  std::vector<float> whitening(std::from_range, mean);
  std::vector covariance = covariance_about(scheduler, sample, mean);
  const std::vector units = column_units(covariance, mean, before.remove_mean, pixels, floors);
  whitening.append_range(inverse_root(scheduler, std::move(covariance), units, floors));
  return whitening;
}

}  // namespace julesz
