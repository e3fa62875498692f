#include "julesz/plot.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <numeric>

#include "julesz/errors.hpp"

namespace julesz::testing {
namespace {

using ::testing::ContainsRegex;
using ::testing::HasSubstr;
using ::testing::Not;

std::string render(const Curve& curve, bool logarithmic = false) {
  return render_svg({.panels = {{.logarithmic_x = logarithmic, .curves = {curve}}}});
}

TEST(Plot, EscapesText) {
  const std::string svg = render_svg({.title = "<a>&\x01", .panels = {{"<b>", "<b>", false, {{.label = "<b>"}}}}});
  EXPECT_THAT(svg, HasSubstr(">&#60;a&#62;&#38; <"));
  EXPECT_THAT(svg, Not(HasSubstr("<b>")));
}

TEST(Plot, ThinsALongSeriesAndKeepsItsExtremes) {
  Curve curve{.x = std::vector<double>(1'000'000), .y = std::vector<double>(1'000'000)};
  std::iota(curve.x.begin(), curve.x.end(), 0);
  curve.y[123'457] = 1;
  curve.y[123'458] = -1;
  const std::string svg = render(curve);
  EXPECT_LT(svg.size(), 30'000U);
  // The frame is 220 high, with margins of a 27th of that.
  EXPECT_THAT(svg, ContainsRegex("L[0-9.]+ 8\\.1L[0-9.]+ 211\\.9L"));
}

TEST(Plot, LeavesAGapForWhatItCannotShow) {
  EXPECT_THAT(render({.x = {0, 1, 2, 3, 4}, .y = {0, 1, NAN, 1, 0}}),
              ContainsRegex("'M[0-9. ]+h0L[0-9. ]+M[0-9. ]+h0L"));
}

TEST(Plot, DrawsErrorBarsWithinTheFrame) {
  EXPECT_THAT(render({.style = CurveStyle::kPoints, .x = {1}, .y = {5}, .errors = {2}}), HasSubstr("211.9h6h-3V8.1"));
}

TEST(Plot, SurvivesAnyRange) {
  const std::vector<std::vector<double>> ranges = {
      {}, {0}, {-2, -2}, {1, 1 + 1e-15}, {5e-324, 1e-323}, {-1e308, 1e308}, {-1e299, 1e299}, {NAN, INFINITY}};
  for (const std::vector<double>& values : ranges) {
    for (const bool logarithmic : {false, true}) {
      const std::string svg = render({.x = values, .y = values, .errors = values}, logarithmic);
      EXPECT_THAT(svg, Not(ContainsRegex("nan|inf")));
      EXPECT_LT(svg.size(), 5000U);
    }
  }
}

TEST(Plot, RefusesArraysOfUnequalLength) {
  EXPECT_THROW(render({.x = {1, 2}, .y = {1}}), InvalidArgument);
  EXPECT_THROW(render({.x = {1}, .y = {1}, .errors = {1, 2}}), InvalidArgument);
}

}  // namespace
}  // namespace julesz::testing
