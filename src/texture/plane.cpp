#include "texture/plane.hpp"

#include <cmath>
#include <numeric>

#include "texture/samples.hpp"

namespace julesz {
namespace {

Plane box_down(const Plane& plane, Eigen::Index radius) {
  Plane means(plane.rows(), plane.cols());
  Eigen::Array<double, 1, Eigen::Dynamic> sum =
      plane.topRows(std::min(radius, plane.rows())).cast<double>().colwise().sum();
  for (Eigen::Index y = 0; y < plane.rows(); ++y) {
    if (y + radius < plane.rows()) sum += plane.row(y + radius).cast<double>();
    means.row(y) = sum.cast<float>() * (1 / static_cast<float>(2 * radius + 1));
    if (y >= radius) sum -= plane.row(y - radius).cast<double>();
  }
  return means;
}

Plane stretched_down(const Plane& plane, int rows) {
  Plane result(rows, plane.cols());
  const auto last = static_cast<int>(plane.rows() - 1);
  const double step = static_cast<double>(plane.rows()) / rows;
  for (int y = 0; y < rows; ++y) {
    if (step >= 2) {
      const auto first = static_cast<int>(y * step);
      result.row(y) =
          plane.middleRows(first, std::min(static_cast<int>((y + 1) * step), last + 1) - first).colwise().mean();
    } else {
      const double place = std::clamp<double>((y + 0.5) * step - 0.5, 0, last);
      const auto above = static_cast<int>(place);
      const auto share = static_cast<float>(place - above);
      result.row(y) = plane.row(above) + share * (plane.row(std::min(above + 1, last)) - plane.row(above));
    }
  }
  return result;
}

Plane weighted_values(const Plane& values, const Plane& weights) { return (weights > 0).select(values * weights, 0); }

}  // namespace

Plane read_channel(const ImageView& image, int channel) {
  Plane plane(image.size.height, image.size.width);
  read_samples(image, channel, image.format.channels, plane.size(), plane.data());
  return plane;
}

Plane block_sums(const Plane& plane, int side) {
  const Size size = size_of(plane);
  Plane sums(ceil_div(size.height, side), ceil_div(size.width, side));
  Plane row;
  for (int top = 0; top < size.height; top += side) {
    row = plane.row(top);
    for (int y = top + 1; y < std::min(top + side, size.height); ++y) row += plane.row(y);
    float* out = &sums(top / side, 0);
    for (int x = 0; x < size.width; x += side)
      *out++ = std::accumulate(&row(x), row.data() + std::min(x + side, size.width), 0.0F);
  }
  return sums;
}

Plane blurred(Plane plane, double deviation) {
  // Three boxes of radius r have a variance of r(r + 1).
  const auto radius = static_cast<int>(deviation);
  for (int axis = 0; axis < 2; ++axis) {
    plane = box_down(box_down(box_down(plane, radius), radius), radius).transpose().eval();
  }
  return plane;
}

Plane weighted_blur(const Plane& values, const Plane& weights, double deviation) {
  const Plane support = blurred(weights, deviation).max(0);
  const Plane means = blurred(weighted_values(values, weights), deviation) / support.max(1e-20F);
  // Far from any weight the means are mostly rounding.
  constexpr float kEnough = 0.2F;
  return filled_in(means, (support / (kEnough * support.maxCoeff() + 1e-20F)).min(1).square());
}

Plane filled_in(const Plane& values, const Plane& weights) {
  if (weights.minCoeff() >= 1) return values;
  const Plane weighted = weighted_values(values, weights);
  if (values.size() == 1) return weighted / weights.max(1e-20F);
  const Plane totals = block_sums(weights, 2);
  const Plane coarse = filled_in(block_sums(weighted, 2) / totals.max(1e-20F), totals.min(1));
  const Size doubled{2 * size_of(coarse).width, 2 * size_of(coarse).height};
  return weighted + (1 - weights) * stretched(coarse, doubled).topLeftCorner(values.rows(), values.cols());
}

Plane stretched(const Plane& plane, Size size) {
  return stretched_down(stretched_down(plane.transpose(), size.width).transpose(), size.height);
}

}  // namespace julesz
