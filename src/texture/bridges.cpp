#include "texture/bridges.hpp"

#include <array>
#include <cmath>

#include "kernels/canvas/canvas.hpp"

namespace julesz {
namespace {

constexpr int kLongestBridge = 64;
constexpr auto kDirections = std::to_array<Point>({{1, 0}, {0, 1}, {1, 1}, {1, -1}, {2, 1}, {1, 2}, {2, -1}, {1, -2}});

/// How many steps lead to a known pixel, or 0 if none is in reach.
int steps_to_shore(const Plane& weights, Point from, Point step) {
  for (int steps = 1; steps <= kLongestBridge; ++steps) {
    const Point at{from.x + steps * step.x, from.y + steps * step.y};
    if (std::min(at.x, at.y) < 0 || at.x >= weights.cols() || at.y >= weights.rows()) break;
    if (weights(at.y, at.x) > 0) return steps;
  }
  return 0;
}

/// `mismatch` is the squared difference between a bridge's ends, over the picture's variance.
float trust_in(float mismatch, float length) {
  constexpr float kAlike = 0.02F;
  return 1 / ((mismatch + kAlike) * (mismatch + kAlike) * length);
}

}  // namespace

std::vector<Plane> bridged(const std::vector<Plane>& channels, const Plane& weights) {
  std::vector<Plane> guesses;
  float variance = 1;
  for (const Plane& channel : channels) {
    const Plane& smooth = guesses.emplace_back(filled_in(channel, weights));
    variance += (smooth - smooth.mean()).square().mean();
  }
  const auto values_at = [&](int x, int y) {
    Eigen::Array4f values = Eigen::Array4f::Zero();
    for (int i = 0; const Plane& guess : guesses) values[i++] = guess(y, x);
    return values;
  };
  for (int y = 0; y < weights.rows(); ++y) {
    for (int x = 0; x < weights.cols(); ++x) {
      if (weights(y, x) > 0) continue;
      float total = trust_in(0.5F, kLongestBridge / 4.0F);
      Eigen::Array4f sum = total * values_at(x, y);
      for (const Point step : kDirections) {
        const int ahead = steps_to_shore(weights, {x, y}, step);
        const int behind = steps_to_shore(weights, {x, y}, {-step.x, -step.y});
        if (ahead == 0 || behind == 0) continue;
        const Eigen::Array4f from = values_at(x - behind * step.x, y - behind * step.y);
        const Eigen::Array4f change = values_at(x + ahead * step.x, y + ahead * step.y) - from;
        const auto steps = static_cast<float>(ahead + behind);
        const float trust =
            trust_in(change.square().sum() / variance, steps * static_cast<float>(std::hypot(step.x, step.y)));
        sum += trust * (from + change * (static_cast<float>(behind) / steps));
        total += trust;
      }
      for (int i = 0; Plane& guess : guesses) guess(y, x) = sum[i++] / total;
    }
  }
  return guesses;
}

}  // namespace julesz
