#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "julesz/errors.hpp"
#include "patches/feed.hpp"
#include "patches/moments.hpp"
#include "patches/principal_axes.hpp"

namespace julesz {
namespace {

constexpr int kMaxWhitenedDimensions = 3072;
// As a share of the mean variance. It keeps axes that hold only rounding from being magnified.
constexpr double kVarianceFloor = 1e-4;

std::vector<double> covariance_about(Scheduler& scheduler, std::span<const float> rows, std::span<const double> mean) {
  const auto dimensions = static_cast<int>(mean.size());
  const auto count = static_cast<int>(rows.size() / dimensions);
  MomentMatrix centred(count, dimensions);
  for (std::int64_t row = 0; row < count; ++row) {
    for (int i = 0; i < dimensions; ++i) centred[row, i] = rows[row * dimensions + i] - mean[i];
  }
  return centred.column_products(scheduler, count);
}

std::vector<double> inverse_root(Scheduler& scheduler, std::span<const double> covariance, int dimensions) {
  const auto [variances, axes] = principal_axes(covariance, dimensions);
  const double mean_variance = std::accumulate(variances.begin(), variances.end(), 0.0) / dimensions;
  const double floor = mean_variance > 1e-60 ? kVarianceFloor * mean_variance : 1;
  MomentMatrix scaled(dimensions, dimensions);
  for (std::int64_t axis = 0; axis < dimensions; ++axis) {
    // Each axis enters the product twice.
    const double factor = 1 / std::sqrt(std::sqrt(std::max(variances[axis], 0.0) + floor));
    for (int i = 0; i < dimensions; ++i) scaled[axis, i] = factor * axes[axis * dimensions + i];
  }
  return scaled.column_products(scheduler, 1);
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

  Scheduler& scheduler = context.scheduler();
  scheduler.begin_job("whitening",
                      MomentMatrix::plan(std::max<std::int64_t>(std::ssize(indices), dimensions), dimensions));
  const std::vector mean = mean_of_rows(sample, dimensions);
  std::vector<float> whitening(std::from_range, mean);
  whitening.append_range(inverse_root(scheduler, covariance_about(scheduler, sample, mean), dimensions));
  return whitening;
}

}  // namespace julesz
