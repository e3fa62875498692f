#include "texture/bands.hpp"

#include "kernels/canvas/operations.hpp"
#include "texture/samples.hpp"

namespace julesz {
namespace {

// The cubic's reach, in coarse pixels.
constexpr int kCubicMargin = 2;

/// Draws the present pixels out over the absent ones, as far as the cubic reaches.
template <int kLanes>
void spread_into_gaps(const Canvas& canvas, Mask present) {
  for (int round = 0; round < 2 * kCubicMargin; ++round) {
    const Mask before = present;
    for (int y = 0; y < canvas.height; ++y) {
      for (int x = 0; x < canvas.width; ++x) {
        if (before(y, x) != 0) continue;
        for (const Point from : {Point{x - 1, y}, Point{x + 1, y}, Point{x, y - 1}, Point{x, y + 1}}) {
          if (std::min(from.x, from.y) < 0 || from.x == canvas.width || from.y == canvas.height ||
              before(from.y, from.x) == 0)
            continue;
          std::copy_n(canvas.at<kLanes>(from.x, from.y), kLanes, canvas.at<kLanes>(x, y));
          present(y, x) = 1;
        }
      }
    }
  }
}

/// `box` of a layer, with its edges drawn out over a margin, so that enlarging it as a torus does no harm.
template <int kLanes>
Layer with_margin(const Workers& workers, const Layer& layer, const Box& box) {
  constexpr int kMargins = 2 * kCubicMargin + 1;  // One more for an odd side's last pixel.
  const bool has_gaps = layer.present.size() > 0 && box.of(layer.present).minCoeff() == 0;
  const Size size{box.size.width + kMargins, box.size.height + kMargins};
  Layer padded(size, layer.canvas.channels, has_gaps ? Mask(size.height, size.width) : Mask());
  for_each_row(workers, size, [&](int y) {
    const int row = box.corner.y + std::clamp(y - kCubicMargin, 0, box.size.height - 1);
    for (int x = 0; x < size.width; ++x) {
      const int column = box.corner.x + std::clamp(x - kCubicMargin, 0, box.size.width - 1);
      std::copy_n(layer.canvas.at<kLanes>(column, row), kLanes, padded.canvas.at<kLanes>(x, y));
      if (has_gaps) padded.present(y, x) = layer.present(row, column);
    }
  });
  if (has_gaps) spread_into_gaps<kLanes>(padded.canvas, padded.present);
  return padded;
}

}  // namespace

Layer band_of(const Workers& workers, const Atlas& atlas, const Pyramid& pyramid, int level) {
  const Canvas& fine = pyramid[level].canvas;
  Layer band(pyramid[level].size(), fine.channels);
  if (atlas.tiles().size() > 1) std::fill_n(band.values.data(), band.values.size(), 0);
  with_lanes(fine, [&](auto lanes) {
    for (const Tile& tile : atlas.tiles()) {
      const Box box = tile.box.on_level(level);
      const Layer coarse = with_margin<lanes>(workers, pyramid[level + 1], box.on_level(1));
      const Layer smooth({2 * coarse.canvas.width, 2 * coarse.canvas.height}, fine.channels);
      Upsample{coarse.canvas, smooth.canvas}.run(workers);
      for_each_row(workers, box.size, [&](int y) {
        const std::int16_t* sharp = fine.at<lanes>(box.corner.x, box.corner.y + y);
        const std::int16_t* blurred = smooth.canvas.at<lanes>(2 * kCubicMargin, 2 * kCubicMargin + y);
        std::transform(
            sharp, sharp + box.size.width * lanes, blurred, band.canvas.at<lanes>(box.corner.x, box.corner.y + y),
            [](int a, int b) { return static_cast<std::int16_t>(std::clamp(a - b, -kLargestPasted, kLargestPasted)); });
      });
    }
  });
  return band;
}

}  // namespace julesz
