#include <algorithm>
#include <cmath>
#include <cstdint>

#include "julesz/errors.hpp"
#include "julesz/projection.hpp"
#include "patches/principal_axes.hpp"

namespace julesz {
namespace {

bool is_finite_and_symmetric(std::span<const double> matrix, std::int64_t size) {
  for (std::int64_t row = 0; row < size; ++row) {
    for (std::int64_t column = 0; column <= row; ++column) {
      const double scale = std::abs(matrix[row * (size + 1)]) + std::abs(matrix[column * (size + 1)]);
      if (!(std::abs(matrix[row * size + column] - matrix[column * size + row]) <= 1e-6 * scale)) return false;
    }
  }
  return true;
}

}  // namespace

// Matching the variance along a principal axis leaves the others as they were, so each is one step.
std::vector<GaussianStep> project_gaussian(std::span<const double> covariance) {
  const auto size = static_cast<std::int64_t>(std::sqrt(covariance.size()));
  if (size == 0 || size * size != std::ssize(covariance)) {
    throw InvalidArgument("projection: the covariance is not square");
  }
  if (!is_finite_and_symmetric(covariance, size)) {
    throw InvalidArgument("projection: the covariance is not finite and symmetric");
  }
  const auto [variances, axes] = principal_axes(covariance, static_cast<int>(size));
  if (!(variances.back() > 0)) throw InvalidArgument("projection: the covariance is not positive definite");
  std::vector<GaussianStep> steps;
  for (const double* axis = axes.data(); const double variance : variances) {
    steps.push_back({{axis, axis + size}, variance, (variance - 1 - std::log(variance)) / 2});
    axis += size;
  }
  std::ranges::stable_sort(steps, std::greater(), &GaussianStep::gain);
  return steps;
}

}  // namespace julesz
