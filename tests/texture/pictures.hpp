#pragma once

#include <algorithm>
#include <cmath>
#include <random>
#include <vector>

#include "julesz/synthesis.hpp"

namespace julesz::testing {

/// Pixels that tests can index and compare.
template <class Sample = std::uint8_t>
struct Picture {
  Size size;
  int channels = 1;
  std::vector<Sample> samples = std::vector<Sample>(size.area() * channels);

  [[nodiscard]] int at(int x, int y, int channel = 0) const {
    return samples[(y % size.height * size.width + x % size.width) * channels + channel];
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

template <class Sample>
Picture<Sample> synthesised(Context& context, const Picture<Sample>& exemplar, Size size,
                            const SynthesisOptions& options = {}) {
  Picture<Sample> texture{size, exemplar.channels};
  synthesize(context, exemplar.view(), texture.view(), options);
  return texture;
}

}  // namespace julesz::testing
