#include <gmock/gmock.h>

#include <cmath>

#include "julesz/inference_io.hpp"

namespace julesz {
namespace {

using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::Not;
using ::testing::Pointwise;

SolveSummary run_through(double first, double last, std::optional<double> bound = {}) {
  return {.energy = last, .lower_bound = bound, .trace = {{Seconds(0.1), first, bound}, {Seconds(2), last, bound}}};
}

Figure plot(const std::vector<SolveSummary>& runs) {
  return plot_traces(runs, std::vector<std::string>(runs.size(), "a"));
}

TEST(TracePlot, ShowsHugeAndTinyExcessesOverTheBestBound) {
  const Figure figure = plot({run_through(-500, -999.9, -1000), run_through(4000, 3000, -2000)});
  const Panel& excess = figure.panels[0];
  EXPECT_TRUE(excess.logarithmic_y);
  EXPECT_THAT(excess.curves[0].y, Pointwise(DoubleNear(1e-9), {50.0, 50.0, 0.01}));
  EXPECT_THAT(excess.curves[2].y, Pointwise(DoubleNear(1e-9), {500.0, 500.0, 400.0}));
  EXPECT_THAT(*figure.panels[1].y_range, Pointwise(DoubleNear(1e-9), {-1000.1, -999.8}));
  EXPECT_THAT(render_svg(figure), AllOf(HasSubstr(">0.01<"), HasSubstr(">100<")));
}

TEST(TracePlot, DrawsRunsThatReachZeroOrNeverLeaveInfinity) {
  const Figure figure = plot({run_through(5, 0), run_through(HUGE_VAL, HUGE_VAL)});
  EXPECT_THAT(figure.panels[0].curves[0].y, Pointwise(DoubleNear(1e-9), {5, 5, 1}));
  for (const Figure& each : {figure, plot({run_through(HUGE_VAL, HUGE_VAL)})}) {
    EXPECT_THAT(render_svg(each), Not(::testing::ContainsRegex("nan|inf")));
  }
}

}  // namespace
}  // namespace julesz
