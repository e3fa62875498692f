#include "texture/colour_space.hpp"

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <limits>

#include "texture/samples.hpp"

namespace julesz {
namespace {

constexpr std::int64_t kPixelsPerRun = 1 << 9;
constexpr std::int64_t kRunsPerTask = 1 << 5;
// The rest of the 16 bits is room for a canvas to overshoot between steps. Being a prime, it rarely makes ties.
constexpr double kLargestEncoded = 28001;
// For pixels between 0 and 1: variance below this is noise, and is not worth amplifying further.
constexpr double kNoiseVariance = 1e-5;
// Below this share of the first axis's variance, an axis is only the rounding of the sums.
constexpr double kNegligibleShare = 1e-12;

std::int64_t count_tasks(Size size) { return ceil_div(size.area(), kPixelsPerRun * kRunsPerTask); }

/// The values of a few thousand present pixels, in order of size.
std::vector<float> sample_channel(const ImageView& map, int channel, const Mask& present) {
  constexpr std::int64_t kSamples = 1 << 12;
  const std::int64_t count = present.size() == 0 ? map.size.area() : (present != 0).count();
  const std::int64_t step = sampling_step(map.size, kSamples * map.size.area() / count);
  std::vector<float> values;
  for (std::int64_t pixel = 0; pixel < map.size.area(); ++pixel) {
    if (present.size() > 0 && present(pixel) == 0) continue;
    read_samples(map, pixel * map.format.channels + channel, 1, 1, &values.emplace_back());
    pixel += step - 1;
  }
  std::ranges::sort(values);
  return values;
}

}  // namespace

/// Calls `body(task, first, values)` on runs of pixels, with a column for each channel. Absent pixels hold the mean.
template <class Body>
void ColourSpace::for_each_run(const Workers& workers, std::span<const MaterialMap> maps, const Mask& present,
                               const Body& body) const {
  const Size size = maps[0].pixels.size;
  workers.for_each_range(count_tasks(size), 1, [&](std::int64_t task, std::int64_t /*end*/) {
    Eigen::ArrayXXd values;
    const std::int64_t end = std::min(size.area(), (task + 1) * kPixelsPerRun * kRunsPerTask);
    for (std::int64_t first = task * kPixelsPerRun * kRunsPerTask; first < end; first += kPixelsPerRun) {
      const std::int64_t count = std::min(kPixelsPerRun, end - first);
      values.resize(count, first_channels_.back());
      for (int column = 0; const MaterialMap& map : maps) {
        const int channels = map.pixels.format.channels;
        for (int channel = 0; channel < channels; ++channel) {
          read_samples(map.pixels, first * channels + channel, channels, count, &values(0, column++));
        }
      }
      for (std::int64_t i = 0; present.size() > 0 && i < count; ++i) {
        if (present(first + i) == 0) values.row(i) = mean_;
      }
      body(task, first, values);
    }
  });
}

ColourSpace::ColourSpace(const Workers& workers, std::span<const MaterialMap> maps, const Mask& present,
                         int most_axes) {
  for (const MaterialMap& map : maps) first_channels_.push_back(first_channels_.back() + map.pixels.format.channels);
  find_bounds(maps, present);
  const Eigen::MatrixXd covariance = measure_covariance(workers, maps, present);
  const Eigen::VectorXd scales = balance(maps, covariance);
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(scales.asDiagonal() * covariance * scales.asDiagonal());
  const Eigen::ArrayXd variances = solver.eigenvalues().reverse();
  const auto varying = static_cast<int>((variances > kNegligibleShare * variances[0]).count());
  is_complete_ = varying <= most_axes;

  forward_ = backward_ = Eigen::MatrixXd::Zero(scales.size(), std::clamp(varying, 1, most_axes));
  for (int axis = 0; axis < std::min(varying, most_axes); ++axis) {
    Eigen::VectorXd direction = solver.eigenvectors().col(scales.size() - 1 - axis);
    if (direction.sum() < 0) direction = -direction;
    const double amplification =
        std::sqrt(std::sqrt((variances[0] + kNoiseVariance) / (variances[axis] + kNoiseVariance)));
    forward_.col(axis) = scales.cwiseProduct(direction) * amplification;
    // A regression, so that it serves maps without weight too.
    backward_.col(axis) = covariance * forward_.col(axis) / (variances[axis] * amplification * amplification);
  }

  Eigen::ArrayXd largest = Eigen::ArrayXd::Zero(count_tasks(maps[0].pixels.size));
  for_each_run(workers, maps, present, [&](std::int64_t task, std::int64_t /*first*/, Eigen::ArrayXXd& values) {
    largest[task] = std::max(largest[task], transformed(values).abs().maxCoeff());
  });
  const double scale = largest.maxCoeff() > 0 ? kLargestEncoded / largest.maxCoeff() : 1;
  forward_ *= scale;
  backward_ /= scale;
}

/// A few highlights in a float map would leave the rest no bits, so they are clamped. The mean starts as a median.
void ColourSpace::find_bounds(std::span<const MaterialMap> maps, const Mask& present) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  mean_.resize(first_channels_.back());
  bounds_ = {Eigen::ArrayXd::Constant(mean_.size(), -kInfinity), Eigen::ArrayXd::Constant(mean_.size(), kInfinity)};
  const std::int64_t some_pixel =
      std::ranges::find(present.data(), present.data() + present.size(), 1) - present.data();
  for (int column = 0; const MaterialMap& map : maps) {
    const int channels = map.pixels.format.channels;
    for (int channel = 0; channel < channels; ++channel, ++column) {
      read_samples(map.pixels, some_pixel * channels + channel, 1, 1, &mean_[column]);
      if (map.pixels.format.bits != 32) continue;
      const std::vector<float> values = sample_channel(map.pixels, channel, present);
      const double low = values[values.size() / 100];
      const double high = values[values.size() - 1 - values.size() / 100];
      mean_[column] = values[values.size() / 2];
      if (high == low) continue;
      bounds_.low[column] = low - 2 * (high - low);
      bounds_.high[column] = high + 2 * (high - low);
    }
  }
}

/// Sums are about a value that occurs, so a constant channel has no variance at all. It sets the mean and the range.
Eigen::MatrixXd ColourSpace::measure_covariance(const Workers& workers, std::span<const MaterialMap> maps,
                                                const Mask& present) {
  struct Sums {
    Eigen::VectorXd values;
    Eigen::MatrixXd products;
    Bounds range;
  };
  const Eigen::Index channels = mean_.size();
  Sums total{Eigen::VectorXd::Zero(channels), Eigen::MatrixXd::Zero(channels, channels), {mean_, mean_}};
  std::vector<Sums> tasks(count_tasks(maps[0].pixels.size), total);
  for_each_run(workers, maps, present, [&](std::int64_t task, std::int64_t /*first*/, Eigen::ArrayXXd& values) {
    Sums& sums = tasks[task];
    sums.range.low = sums.range.low.min(values.colwise().minCoeff().transpose());
    sums.range.high = sums.range.high.max(values.colwise().maxCoeff().transpose());
    centre(values);
    for (Eigen::Index i = 0; i < channels; ++i) {
      sums.values[i] += values.col(i).sum();
      for (Eigen::Index j = 0; j <= i; ++j) sums.products(i, j) += (values.col(i) * values.col(j)).sum();
    }
  });
  for (const Sums& sums : tasks) {
    total.values += sums.values;
    total.products += sums.products;
    total.range = {total.range.low.min(sums.range.low), total.range.high.max(sums.range.high)};
  }
  const auto count = static_cast<double>(present.size() == 0 ? maps[0].pixels.size.area() : (present != 0).count());
  const Eigen::VectorXd shift = total.values / count;
  mean_ += shift;
  range_ = total.range;
  return Eigen::MatrixXd(total.products.selfadjointView<Eigen::Lower>()) / count - shift * shift.transpose();
}

/// What to multiply each channel by: the maps then vary as their weights do, and white is at least 1 in each.
Eigen::VectorXd ColourSpace::balance(std::span<const MaterialMap> maps, const Eigen::MatrixXd& covariance) const {
  Eigen::VectorXd scales(mean_.size());
  double least_gain = std::numeric_limits<double>::max();
  for (std::size_t index = 0; index < maps.size(); ++index) {
    const auto own = Eigen::seq(first_channels_[index], first_channels_[index + 1] - 1);
    const PixelFormat format = maps[index].pixels.format;
    const double span = (range_.high.min(bounds_.high) - range_.low.max(bounds_.low))(own).maxCoeff();
    const double white = format.bits == 32 && span > 0 ? span : white_of(format);
    const double gain =
        maps[index].weight / std::sqrt(covariance(own, own).trace() / (white * white) + 10 * kNoiseVariance);
    scales(own).setConstant(gain / white);
    if (gain > 0) least_gain = std::min(least_gain, gain);
  }
  return scales / least_gain;
}

void ColourSpace::centre(Eigen::ArrayXXd& values) const {
  for (Eigen::Index i = 0; i < values.cols(); ++i) {
    values.col(i) = values.col(i).max(bounds_.low[i]).min(bounds_.high[i]) - mean_[i];
  }
}

// Encoding is in doubles so that one picture gives one canvas, whether saved as grey or colour, in 8 or 16 bits.
Eigen::ArrayXXd ColourSpace::transformed(Eigen::ArrayXXd& values) const {
  centre(values);
  Eigen::ArrayXXd axes(values.rows(), forward_.cols());
  for (Eigen::Index axis = 0; axis < axes.cols(); ++axis) {
    axes.col(axis) = values.col(0) * forward_(0, axis);
    for (Eigen::Index i = 1; i < values.cols(); ++i) axes.col(axis) += values.col(i) * forward_(i, axis);
  }
  return axes;
}

void ColourSpace::encode(const Workers& workers, std::span<const MaterialMap> maps, const Mask& present,
                         const Canvas& canvas, int first_lane, double share) const {
  for_each_run(workers, maps, present, [&](std::int64_t /*task*/, std::int64_t first, Eigen::ArrayXXd& values) {
    // Truncating a positive number rounds it down, with no call to the maths library.
    constexpr int kLift = 1 << 15;
    const Eigen::ArrayXXi axes =
        ((transformed(values) * share).max(-kLargestEncoded).min(kLargestEncoded) + (kLift + 0.5)).cast<int>();
    with_lanes(canvas, [&](auto lanes) {
      for (int lane = first_lane; lane < lanes; ++lane) {
        std::int16_t* out = canvas.values + first * lanes + lane;
        const int* in = lane - first_lane < channels() ? &axes(0, lane - first_lane) : nullptr;
        for (Eigen::Index i = 0; i < axes.rows(); ++i)
          out[i * lanes] = static_cast<std::int16_t>(in != nullptr ? in[i] - kLift : 0);
      }
    });
  });
}

ColourMap ColourSpace::decoder(int map) const {
  ColourMap colours{};
  for (int row = first_channels_[map], channel = 0; row < first_channels_[map + 1]; ++row, ++channel) {
    colours.offset[channel] = static_cast<float>(mean_[row]);
    for (int axis = 0; axis < channels(); ++axis)
      colours.matrix[channel][axis] = static_cast<float>(backward_(row, axis));
  }
  return colours;
}

Retouching ColourSpace::retouching(int map) const {
  Retouching retouching{.colours = decoder(map)};
  for (int row = first_channels_[map], channel = 0; row < first_channels_[map + 1]; ++row, ++channel) {
    retouching.least[channel] = static_cast<float>(range_.low[row]);
    retouching.most[channel] = static_cast<float>(range_.high[row]);
  }
  return retouching;
}

}  // namespace julesz
