#include "julesz/plot.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <set>

#include "io/extension.hpp"
#include "io/file_errors.hpp"
#include "io/markup.hpp"
#include "io/plot_axis.hpp"
#include "io/write_file.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz {
namespace {

// Each panel has a cell, and a frame within it.
constexpr int kCellWidth = 460;
constexpr int kCellHeight = 280;
constexpr int kLeft = 80;
constexpr int kTop = 8;
constexpr int kWidth = 360;
constexpr int kHeight = 220;
constexpr int kHeadHeight = 64;
constexpr std::size_t kStretches = 2 * std::size_t{kWidth};

/// Okabe and Ito's palette, and then three of Tol's colours.
const char* colour_of(const Curve& curve) {
  constexpr std::array kColours = {"#333333", "#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                   "#e69f00", "#56b4e9", "#882255", "#999933", "#332288"};
  return kColours[static_cast<std::size_t>(curve.colour) % kColours.size()];
}

std::string text_at(double x, double y, std::string_view anchor, std::string_view text, std::string_view more = "") {
  return fmt::format("<text x='{:.1f}' y='{:.1f}' text-anchor='{}'{}>{}</text>\n", x, y, anchor, more,
                     escape_markup(text));
}

/// The indices of the points to draw, in order. A stretch with nothing to show keeps one, for the gap.
std::vector<std::size_t> thin(const Curve& curve, const PlotAxis& across, const PlotAxis& up) {
  const std::size_t count = curve.y.size();
  const std::size_t stretch = (count + kStretches - 1) / kStretches;
  const auto shown = [&](std::size_t index) { return across.can_show(curve.x[index]) && up.can_show(curve.y[index]); };
  std::set<std::size_t> kept;
  for (std::size_t first = 0; first < count; first += stretch) {
    std::size_t lowest = first;
    std::size_t highest = first;
    for (std::size_t index = first; index < std::min(first + stretch, count); ++index) {
      if (!shown(index)) continue;
      if (!shown(lowest) || curve.y[index] < curve.y[lowest]) lowest = index;
      if (!shown(highest) || curve.y[index] > curve.y[highest]) highest = index;
    }
    kept.insert({lowest, highest});
  }
  if (count > 0) kept.insert({0, count - 1});
  return {kept.begin(), kept.end()};
}

/// A point is a stroke of no length, with round ends.
std::string stroke(const Curve& curve, std::string_view path, CurveStyle style) {
  constexpr std::array kPens = {"stroke-width='1.2'", "stroke-width='6'", "stroke-width='1.2' stroke-dasharray='5 4'"};
  if (path.empty()) return "";
  return fmt::format("<path d='{}' fill='none' stroke='{}' {}/>\n", path, colour_of(curve),
                     kPens[static_cast<std::size_t>(style)]);
}

std::string draw_curve(const Curve& curve, const PlotAxis& across, const PlotAxis& up) {
  std::string path;
  std::string bars;
  bool joined = false;
  for (const std::size_t index : thin(curve, across, up)) {
    const double y = curve.y[index];
    if (!across.can_show(curve.x[index]) || !up.can_show(y)) {
      joined = false;
      continue;
    }
    const double x_pixel = across.pixel(curve.x[index]);
    path += fmt::format("{}{:.1f} {:.1f}{}", joined ? 'L' : 'M', x_pixel, up.pixel(y), joined ? "" : "h0");
    joined = curve.style != CurveStyle::kPoints;
    if (!curve.errors.empty() && up.can_show(curve.errors[index])) {
      bars += fmt::format("M{:.1f} {:.1f}h6h-3V{:.1f}h-3h6", x_pixel - 3, up.pixel(y - curve.errors[index]),
                          up.pixel(y + curve.errors[index]));
    }
  }
  return stroke(curve, bars, CurveStyle::kLine) + stroke(curve, path, curve.style);
}

std::string draw_panel(const Panel& panel) {
  PlotAxis across(0, kWidth, panel.logarithmic_x);
  PlotAxis up(kHeight, 0, panel.logarithmic_y);
  if (panel.y_range) {
    for (const double end : *panel.y_range) up.include(end);
  }
  for (const Curve& curve : panel.curves) {
    if (curve.x.size() != curve.y.size() || (!curve.errors.empty() && curve.errors.size() != curve.y.size())) {
      throw InvalidArgument(fmt::format("the arrays of the curve '{}' differ in length", curve.label));
    }
    for (std::size_t index = 0; index < curve.y.size(); ++index) {
      across.include(curve.x[index]);
      if (panel.y_range || curve.style == CurveStyle::kGuide || !across.can_show(curve.x[index])) continue;
      const double error = curve.errors.empty() ? 0 : curve.errors[index];
      for (const double offset : {-error, 0.0, error}) up.include(curve.y[index] + offset);
    }
  }
  across.settle();
  up.settle();

  std::string svg;
  std::string grid;
  for (const Tick& tick : across.ticks()) {
    grid += fmt::format("M{:.1f} 0v{}", tick.pixel, kHeight);
    svg += text_at(tick.pixel, kHeight + 16, "middle", tick.label);
  }
  for (const Tick& tick : up.ticks()) {
    grid += fmt::format("M0 {:.1f}h{}", tick.pixel, kWidth);
    svg += text_at(-6, tick.pixel + 4, "end", tick.label);
  }
  svg += text_at(kWidth / 2.0, kHeight + 35, "middle", panel.x_label);
  svg += text_at(-kHeight / 2.0, 16 - kLeft, "middle", panel.y_label, " transform='rotate(-90)'");
  // An inner <svg> clips what it holds.
  svg += fmt::format("<svg width='{}' height='{}'>\n<path d='{}' stroke='#e6e6e6'/>\n", kWidth, kHeight, grid);
  for (const Curve& curve : panel.curves) svg += draw_curve(curve, across, up);
  return svg + fmt::format("</svg>\n<rect width='{}' height='{}' fill='none' stroke='#888888'/>\n", kWidth, kHeight);
}

std::string draw_legend(const Figure& figure) {
  constexpr int kLetterWidth = 7;
  std::string svg;
  std::set<std::string> listed = {""};
  int x = kLeft;
  for (const Panel& panel : figure.panels) {
    for (const Curve& curve : panel.curves) {
      if (!listed.insert(curve.label).second) continue;
      const bool point = curve.style == CurveStyle::kPoints;
      svg += stroke(curve, fmt::format("M{} 48h{}", point ? x + 18 : x, point ? 0 : 23), curve.style);
      svg += text_at(x + 30, 52, "start", curve.label);
      x += 50 + kLetterWidth * static_cast<int>(curve.label.size());
    }
  }
  return svg;
}

}  // namespace

std::string render_svg(const Figure& figure) {
  const int panels = static_cast<int>(figure.panels.size());
  const int columns = std::max(std::min(figure.columns, panels), 1);
  std::string svg = fmt::format(
      "<svg xmlns='http://www.w3.org/2000/svg' width='{0}' height='{1}' viewBox='0 0 {0} {1}' font-family='sans-serif' "
      "font-size='12' fill='#222222' stroke-linecap='round' stroke-linejoin='round'>\n"
      "<title>{2}</title>\n<rect width='{0}' height='{1}' fill='white'/>\n",
      columns * kCellWidth, kHeadHeight + (panels + columns - 1) / columns * kCellHeight, escape_markup(figure.title));
  svg += text_at(kLeft, 26, "start", figure.title, " font-size='15'") + draw_legend(figure);
  for (int index = 0; index < panels; ++index) {
    svg += fmt::format("<g transform='translate({} {})'>\n{}</g>\n", index % columns * kCellWidth + kLeft,
                       kHeadHeight + index / columns * kCellHeight + kTop, draw_panel(figure.panels[index]));
  }
  return svg + "</svg>\n";
}

void check_plot_writable(const std::filesystem::path& path) {
  check_replaceable(path);
  if (lower_case_extension(path) != ".svg") throw InvalidArgument(cannot_write(path, "its extension must be .svg"));
}

void write_plot(const std::filesystem::path& path, const Figure& figure, const std::atomic<bool>* cancel) {
  const std::string svg = render_svg(figure);
  write_in_pieces(path, [&](const Append& append) { append(std::as_bytes(std::span(svg))); }, cancel);
}

}  // namespace julesz
