#include "primitives/family_grid.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

namespace julesz {
namespace {

/// The side of the patch in which the lengths below are pixels.
constexpr float kUsualSide = 16;
constexpr float kDegree = std::numbers::pi_v<float> / 180;

struct Axis {
  int count = 1;
  int per_start = 1;  ///< The middle one of each run of this many is a start.
};

struct Plan {
  std::array<Axis, 4> axes;
  float step;
  float degrees;               ///< Between angles.
  std::array<float, 4> forms;  ///< An edge's blurs, a bar's or a blob's widths, or a vertex's openings in degrees.
};

// Vertices keep to the middle of the patch, so that all their arms show and they cannot pass for edges.
constexpr auto kPlans = std::to_array<Plan>({
    {.axes = {{{27, 3}, {}, {48, 3}, {4, 4}}}, .step = 0.5F, .degrees = 3.75F, .forms = {0.4F, 0.8F, 1.4F, 2.5F}},
    {.axes = {{{21, 3}, {}, {48, 3}, {4, 2}}}, .step = 0.5F, .degrees = 3.75F, .forms = {1, 2, 3, 4.5F}},
    {.axes = {{{9, 3}, {9, 3}, {36, 3}, {3, 1}}}, .step = 1, .degrees = 10, .forms = {60, 90, 120}},
    {.axes = {{{9, 2}, {9, 2}, {24, 2}, {2, 1}}}, .step = 1, .degrees = 15, .forms = {90, 120}},
    {.axes = {{{9, 1}, {9, 1}, {}, {3, 3}}}, .step = 1, .degrees = 0, .forms = {2.5F, 4.5F, 7}},
});

const Plan& plan_of(Family family) { return kPlans[std::to_underlying(family)]; }

}  // namespace

FamilyGrid::FamilyGrid(Family family, int side) : family_(family), scale_(static_cast<float>(side) / kUsualSide) {}

std::array<int, 4> FamilyGrid::axes() const {
  const auto& [x, y, angle, form] = plan_of(family_).axes;
  return {x.count, y.count, angle.count, form.count};
}

int FamilyGrid::size() const {
  const auto [x, y, angle, form] = axes();
  return x * y * angle * form;
}

float FamilyGrid::step() const { return plan_of(family_).step * scale_; }

std::array<int, 4> FamilyGrid::places_of(int geometry) const {
  std::array<int, 4> places = axes();
  for (int& place : places) place = std::exchange(geometry, geometry / place) % place;
  return places;
}

Primitive FamilyGrid::at(int geometry) const {
  const Plan& plan = plan_of(family_);
  const auto [x, y, angle, form] = places_of(geometry);
  const auto position = [&](int place, int axis) {
    const int from_middle = place - plan.axes[axis].count / 2;
    return static_cast<float>(from_middle) * step();
  };
  // The first start lies along the x axis.
  const int turns = angle - plan.axes[2].per_start / 2;
  Primitive primitive{.family = family_,
                      .x = position(x, 0),
                      .y = position(y, 1),
                      .angle = static_cast<float>(turns) * plan.degrees * kDegree};
  // Where positions are more than a pixel apart, a softer boundary errs less than a sharp one in the wrong place.
  primitive.blur *= std::max(step(), 1.0F);
  if (family_ == Family::kEdge || family_ == Family::kBar) {
    primitive.y = primitive.x * std::cos(primitive.angle);
    primitive.x *= -std::sin(primitive.angle);
  }
  if (family_ == Family::kEdge) {
    primitive.blur = plan.forms[form];
  } else if (family_ == Family::kBar || family_ == Family::kBlob) {
    primitive.width = plan.forms[form] * scale_;
  } else {
    primitive.opening = plan.forms[form] * kDegree;
    // A vertex opens about its middle, so that neighbouring forms are as alike as they can be.
    primitive.angle -= (primitive.opening - 90 * kDegree) * static_cast<float>(region_count(family_) - 1) / 2;
  }
  return primitive;
}

std::vector<int> FamilyGrid::starts() const {
  std::vector<int> starts;
  for (int geometry = 0; geometry < size(); ++geometry) {
    if (std::ranges::equal(places_of(geometry), plan_of(family_).axes,
                           [](int place, Axis axis) { return place % axis.per_start == axis.per_start / 2; })) {
      starts.push_back(geometry);
    }
  }
  return starts;
}

}  // namespace julesz
