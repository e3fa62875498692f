// The shapes that a sketch is made of. A geometry divides a patch into regions, and each region has one level.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace julesz {

enum class Family : std::uint8_t { kEdge, kBar, kCorner, kJunction, kBlob };

std::string_view name_of(Family family);

/// Lengths are in pixels, with y running down. Angles are in radians, from the x axis towards the y axis.
struct Primitive {
  Family family = Family::kEdge;
  /// From the middle of the patch: a point on an edge or on a bar's midline, a vertex, or a blob's centre.
  float x = 0;
  float y = 0;
  float angle = 0;    ///< Along an edge or a bar, or along a vertex's first arm.
  float opening = 0;  ///< From each arm of a vertex to the next; at most half a turn.
  float width = 0;    ///< Of a bar or a blob.
  float blur = 0.5F;  ///< The deviation of the Gaussian that softens each boundary.
};

int region_count(Family family);

/// A square image of each region's share of each pixel. The shares sum to 1. The first region is a bar's middle, or
/// what lies outside a corner, a junction's two openings or a blob.
std::vector<float> region_images(const Primitive& primitive, int side);

/// The levels of `regions` that come nearest to `pixels` by least squares. A region that adds nothing gets 0.
std::vector<float> fit_levels(std::span<const float> regions, std::span<const float> pixels);

std::vector<float> render(std::span<const float> regions, std::span<const float> levels);

}  // namespace julesz
