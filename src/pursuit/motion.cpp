#include "pursuit/motion.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace julesz {
namespace {

constexpr int kTopTrackedSpeed = 4;
/// The mean squared difference that noise and rounding leave between frames that match.
constexpr double kLeastError = 4;
/// Neighbouring differences are far from independent, so a window counts as only this many.
constexpr double kIndependentPixels = 8;

/// Between the middle of each frame and the next frame, moved back by the velocity.
double mean_squared_difference(std::span<const float> luma, int side, int frames, int reach, int dx, int dy) {
  const int window = side - 2 * reach;
  std::vector<float> by_column(window);
  for (int frame = 0; frame + 1 < frames; ++frame) {
    for (int y = reach; y < side - reach; ++y) {
      const float* before = &luma[(frame * side + y) * side + reach];
      const float* after = before + (side + dy) * side + dx;
      for (int x = 0; x < window; ++x) by_column[x] += (after[x] - before[x]) * (after[x] - before[x]);
    }
  }
  return std::accumulate(by_column.begin(), by_column.end(), 0.0) / (window * window * (frames - 1));
}

}  // namespace

double intrackability(std::span<const float> luma, int side, int frames) {
  const int reach = std::min(kTopTrackedSpeed, side / 4);
  std::vector<double> errors;
  for (int dy = -reach; dy <= reach; ++dy) {
    for (int dx = -reach; dx <= reach; ++dx)
      errors.push_back(mean_squared_difference(luma, side, frames, reach, dx, dy));
  }
  // The noise is whatever the best velocity leaves. With a fixed one, fire would seem to have a sure velocity.
  const double least = std::ranges::min(errors);
  double total = 0;
  double surprise = 0;
  for (const double error : errors) {
    const double excess = kIndependentPixels * (error - least) / (2 * (least + kLeastError));
    total += std::exp(-excess);
    surprise += excess * std::exp(-excess);
  }
  return (std::log(total) + surprise / total) / std::log(2.0);
}

}  // namespace julesz
