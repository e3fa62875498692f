#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "julesz/errors.hpp"
#include "julesz/inference_io.hpp"

namespace julesz {
namespace {

/// What energies are measured against.
struct Reference {
  double level = HUGE_VAL;  ///< The best bound, or else the least energy.
  bool is_bound = false;

  /// A share of zero means nothing.
  [[nodiscard]] bool is_relative() const { return level != 0; }
  /// By more than rounding.
  [[nodiscard]] bool is_below(double energy) const { return energy - level > 1e-12 * std::abs(level); }
  [[nodiscard]] double excess(double energy) const {
    return (energy - level) * (is_relative() ? 100 / std::abs(level) : 1);
  }
};

Reference choose_reference(std::span<const SolveSummary> runs) {
  double bound = -HUGE_VAL;
  double least = HUGE_VAL;
  for (const SolveSummary& run : runs) {
    bound = std::max(bound, run.lower_bound.value_or(-HUGE_VAL));
    least = std::min(least, run.energy);
  }
  return std::isfinite(bound) ? Reference{bound, true} : Reference{least, false};
}

/// A value holds until the next one is found.
Curve staircase(Curve curve, const SolveSummary& run, const auto& value_of) {
  for (const TracePoint& point : run.trace) {
    if (!curve.y.empty()) {
      curve.x.push_back(point.elapsed.count());
      curve.y.push_back(curve.y.back());
    }
    curve.x.push_back(point.elapsed.count());
    curve.y.push_back(value_of(point));
  }
  return curve;
}

/// Ends in a dot, so that a run with one result shows too.
void add_run(Panel& panel, const Curve& line) {
  panel.curves.push_back(line);
  if (line.x.empty()) return;
  panel.curves.push_back(
      {.style = CurveStyle::kPoints, .colour = line.colour, .x = {line.x.back()}, .y = {line.y.back()}});
}

/// A logarithmic axis has no place for zero, so it is drawn at a power of ten below every other excess.
double floor_of_excess(std::span<const SolveSummary> runs, const Reference& reference) {
  double least = HUGE_VAL;
  for (const SolveSummary& run : runs) {
    for (const TracePoint& point : run.trace) {
      if (reference.is_below(point.energy)) least = std::min(least, reference.excess(point.energy));
    }
  }
  return std::isfinite(least) ? std::pow(10, std::ceil(std::log10(least)) - 1) : 1;
}

/// Holds the results of the better half of the runs.
std::optional<std::array<double, 2>> close_range(std::span<const SolveSummary> runs, const Reference& reference) {
  std::vector<double> heights;
  for (const SolveSummary& run : runs) {
    if (reference.is_below(run.energy) && std::isfinite(run.energy)) heights.push_back(run.energy - reference.level);
  }
  if (heights.empty() || runs.size() == 1) return std::nullopt;
  std::ranges::sort(heights);
  const double height = heights[(heights.size() - 1) / 2];
  return std::array{reference.level - (reference.is_bound ? height : 0), reference.level + 2 * height};
}

}  // namespace

Figure plot_traces(std::span<const SolveSummary> runs, std::span<const std::string> names) {
  if (runs.size() != names.size()) throw InvalidArgument("each run needs a name");
  const Reference reference = choose_reference(runs);
  const double floor = floor_of_excess(runs, reference);
  const bool reaches_floor =
      std::ranges::any_of(runs, [&](const auto& run) { return !reference.is_below(run.energy); });
  Panel excess{.x_label = reaches_floor ? "seconds (an excess of 0 is drawn on the lowest line)" : "seconds",
               .y_label = fmt::format("{}above the {}", reference.is_relative() ? "% " : "",
                                      reference.is_bound ? "best bound" : "least energy"),
               .logarithmic_x = true,
               .logarithmic_y = true};
  Panel close{
      .x_label = "seconds", .y_label = "energy", .logarithmic_x = true, .y_range = close_range(runs, reference)};
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const SolveSummary& run = runs[index];
    const Curve pen{.label = names[index], .colour = static_cast<int>(index) + 1};
    add_run(excess, staircase(pen, run, [&](const auto& at) { return std::max(reference.excess(at.energy), floor); }));
    add_run(close, staircase(pen, run, [](const auto& at) { return at.energy; }));
    if (!run.lower_bound) continue;
    close.curves.push_back(staircase({.style = CurveStyle::kGuide, .colour = pen.colour}, run,
                                     [](const auto& at) { return at.lower_bound.value_or(NAN); }));
  }
  if (reference.is_bound) {
    close.curves.push_back({.label = "bound", .style = CurveStyle::kGuide});
    // A guide does not widen the axis, so a speck at the bound does.
    if (!close.y_range) close.curves.push_back({.x = {runs[0].elapsed.count()}, .y = {reference.level}});
  }
  return {.title = "Least energy so far, against time", .panels = {excess, close}};
}

}  // namespace julesz
