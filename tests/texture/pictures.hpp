#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <random>
#include <string>
#include <vector>

#include "julesz/errors.hpp"
#include "julesz/synthesis.hpp"

namespace julesz::testing {

/// Pixels that tests can index and compare.
template <class Sample = std::uint8_t>
struct Picture {
  Size size;
  int channels = 1;
  std::vector<Sample> samples = std::vector<Sample>(size.area() * channels);

  [[nodiscard]] auto at(int x, int y, int channel = 0) const {
    return +samples[(y % size.height * size.width + x % size.width) * channels + channel];
  }
  [[nodiscard]] ImageView view() const { return {samples.data(), size, {channels, 8 * sizeof(Sample)}}; }
  [[nodiscard]] MutableImageView view() { return {samples.data(), size, {channels, 8 * sizeof(Sample)}}; }
  bool operator==(const Picture&) const = default;
};

/// Each sample is `paint(x, y, channel)`.
template <class Sample = std::uint8_t, class Paint>
Picture<Sample> painted(Size size, int channels, Paint paint) {
  Picture<Sample> picture{size, channels};
  for (int i = 0; Sample& sample : picture.samples) {
    sample = static_cast<Sample>(paint(i / channels % size.width, i / channels / size.width, i % channels));
    ++i;
  }
  return picture;
}

/// Soft, grainy, reddish spots of radius 6 that never touch, on dark blue. They do not tile.
inline Picture<> spots(Size size, int channels) {
  std::mt19937 generator(11);
  std::vector<std::pair<int, int>> centres;
  const auto nearest = [&](int x, int y) {
    double least = 99;
    for (const auto& [u, v] : centres) least = std::min(least, std::sqrt((x - u) * (x - u) + (y - v) * (y - v)));
    return least;
  };
  for (int attempt = 0; attempt < size.area() / 16; ++attempt) {
    const auto x = static_cast<int>(generator() % size.width);
    const auto y = static_cast<int>(generator() % size.height);
    if (nearest(x, y) > 18) centres.emplace_back(x, y);
  }
  return painted(size, channels, [&](int x, int y, int channel) {
    const double inside = std::clamp((7 - nearest(x, y)) / 2, 0.0, 1.0);
    return 20 + 20 * channel + inside * (190 - 50 * channel) + static_cast<double>(generator() % 12);
  });
}

/// From 0 to 1, and unrelated from one place to the next.
inline double speckle(int x, int y, int seed = 0) {
  std::uint32_t bits = x * 0x9e3779b1U + y * 0x85ebca77U + seed * 0xc2b2ae3dU;
  for (int round = 0; round < 2; ++round) bits = (bits ^ bits >> 15U) * 0x2c1b3c6dU;
  return (bits >> 8U) * 0x1p-24;
}

/// Smooth and from 0 to 1, with features about a unit across.
inline double clouds(double x, double y, int seed = 0) {
  // The lattice is bent, so that it shows less.
  const double u = 0.8 * x + 0.6 * y + 0.4 * std::sin(0.9 * y + seed) + 1000;
  const double v = 0.8 * y - 0.6 * x + 0.4 * std::sin(0.7 * x) + 1000;
  const auto column = static_cast<int>(u);
  const auto row = static_cast<int>(v);
  const auto eased = [](double t) { return t * t * (3 - 2 * t); };
  const auto along = [&](int j) {
    return std::lerp(speckle(column, j, seed), speckle(column + 1, j, seed), eased(u - column));
  };
  return std::lerp(along(row), along(row + 1), eased(v - row));
}

/// A wave from -1 to 1, whose crests are the rows.
inline double ripple(int x, int y, Rhythm rows) {
  const double angle = rows.angle * std::numbers::pi / 180;
  return std::cos(2 * std::numbers::pi * (x * std::sin(angle) + y * std::cos(angle)) / rows.period);
}

/// Courses 12 high, of bricks 24 long that vary in shade. The mortar is above 200, and the bricks below 140.
inline Picture<> bricks(Size size, int channels = 1) {
  return painted(size, channels, [](int x, int y, int channel) {
    const int along = x + y / 12 % 2 * 12;
    const bool is_mortar = y % 12 < 3 || along % 24 < 2;
    return (is_mortar ? 215 : 70 + 40 * speckle(along / 24, y / 12) - 25 * channel) + 20 * speckle(x, y, channel);
  });
}

template <class Value>
double mean_over(Size size, const Value& value) {
  double sum = 0;
  for (int i = 0; i < size.area(); ++i) sum += value(i % size.width, i / size.width);
  return sum / static_cast<double>(size.area());
}

template <class First, class Second>
double correlation_over(Size size, const First& first, const Second& second) {
  const auto covariance = [&](const auto& a, const auto& b) {
    return mean_over(size, [&](int x, int y) { return 1.0 * a(x, y) * b(x, y); }) -
           mean_over(size, a) * mean_over(size, b);
  };
  return covariance(first, second) / std::sqrt(covariance(first, first) * covariance(second, second));
}

template <class Sample>
auto channel_of(const Picture<Sample>& picture, int channel = 0) {
  return [&picture, channel](int x, int y) { return picture.at(x, y, channel); };
}

/// The mean step into column `x`, or row `x`, on the torus.
inline double step_into(const Picture<>& picture, int x, bool rows) {
  const int length = rows ? picture.size.width : picture.size.height;
  const int before = x - 1 + (rows ? picture.size.height : picture.size.width);
  double sum = 0;
  for (int i = 0; i < length; ++i) {
    sum +=
        rows ? std::abs(picture.at(i, x) - picture.at(i, before)) : std::abs(picture.at(x, i) - picture.at(before, i));
  }
  return sum / length;
}

/// The message of the `Error` that `call` throws.
template <class Error = InvalidArgument, class Call>
std::string refusal_of(const Call& call) {
  try {
    call();
  } catch (const Error& error) {
    return error.what();
  }
  return "nothing was refused";
}

template <class Sample>
Picture<Sample> synthesised(Context& context, const Picture<Sample>& exemplar, Size size,
                            const SynthesisOptions& options = {}) {
  Picture<Sample> texture{size, exemplar.channels};
  synthesize(context, exemplar.view(), texture.view(), options);
  return texture;
}

}  // namespace julesz::testing
