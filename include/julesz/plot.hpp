// Line plots as SVG, in the library julesz::io.
#pragma once

#include <array>
#include <atomic>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

namespace julesz {

enum class CurveStyle : std::uint8_t {
  kLine,
  kPoints,  ///< With error bars, if there are errors.
  kGuide,   ///< A dashed line that does not widen the y axis, so it may run off to infinity.
};

/// A point that is not finite, or not positive on a logarithmic axis, leaves a gap.
struct Curve {
  std::string label;  ///< For the legend, which lists each label once.
  CurveStyle style = CurveStyle::kLine;
  int colour = 0;  ///< 0 is dark grey; the others differ from their neighbours to colour-blind eyes too.
  std::vector<double> x;
  std::vector<double> y;
  std::vector<double> errors;  ///< Half the height of each bar, or empty.
};

struct Panel {
  std::string x_label;
  std::string y_label;
  bool logarithmic_x = false;
  std::vector<Curve> curves;
  bool logarithmic_y = false;
  std::optional<std::array<double, 2>> y_range;  ///< In place of the range of the curves.
};

struct Figure {
  std::string title;
  int columns = 2;
  std::vector<Panel> panels;  ///< Row by row.
};

/// A long curve is thinned to the lowest and highest points of each short stretch. Text must be UTF-8.
/// Throws InvalidArgument if a curve's arrays differ in length.
std::string render_svg(const Figure& figure);

/// Throws InvalidArgument unless `path` ends in .svg and can be written.
void check_plot_writable(const std::filesystem::path& path);

/// Writes as `write_file` does.
void write_plot(const std::filesystem::path& path, const Figure& figure, const std::atomic<bool>* cancel = nullptr);

}  // namespace julesz
