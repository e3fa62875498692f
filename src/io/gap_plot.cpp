#include <fmt/format.h>

#include "julesz/metamers_io.hpp"

namespace julesz {
namespace {

constexpr const char* kGapLabel = "gap, in the exemplar's deviations";

/// Levels share a colour, so that any number of them fits the legend; a break in the line shows each new one.
Panel plot_convergence(std::span<const StepGap> steps) {
  Panel panel{.x_label = fmt::format("step, from level {} to level {} (a line for each)", steps.front().level,
                                     steps.back().level),
              .y_label = kGapLabel,
              .logarithmic_y = true};
  Curve starts{.label = "start of a level", .style = CurveStyle::kPoints, .colour = 3};
  for (std::size_t index = 0; index < steps.size(); ++index) {
    const auto step = static_cast<double>(index + 1);
    if (index == 0 || steps[index].level != steps[index - 1].level) {
      panel.curves.push_back({.label = "before each step", .colour = 3});
      starts.x.push_back(step);
      starts.y.push_back(steps[index].gap);
    }
    panel.curves.back().x.push_back(step);
    panel.curves.back().y.push_back(steps[index].gap);
  }
  panel.curves.push_back(starts);
  return panel;
}

Panel plot_remaining(std::span<const LevelGap> remaining) {
  Panel panel{.x_label = "level (0 is the full size), by fresh filters", .y_label = kGapLabel, .logarithmic_y = true};
  const auto add = [&](Curve curve, double LevelGap::* value) {
    for (const LevelGap& gap : remaining) {
      curve.x.push_back(gap.level);
      curve.y.push_back(gap.*value);
    }
    panel.curves.push_back(curve);
    // The dots show a lone level, and widen the axis to hold a guide.
    panel.curves.push_back({.style = CurveStyle::kPoints, .colour = curve.colour, .x = curve.x, .y = curve.y});
  };
  add({.label = "worst filter", .colour = 2}, &LevelGap::worst);
  add({.label = "mean", .colour = 1}, &LevelGap::mean);
  add({.label = "sampling floor", .style = CurveStyle::kGuide}, &LevelGap::floor);
  return panel;
}

}  // namespace

Figure plot_gaps(std::span<const StepGap> steps, std::span<const LevelGap> remaining) {
  if (steps.empty()) return {.title = "Remaining histogram gaps", .panels = {plot_remaining(remaining)}};
  return {.title = "Histogram gaps during synthesis, and those that remain",
          .panels = {plot_convergence(steps), plot_remaining(remaining)}};
}

}  // namespace julesz
