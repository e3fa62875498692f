// Makes the finest levels of a large texture a strip at a time.
//
// A strip is a short torus, wrong only near its own join. Its steps repeat tables that were measured on a small pilot
// texture, so they are local, and strips agree to the bit where they overlap.
#pragma once

#include <vector>

#include "texture/synthesiser.hpp"

namespace julesz {

struct RowRange {
  int first = 0;
  int end = 0;
};

struct Strip {
  RowJump jump;
  std::vector<RowRange> kept;  ///< Its own rows that go into the texture.
};

struct StripPlan {
  Size size;
  StageRange whole;     ///< The stages that run on the whole texture.
  StageRange stripped;  ///< The rest, which may be none.
  Size pilot;
  int height = 0;  ///< Of a strip.
  std::vector<Strip> strips;

  /// Without strips.
  StripPlan(const Recipe& recipe, Size texture);
  /// With the finest `levels` in strips of about `rows`, or without strips if the texture is too short for that.
  StripPlan(const Recipe& recipe, Size texture, int levels, int rows);

  [[nodiscard]] Size strip_size() const { return {size.width, height}; }
  [[nodiscard]] std::int64_t bytes(const TextureModel& model) const;
  [[nodiscard]] double work(const Recipe& recipe) const;
};

/// The plan for ample memory first, and then ones that need ever less.
std::vector<StripPlan> strip_plans(const Recipe& recipe, Size texture);

}  // namespace julesz
