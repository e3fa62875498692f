#include "io/plot_axis.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace julesz {
namespace {

constexpr double kMostTicks = 7;
// Leaves room for differences and margins.
constexpr double kLargestValue = 1e300;

/// 1, 2 or 5 times a power of ten.
double round_step(double least) {
  const double power = std::pow(10, std::floor(std::log10(least)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= least) return factor * power;
  }
  return 10 * power;
}

std::string label(double value) { return fmt::format("{:.7g}", value + 0.0); }

}  // namespace

double PlotAxis::scaled(double value) const { return logarithmic_ ? std::log10(value) : value; }

bool PlotAxis::can_show(double value) const { return std::abs(value) < kLargestValue && (!logarithmic_ || value > 0); }

void PlotAxis::include(double value) {
  if (!can_show(value)) return;
  low_ = std::min(low_, scaled(value));
  high_ = std::max(high_, scaled(value));
}

void PlotAxis::settle() {
  if (low_ > high_) low_ = high_ = 0;
  const double magnitude = std::max(std::abs(low_), std::abs(high_));
  // The labels of a narrower range would all read the same.
  const double margin = magnitude < 1 / kLargestValue ? 1 : std::max((high_ - low_) / 25, magnitude * 1e-4);
  low_ -= margin;
  high_ += margin;
}

double PlotAxis::pixel(double value) const {
  // Viewers drop a path with huge coordinates.
  const double share = std::clamp((scaled(value) - low_) / (high_ - low_), -100.0, 100.0);
  return std::lerp(first_pixel_, last_pixel_, share);
}

std::vector<Tick> PlotAxis::ticks() const {
  const double step = std::max(round_step((high_ - low_) / kMostTicks), logarithmic_ ? 1.0 : 0.0);
  std::vector<Tick> ticks;
  for (double index = std::ceil(low_ / step); index * step <= high_; ++index) {
    const double value = logarithmic_ ? std::pow(10, index * step) : index * step;
    ticks.push_back({pixel(value), label(value)});
  }
  if (!logarithmic_ || high_ - low_ > 2) return ticks;
  // Too few powers of ten to read a scale from.
  for (double power = std::floor(low_); power <= high_; ++power) {
    for (const double factor : {2, 5}) {
      const double value = factor * std::pow(10, power);
      if (scaled(value) >= low_ && scaled(value) <= high_) ticks.push_back({pixel(value), label(value)});
    }
  }
  return ticks;
}

}  // namespace julesz
