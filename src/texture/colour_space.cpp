#include "texture/colour_space.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <mutex>

#include "kernels/canvas/rule.hpp"

namespace julesz {
namespace {

constexpr std::int64_t kPixelsPerTask = 1 << 14;
// The rest of the 16 bits is room for a canvas to overshoot between steps. Being a prime, it rarely makes ties.
constexpr double kLargestEncoded = 28001;
// For pixels between 0 and 1: variance below this is noise, and is not worth amplifying further.
constexpr double kNoiseVariance = 1e-5;
// Below this share of the first axis's variance, an axis is only the eigensolver's rounding.
constexpr double kNegligibleShare = 1e-14;

/// Calls `body(samples, channels, begin, end)` on runs of pixels, with typed samples and a compile-time `channels`.
template <class Body>
void for_each_run(const Workers& workers, const ImageView& image, const Body& body) {
  workers.for_each_range(image.size.area(), kPixelsPerTask, [&](std::int64_t begin, std::int64_t end) {
    with_constant<1, 2, 3, 4>(image.format.channels, [&](auto channels) {
      with_constant<8, 16>(image.format.bits, [&](auto bits) {
        body(static_cast<const Sample<bits>*>(image.pixels), channels, begin, end);
      });
    });
  });
}

struct Moments {
  Eigen::Vector4d mean;
  Eigen::Matrix4d covariance;
};

/// The sums are exact, so they do not depend on the threads and a constant channel has no variance at all.
Moments measure_moments(const Workers& workers, const ImageView& image) {
  using Sums = Eigen::Matrix<std::int64_t, kMaxChannels, 1>;
  using Products = Eigen::Matrix<std::int64_t, kMaxChannels, kMaxChannels>;
  Sums sums = Sums::Zero();
  Products products = Products::Zero();
  std::mutex merging;
  for_each_run(workers, image, [&](const auto* samples, auto channels, std::int64_t begin, std::int64_t end) {
    Sums own_sums = Sums::Zero();
    Products own_products = Products::Zero();
    for (const auto* pixel = samples + begin * channels; pixel != samples + end * channels; pixel += channels) {
      for (int i = 0; i < channels; ++i) {
        own_sums[i] += pixel[i];
        for (int j = 0; j <= i; ++j) own_products(i, j) += std::uint32_t{pixel[i]} * pixel[j];
      }
    }
    const std::scoped_lock lock(merging);
    sums += own_sums;
    products += own_products;
  });

  const std::int64_t count = image.size.area();
  Moments moments{.mean = sums.cast<double>() / count};
  for (int i = 0; i < kMaxChannels; ++i) {
    for (int j = 0; j <= i; ++j) {
      const auto scaled = static_cast<double>(__int128_t{products(i, j)} * count - __int128_t{sums[i]} * sums[j]);
      moments.covariance(i, j) = moments.covariance(j, i) = scaled / static_cast<double>(count * count);
    }
  }
  return moments;
}

// Encoding is in doubles so that one picture gives one canvas, whether saved as grey or colour, in 8 or 16 bits.
template <class Value>
Eigen::Vector4d transformed(const Eigen::Matrix4d& matrix, const Eigen::Vector4d& mean, const Value* pixel,
                            int channels) {
  Eigen::Vector4d sum = Eigen::Vector4d::Zero();
  for (int channel = 0; channel < channels; ++channel) sum += matrix.col(channel) * (pixel[channel] - mean[channel]);
  return sum;
}

double largest_magnitude(const Workers& workers, const ImageView& image, const Eigen::Matrix4d& matrix,
                         const Eigen::Vector4d& mean) {
  double largest = 0;
  std::mutex merging;
  for_each_run(workers, image, [&](const auto* samples, auto channels, std::int64_t begin, std::int64_t end) {
    Eigen::Vector4d own = Eigen::Vector4d::Zero();
    for (std::int64_t pixel = begin; pixel < end; ++pixel) {
      own = own.cwiseMax(transformed(matrix, mean, samples + pixel * channels, channels).cwiseAbs());
    }
    const std::scoped_lock lock(merging);
    largest = std::max(largest, own.maxCoeff());
  });
  return largest;
}

double white(int bits) { return (1 << bits) - 1; }

}  // namespace

ColourSpace::ColourSpace(const Workers& workers, const ImageView& exemplar) : bits_(exemplar.format.bits) {
  const Moments moments = measure_moments(workers, exemplar);
  const Eigen::SelfAdjointEigenSolver<Eigen::Matrix4d> solver(moments.covariance);
  const Eigen::Vector4d variances = solver.eigenvalues().reverse();
  const double noise = kNoiseVariance * white(bits_) * white(bits_);

  Eigen::Matrix4d forward = Eigen::Matrix4d::Zero();
  Eigen::Matrix4d backward = Eigen::Matrix4d::Zero();
  for (int axis = 0; axis < kMaxChannels && variances[axis] > kNegligibleShare * variances[0]; ++axis) {
    Eigen::Vector4d direction = solver.eigenvectors().col(kMaxChannels - 1 - axis);
    if (direction.sum() < 0) direction = -direction;
    const double amplification = std::sqrt(std::sqrt((variances[0] + noise) / (variances[axis] + noise)));
    forward.row(axis) = direction * amplification;
    backward.col(axis) = direction / amplification;
    channels_ = axis + 1;
  }
  const double largest = largest_magnitude(workers, exemplar, forward, moments.mean);
  const double scale = largest > 0 ? kLargestEncoded / largest : 1;
  mean_ = moments.mean;
  forward_ = forward * scale;
  backward_ = backward / scale;
}

void ColourSpace::encode(const Workers& workers, const ImageView& exemplar, const Canvas& canvas) const {
  for_each_run(workers, exemplar, [&](const auto* samples, auto channels, std::int64_t begin, std::int64_t end) {
    with_lanes(canvas, [&](auto lanes) {
      // Truncating a positive number rounds it down, with no call to the maths library.
      constexpr int kLift = 1 << 15;
      for (std::int64_t pixel = begin; pixel < end; ++pixel) {
        const Eigen::Array4d lifted =
            transformed(forward_, mean_, samples + pixel * channels, channels).array() + (kLift + 0.5);
        const Eigen::Array4i values = lifted.cast<int>() - kLift;
        for (int lane = 0; lane < lanes; ++lane)
          canvas.values[pixel * lanes + lane] = static_cast<std::int16_t>(values[lane]);
      }
    });
  });
}

ColourMap ColourSpace::decoder(int bits) const {
  const double ratio = white(bits) / white(bits_);
  ColourMap map{};
  Eigen::Matrix4f::Map(&map.matrix[0][0]) = (backward_.transpose() * ratio).cast<float>();
  Eigen::Vector4f::Map(map.offset) = (mean_ * ratio).cast<float>();
  return map;
}

}  // namespace julesz
