#pragma once

#include <limits>
#include <string>
#include <vector>

namespace julesz {

struct Tick {
  double pixel = 0;
  std::string label;
};

/// Maps values to pixels, widening to show each value that it is told of.
class PlotAxis {
 public:
  PlotAxis(double first_pixel, double last_pixel, bool logarithmic)
      : first_pixel_(first_pixel), last_pixel_(last_pixel), logarithmic_(logarithmic) {}

  [[nodiscard]] bool can_show(double value) const;
  void include(double value);
  /// Adds the margins. Call it once, after every `include` and before the rest.
  void settle();

  [[nodiscard]] double pixel(double value) const;
  [[nodiscard]] std::vector<Tick> ticks() const;

 private:
  [[nodiscard]] double scaled(double value) const;

  double first_pixel_;
  double last_pixel_;
  bool logarithmic_;
  double low_ = std::numeric_limits<double>::infinity();
  double high_ = -std::numeric_limits<double>::infinity();
};

}  // namespace julesz
