#pragma once

#include <fmt/format.h>

#include <random>
#include <vector>

#include "julesz/image.hpp"
#include "kernels/canvas/patch_grid.hpp"
#include "runtime/scheduler.hpp"

namespace julesz::testing {

template <class T>
std::vector<T> random_values(std::int64_t count, int limit, unsigned seed) {
  std::mt19937 generator(seed);
  std::vector<T> values(count);
  for (T& value : values) value = static_cast<T>(static_cast<int>(generator() % (2 * limit + 1)) - limit);
  return values;
}

inline int modulo(int value, int length) { return (value % length + length) % length; }

inline Label label_at(int x, int y) { return {static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y)}; }

template <class Make>
std::vector<Label> label_each(const PatchGrid& grid, const Make& make) {
  std::vector<Label> labels(grid.patches());
  for (int patch = 0; patch < grid.patches(); ++patch) labels[patch] = make(PatchSample::all(grid).corner(patch));
  return labels;
}

inline std::vector<Label> random_labels(const PatchGrid& grid, Size exemplar) {
  std::mt19937 generator(7);
  const auto below = [&](int limit) { return static_cast<int>(generator() % limit); };
  return label_each(grid, [&](Point) {
    const int x = below(exemplar.width - 7);
    return label_at(x, below(exemplar.height - 7));
  });
}

struct DeviceCanvas {
  Buffer<std::int16_t> buffer;
  Canvas canvas;
};

/// A torus on the host, for oracles to read.
struct TestCanvas {
  Size size;
  int channels;
  std::vector<std::int16_t> values;

  /// Noise within `limit`, with zero padding.
  TestCanvas(Size shape, int channel_count, int limit = 0, unsigned seed = 1)
      : size(shape), channels(channel_count), values(random_values<std::int16_t>(size.area() * lanes(), limit, seed)) {
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      if (i % lanes() >= channels) values[i] = 0;
    }
  }

  [[nodiscard]] int lanes() const { return channels == 1 ? 1 : 4; }
  [[nodiscard]] int index(int x, int y, int lane) const {
    return (modulo(y, size.height) * size.width + modulo(x, size.width)) * lanes() + lane;
  }
  [[nodiscard]] int at(int x, int y, int lane) const { return values[index(x, y, lane)]; }
  [[nodiscard]] Canvas shape() const { return {nullptr, size.width, size.height, channels}; }
  [[nodiscard]] std::string name() const {
    return fmt::format("{}x{}, {} channels", size.width, size.height, channels);
  }

  [[nodiscard]] DeviceCanvas upload(Context& context) const {
    DeviceCanvas copy{context.scheduler().upload(values), shape()};
    copy.canvas.values = copy.buffer.data();
    return copy;
  }

  [[nodiscard]] std::int64_t response(Point corner, const std::vector<std::int8_t>& taps, int filter) const {
    std::int64_t sum = 0;
    int tap = filter * 64 * lanes();
    for (int pixel = 0; pixel < 64; ++pixel) {
      for (int lane = 0; lane < lanes(); ++lane)
        sum += taps[tap++] * at(corner.x + pixel % 8, corner.y + pixel / 8, lane);
    }
    return sum;
  }
};

/// The greatest difference between two arrays of numbers.
template <class A, class B>
double largest_error(const std::vector<A>& found, const std::vector<B>& expected) {
  if (found.size() != expected.size()) return std::numeric_limits<double>::infinity();
  double largest = 0;
  for (std::size_t i = 0; i < found.size(); ++i) {
    largest = std::max(largest, std::abs(static_cast<double>(found[i]) - static_cast<double>(expected[i])));
  }
  return largest;
}

}  // namespace julesz::testing
