#include "texture/pyramid.hpp"

#include <cmath>

#include "texture/colour_space.hpp"
#include "texture/recipe.hpp"

namespace julesz {
namespace {

template <int kLanes>
void halve(const Workers& workers, const Canvas& fine, const Canvas& coarse) {
  constexpr int kPixelsPerBand = 1 << 14;
  workers.for_each_range(
      coarse.height, ceil_div(kPixelsPerBand, coarse.width), [&](std::int64_t begin, std::int64_t end) {
        for (auto y = static_cast<int>(begin); y < end; ++y) {
          const std::int16_t* upper = fine.at<kLanes>(0, 2 * y);
          const std::int16_t* lower = fine.at<kLanes>(0, 2 * y + 1);
          std::int16_t* __restrict out = coarse.at<kLanes>(0, y);
          for (int x = 0; x < coarse.width; ++x, upper += 2 * kLanes, lower += 2 * kLanes, out += kLanes) {
            for (int i = 0; i < kLanes; ++i) {
              out[i] =
                  static_cast<std::int16_t>((upper[i] + upper[i + kLanes] + lower[i] + lower[i + kLanes] + 2) >> 2);
            }
          }
        }
      });
}

}  // namespace

std::int64_t Pyramid::count_values(Size exemplar, int channels, int levels) {
  std::int64_t pixels = 0;
  for (int level = 0; level < levels; ++level) pixels += exemplar_size_at(exemplar, level).area();
  return pixels * lanes_for(channels);
}

Pyramid::Pyramid(const Workers& workers, const ImageView& exemplar, const ColourSpace& colours, int levels)
    : values_(count_values(exemplar.size, colours.channels(), levels)) {
  for (int level = 0; level < levels; ++level) {
    const Size size = exemplar_size_at(exemplar.size, level);
    const Canvas canvas{values_.data() + count_values(exemplar.size, colours.channels(), level), size.width,
                        size.height, colours.channels()};
    if (level == 0) {
      colours.encode(workers, exemplar, canvas);
    } else {
      with_lanes(canvas, [&](auto lanes) { halve<lanes>(workers, levels_.back(), canvas); });
    }
    levels_.push_back(canvas);
  }
}

Canvas Pyramid::level_in(std::int16_t* copy, int index) const {
  Canvas canvas = levels_[index];
  canvas.values = copy + (canvas.values - values_.data());
  return canvas;
}

Deviations measure_deviations(const Canvas& canvas) {
  constexpr std::int64_t kSamples = 1 << 14;
  // An odd step does not fall in with the power-of-two periods that textures often have.
  const std::int64_t step = (canvas.pixels() / kSamples) | 1;
  Deviations deviations{};
  for (int lane = 0; lane < canvas.channels; ++lane) {
    std::int64_t squares = 0;
    for (std::int64_t pixel = 0; pixel < canvas.pixels(); pixel += step) {
      const std::int64_t value = canvas.values[pixel * canvas.lanes() + lane];
      squares += value * value;
    }
    deviations[lane] = std::sqrt(static_cast<float>(squares) / static_cast<float>(ceil_div(canvas.pixels(), step)));
  }
  return deviations;
}

}  // namespace julesz
