#include "io/clusters/tiles.hpp"

#include <algorithm>
#include <vector>

namespace julesz {
namespace {

constexpr int kMostFrames = 8;
constexpr int kMostBars = 64;
constexpr int kLeastChartWidth = 24;
constexpr int kChartHeight = 16;
constexpr std::uint8_t kPaper = 238;
constexpr std::uint8_t kInk = 50;

}  // namespace

DrawnRange DrawnRange::of(std::span<const float> values) {
  constexpr std::size_t kMostSamples = 1 << 14;
  constexpr std::size_t kPrimeStep = 1'000'003;  // Visits every column, whatever the length of a row.
  std::vector<float> samples(std::min(values.size(), kMostSamples));
  if (samples.empty()) return {};
  for (std::size_t index = 0; index < samples.size(); ++index)
    samples[index] = values[index * kPrimeStep % values.size()];
  const auto ranked = [&](std::size_t rank) {
    std::nth_element(samples.begin(), samples.begin() + rank, samples.end());
    return samples[rank];
  };
  const std::size_t clipped = samples.size() / 1000;
  if (const DrawnRange range{ranked(clipped), ranked(samples.size() - 1 - clipped)}; range.low < range.high)
    return range;
  const auto [low, high] = std::ranges::minmax(values);
  if (low < high) return {low, high};
  return low == 0 ? DrawnRange{-1, 1} : DrawnRange{std::min(low, 0.0F), std::max(low, 0.0F)};
}

int TilePainter::frames_shown() const { return std::min(shape_->frames, kMostFrames); }
int TilePainter::bars() const { return std::min(dimensions_, kMostBars); }

Size TilePainter::size(int zoom) const {
  if (shape_) return {frames_shown() * shape_->side * zoom, shape_->side * zoom};
  return {(kLeastChartWidth + bars() - 1) / bars() * bars() * zoom, kChartHeight * zoom};
}

void TilePainter::paint(std::span<const float> values, DrawnRange range, int zoom, const MutableImageView& sheet,
                        int left, int top) const {
  const Size tile = size(zoom);
  const int depth = sheet.format.channels;
  const auto line = [&](int y) {
    return static_cast<std::uint8_t*>(sheet.pixels) + (std::int64_t{top + y} * sheet.size.width + left) * depth;
  };
  if (!shape_) {
    const auto height_of = range.scale_to(tile.height - 1);
    const int width = tile.width / bars();
    for (int bar = 0; bar < bars(); ++bar) {
      const int first = bar * dimensions_ / bars();
      const auto [low, high] = std::ranges::minmax(values.subspan(first, (bar + 1) * dimensions_ / bars() - first));
      const int from = height_of(std::min(low, 0.0F));
      const int to = height_of(std::max(high, 0.0F));
      for (int y = 0; y < tile.height; ++y) {
        std::fill_n(line(tile.height - 1 - y) + bar * width * depth, width * depth,
                    y >= from && y <= to ? kInk : kPaper);
      }
    }
    return;
  }
  const auto grey_of = range.scale_to(255);
  const auto [side, channels, frames] = *shape_;
  const int channel_step = channels == 3 ? 1 : 0;
  for (int y = 0; y < side; ++y) {
    std::uint8_t* out = line(y * zoom);
    for (int shown = 0; shown < frames_shown(); ++shown) {
      const float* pixel = &values[(shown * frames / frames_shown() * side + y) * side * channels];
      for (int x = 0; x < side; ++x, pixel += channels) {
        for (int channel = 0; channel < depth; ++channel) *out++ = grey_of(pixel[channel * channel_step]);
        for (int copy = depth; copy < zoom * depth; ++copy, ++out) *out = out[-depth];
      }
    }
    for (int copy = 1; copy < zoom; ++copy) std::copy(line(y * zoom), out, line(y * zoom + copy));
  }
}

}  // namespace julesz
