#include <fmt/format.h>

#include <Eigen/Eigenvalues>

#include "julesz/errors.hpp"
#include "patches/feed.hpp"

namespace julesz {
namespace {

constexpr int kMaxWhitenedDimensions = 3072;
// As a share of the mean variance. It keeps axes that hold only rounding from being magnified.
constexpr double kVarianceFloor = 1e-4;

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

  Eigen::MatrixXd centred =
      Eigen::Map<const Eigen::MatrixXf>(sample.data(), dimensions, std::ssize(indices)).cast<double>();
  const Eigen::VectorXd mean = centred.rowwise().mean();
  centred.colwise() -= mean;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> axes(centred * centred.transpose() / centred.cols());
  const Eigen::ArrayXd variances = axes.eigenvalues().array().max(0);
  const double floor = variances.mean() > 1e-60 ? kVarianceFloor * variances.mean() : 1;
  const Eigen::MatrixXd scaled = axes.eigenvectors() * (variances + floor).rsqrt().matrix().asDiagonal();
  Eigen::MatrixXf whitening(dimensions, dimensions + 1);
  whitening << mean.cast<float>(), (scaled * axes.eigenvectors().transpose()).cast<float>();
  return {whitening.data(), whitening.data() + whitening.size()};
}

}  // namespace julesz
