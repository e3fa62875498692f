#include "texture/lighting.hpp"

#include "texture/samples.hpp"

namespace julesz {
namespace {

constexpr int kLightCells = 48;
// A blur flattens a slope near an edge, so each further round takes out what the last left.
constexpr int kLightRounds = 4;

Plane find_gains(const Plane& values, const Plane& weights) {
  const int cell = ceil_div(std::min(size_of(values).width, size_of(values).height), kLightCells);
  const Plane counts = block_sums(weights, cell);
  const Plane means = block_sums((weights > 0).select(values, 0), cell) / counts.max(1);
  const float overall = (means * counts).sum() / counts.sum();
  Plane gains = Plane::Ones(means.rows(), means.cols());
  if (!(overall > 0)) return gains;
  for (int round = 0; round < kLightRounds; ++round) {
    const double deviation = static_cast<double>(std::min(means.rows(), means.cols())) / 6;
    gains *= overall / weighted_blur(means * gains, counts, deviation).max(overall / 4);
  }
  return gains;
}

}  // namespace

Image evenly_lit(const Workers& workers, const ImageView& picture, const Mask& counted) {
  const Plane weights = weights_of(counted, {{}, picture.size});
  std::vector<Plane> gains(colours_of(picture.format));
  workers.for_each_range(std::ssize(gains), 1, [&](int channel, int /*end*/) {
    gains[channel] = stretched(find_gains(read_channel(picture, channel), weights), picture.size);
  });
  Image even(picture.size, picture.format);
  for_each_row(workers, picture.size, [&](int y) {
    Eigen::ArrayXXf pixels(picture.format.channels, picture.size.width);
    read_row(picture, y, pixels.data());
    for (int channel = 0; const Plane& gain : gains) pixels.row(channel++) *= gain.row(y);
    write_pixels(even.view(), {0, y}, picture.size.width, pixels.data());
  });
  return even;
}

}  // namespace julesz
