#include "texture/colour_space.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <mutex>

#include "kernels/canvas/rule.hpp"

namespace julesz {
namespace {

constexpr std::int64_t kPixelsPerTask = 1 << 14;
// The rest of the 16 bits is room for a canvas to overshoot between steps.
constexpr float kLargestEncoded = 28000;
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

ColourMap affine_map(const Eigen::Matrix4d& matrix, const Eigen::Vector4d& offset) {
  ColourMap map{};
  Eigen::Matrix<float, kMaxChannels, kMaxChannels, Eigen::RowMajor>::Map(&map.matrix[0][0]) = matrix.cast<float>();
  Eigen::Vector4f::Map(map.offset) = offset.cast<float>();
  return map;
}

/// A map whose four outputs are found at once, as one short vector.
class PixelMapper {
 public:
  explicit PixelMapper(const ColourMap& map)
      : matrix_(Eigen::Matrix4f::Map(&map.matrix[0][0]).transpose()), offset_(Eigen::Vector4f::Map(map.offset)) {}

  template <class Value>
  Eigen::Vector4f operator()(const Value* pixel, int channels) const {
    Eigen::Vector4f sum = offset_;
    for (int channel = 0; channel < channels; ++channel)
      sum += matrix_.col(channel) * static_cast<float>(pixel[channel]);
    return sum;
  }

 private:
  Eigen::Matrix4f matrix_;
  Eigen::Vector4f offset_;
};

float largest_magnitude(const Workers& workers, const ImageView& image, const ColourMap& map) {
  const PixelMapper mapper(map);
  float largest = 0;
  std::mutex merging;
  for_each_run(workers, image, [&](const auto* samples, auto channels, std::int64_t begin, std::int64_t end) {
    Eigen::Vector4f own = Eigen::Vector4f::Zero();
    for (std::int64_t pixel = begin; pixel < end; ++pixel) {
      own = own.cwiseMax(mapper(samples + pixel * channels, channels).cwiseAbs());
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
  const float largest = largest_magnitude(workers, exemplar, affine_map(forward, -forward * moments.mean));
  const double scale = largest > 0 ? kLargestEncoded / largest : 1;
  encoder_ = affine_map(scale * forward, -scale * forward * moments.mean);
  decoder_ = affine_map(backward / scale, moments.mean);
}

void ColourSpace::encode(const Workers& workers, const ImageView& exemplar, const Canvas& canvas) const {
  const PixelMapper mapper(encoder_);
  for_each_run(workers, exemplar, [&](const auto* samples, auto channels, std::int64_t begin, std::int64_t end) {
    with_lanes(canvas, [&](auto lanes) {
      // The limit matters only where contrast is so low that floats lose the mean.
      constexpr int kLimit = 30000;
      for (std::int64_t pixel = begin; pixel < end; ++pixel) {
        const Eigen::Vector4f values = mapper(samples + pixel * channels, channels);
        for (int lane = 0; lane < lanes; ++lane) {
          canvas.values[pixel * lanes + lane] = static_cast<std::int16_t>(round_within(values[lane], -kLimit, kLimit));
        }
      }
    });
  });
}

ColourMap ColourSpace::decoder(int bits) const {
  const auto ratio = static_cast<float>(white(bits) / white(bits_));
  ColourMap map = decoder_;
  Eigen::Matrix4f::Map(&map.matrix[0][0]) *= ratio;
  Eigen::Vector4f::Map(map.offset) *= ratio;
  return map;
}

}  // namespace julesz
