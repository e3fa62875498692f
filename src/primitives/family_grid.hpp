#pragma once

#include <array>
#include <vector>

#include "primitives/primitive.hpp"

namespace julesz {

inline constexpr std::array kFamilies = {Family::kEdge, Family::kBar, Family::kCorner, Family::kJunction,
                                         Family::kBlob};

/// The geometries of a family that a patch is searched for, numbered along four axes: x, y, angle and form, with x
/// changing fastest. An edge or a bar has one y, and its x runs across it. Positions and widths grow with the side.
class FamilyGrid {
 public:
  FamilyGrid(Family family, int side);

  [[nodiscard]] Family family() const { return family_; }
  [[nodiscard]] std::array<int, 4> axes() const;
  [[nodiscard]] int size() const;
  /// Between neighbouring positions, in pixels.
  [[nodiscard]] float step() const;
  [[nodiscard]] Primitive at(int geometry) const;
  /// A thinner grid, from one of whose geometries a short climb reaches any other.
  [[nodiscard]] std::vector<int> starts() const;

 private:
  [[nodiscard]] std::array<int, 4> places_of(int geometry) const;

  Family family_;
  float scale_;
};

}  // namespace julesz
