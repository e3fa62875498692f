#include "bench/pebbles.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/canvas/canvas.hpp"
#include "kernels/random/draws.hpp"

namespace julesz::bench {

Image draw_pebbles(Size size, int channels) {
  constexpr int kSpacing = 24;
  const Draws draws{.seed = 1962};
  Image image(size, {.channels = channels});
  auto* sample = static_cast<std::uint8_t*>(image.view().pixels);
  for (int pixel = 0; pixel < size.area(); ++pixel) {
    const Point at{pixel % size.width + kSpacing, pixel / size.width + kSpacing};
    double nearest = 2 * kSpacing;
    std::uint32_t tint = 0;
    for (int neighbour = 0; neighbour < 9; ++neighbour) {
      const Point cell{at.x / kSpacing + neighbour % 3 - 1, at.y / kSpacing + neighbour / 3 - 1};
      const RandomBlock random = draws.at(std::int64_t{cell.y} * size.width + cell.x);
      const double distance = std::hypot(uniform_between(random.words[0], cell.x, cell.x + 1) * kSpacing - at.x,
                                         uniform_between(random.words[1], cell.y, cell.y + 1) * kSpacing - at.y);
      if (distance < nearest) tint = random.words[2];
      nearest = std::min(nearest, distance);
    }
    const double light = std::max(0.1, 1 - std::pow(nearest / kSpacing * std::numbers::sqrt2, 2));
    const double speckle = uniform_between(draws.at(pixel, 1).words[0], 0, 24);
    for (int channel = 0; channel < channels; ++channel, tint >>= 6U) {
      *sample++ = static_cast<std::uint8_t>(light * (160 + (tint & 63U)) + speckle);
    }
  }
  return image;
}

}  // namespace julesz::bench
