#include "texture/cues.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "texture/samples.hpp"

namespace julesz {
namespace {

constexpr int kLineLevels = 3;
constexpr int kHalfLine = 5;
constexpr int kLineAngles = 12;

Plane padded_with_zeros(const Plane& plane, int margin) {
  Plane padded = Plane::Zero(plane.rows() + 2 * margin, plane.cols() + 2 * margin);
  padded.block(margin, margin, plane.rows(), plane.cols()) = plane;
  return padded;
}

/// In deviations: how far the best line through each pixel stands out, on the weaker of its two sides.
Plane line_strength(const Plane& brightness, const Plane& weights) {
  Plane contrast = (brightness - weighted_blur(brightness, weights, 2)) * weights;
  // Lines are thin, so they make the longer tail, whether they are light or dark.
  contrast /=
      std::copysign(std::sqrt(contrast.square().sum() / std::max(weights.sum(), 1.0F) + 1), contrast.cube().sum());
  const Plane padded = padded_with_zeros(contrast, kHalfLine);
  const auto mean_towards = [&](double angle) {
    Plane sum = contrast;
    for (int step = 1; step <= kHalfLine; ++step) {
      sum += padded.block(kHalfLine + std::lround(step * std::sin(angle)),
                          kHalfLine + std::lround(step * std::cos(angle)), sum.rows(), sum.cols());
    }
    return Plane(sum / (kHalfLine + 1));
  };
  Plane best = Plane::Zero(contrast.rows(), contrast.cols());
  for (int turn = 0; turn < kLineAngles; ++turn) {
    const double angle = (turn + 0.01) * std::numbers::pi / kLineAngles;
    best = best.max(mean_towards(angle).min(mean_towards(angle + std::numbers::pi)));
  }
  return best;
}

/// Strong lines over a small part of the picture, and weak ones elsewhere.
bool lines_stand_out(const Plane& strength, const Plane& weights) {
  std::vector<float> values;
  for (Eigen::Index pixel = 0; pixel < strength.size(); ++pixel) {
    if (weights(pixel) > 0) values.push_back(strength(pixel));
  }
  const auto quantile = [&](std::size_t percent) {
    const auto place = values.begin() + static_cast<std::ptrdiff_t>(values.size() * percent / 100);
    std::ranges::nth_element(values, place);
    return *place;
  };
  return !values.empty() && quantile(98) > std::max(1.15F, 1.72F * quantile(90));
}

/// From 1 on a line to 0 at `kHalfLine` pixels from any.
Plane nearness_to_lines(const Plane& strength) {
  constexpr float kLeastStrength = 0.95F;
  Plane nearness = (strength > kLeastStrength).cast<float>();
  for (int round = 1; round < kHalfLine; ++round) {
    const Plane padded = padded_with_zeros(nearness, 1);
    for (int i = 0; i < 9; ++i) {
      const auto fall = static_cast<float>(std::hypot(i % 3 - 1, i / 3 - 1) / kHalfLine);
      nearness = nearness.max(padded.block(i / 3, i % 3, nearness.rows(), nearness.cols()) - fall);
    }
  }
  return nearness;
}

}  // namespace

Cue measure_detail(const Workers& workers, const Pyramid& pyramid) {
  Cue details(pyramid.size());
  for (std::size_t level = 1; level < pyramid.size(); ++level) {
    const Layer& fine = pyramid[level - 1];
    const Layer& coarse = pyramid[level];
    const std::ptrdiff_t lanes = fine.canvas.lanes();
    details[level].resize(coarse.canvas.height, coarse.canvas.width);
    for_each_row(workers, coarse.size(), [&](int y) {
      for (int x = 0; x < coarse.canvas.width; ++x) {
        const int mean = coarse.canvas.values[(std::int64_t{y} * coarse.canvas.width + x) * lanes];
        float squares = 0;
        int count = 0;
        for (int i = 0; i < 4; ++i) {
          const std::int64_t pixel = std::int64_t{2 * y + i / 2} * fine.canvas.width + 2 * x + i % 2;
          if (fine.present.size() > 0 && fine.present(pixel) == 0) continue;
          const auto between = static_cast<float>(fine.canvas.values[pixel * lanes] - mean);
          const float within = level > 1 ? details[level - 1](pixel) : 0;
          squares += between * between + within * within;
          ++count;
        }
        details[level](y, x) = count < 2 ? 0 : std::sqrt(squares / static_cast<float>(count));
      }
    });
  }
  return details;
}

Cue measure_lines(const Atlas& atlas, const Pyramid& pyramid) {
  const int finest = atlas.deepest() + 1 - kLineLevels;
  if (finest < 1) return {};
  const Layer& layer = pyramid[finest];
  Plane nearness = Plane::Zero(layer.canvas.height, layer.canvas.width);
  for (const Tile& tile : atlas.tiles()) {
    const Box box = tile.box.on_level(finest);
    const Plane weights = weights_of(layer.present, box);
    const Plane strength = line_strength(layer.lane(0, box), weights);
    if (&tile == atlas.tiles().data() && !lines_stand_out(strength, weights)) return {};
    box.of(nearness) = nearness_to_lines(strength);
  }
  // Nearness has a deviation of about a third, and is to count for as much as the colours do.
  Cue cue(pyramid.size());
  cue[finest] = nearness * (3.5F * std::min(pyramid[0].deviations()[0], 11000.0F));
  for (std::size_t level = finest + 1; level < cue.size(); ++level) {
    const Size size = pyramid[level].size();
    cue[level] = block_sums(cue[level - 1], 2).topLeftCorner(size.height, size.width) / 4;
  }
  return cue;
}

void add_cue(Layer& layer, const Plane& cue) {
  const Box whole{{}, layer.size()};
  if (layer.canvas.lanes() == 1) {
    Layer wide(layer.size(), 2, std::move(layer.present));
    std::fill_n(wide.values.data(), wide.values.size(), 0);
    wide.set_lane(0, layer.lane(0, whole));
    layer = std::move(wide);
  } else {
    layer.canvas.channels = std::min(layer.canvas.channels + 1, kMaxChannels);
  }
  const Plane weights = weights_of(layer.present, whole);
  layer.set_lane(layer.canvas.channels - 1, (cue - (cue * weights).sum() / weights.sum()) * weights);
}

}  // namespace julesz
