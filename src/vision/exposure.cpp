#include "vision/exposure.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/stereo/operations.hpp"

namespace julesz {
namespace {

struct Levels {
  float white = 1;
  std::array<float, 3> means{};
};

template <class Sample>
Levels measure(const Sample* samples, std::int64_t pixels, int channels) {
  std::array<std::int64_t, 3> sums{};
  Sample brightest = 1;
  for (std::int64_t pixel = 0; pixel < pixels; ++pixel) {
    for (int channel = 0; channel < 3; ++channel) {
      const Sample sample = samples[pixel * channels + (channels < 3 ? 0 : channel)];
      sums[channel] += sample;
      brightest = std::max(brightest, sample);
    }
  }
  // Cameras often fill only 10 or 12 of 16 bits.
  Levels levels{sizeof(Sample) == 1 ? 255.0F : brightest};
  std::ranges::transform(sums, levels.means.begin(),
                         [=](std::int64_t sum) { return static_cast<double>(sum) / static_cast<double>(pixels); });
  return levels;
}

Levels measure(const ImageView& image, bool as_grey) {
  Levels levels =
      image.format.bits == 8
          ? measure(static_cast<const std::uint8_t*>(image.pixels), image.size.area(), image.format.channels)
          : measure(static_cast<const std::uint16_t*>(image.pixels), image.size.area(), image.format.channels);
  if (as_grey) levels.means.fill(grey_of(levels.means[0], levels.means[1], levels.means[2]));
  return levels;
}

}  // namespace

std::array<Gains, 2> match_exposures(const ImageView& left, const ImageView& right, bool as_grey) {
  // The views' means differ by a few levels just because each sees a strip that the other does not.
  constexpr float kUsualGap = 4;
  Levels first = measure(left, as_grey);
  Levels second = measure(right, as_grey);
  if (left.format.bits == right.format.bits) first.white = second.white = std::max(first.white, second.white);
  std::array<Gains, 2> gains;
  gains[0].fill(255 / first.white);
  gains[1].fill(255 / second.white);
  for (int channel = 0; channel < 3; ++channel) {
    const float wanted = first.means[channel] * gains[0][channel];
    const float found = second.means[channel] * gains[1][channel];
    if (std::abs(wanted - found) > kUsualGap && std::min(wanted, found) > 0) gains[1][channel] *= wanted / found;
  }
  return gains;
}

}  // namespace julesz
