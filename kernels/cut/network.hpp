// A flow network on a grid. Its arcs are implicit, and each quantity is a plain row-major plane.
#pragma once

#include "kernels/grid/costs.hpp"

namespace julesz {

/// Arc 2d of a site follows `Direction` d, and arc 2d + 1 goes the other way.
JULESZ_RULE constexpr int opposite(int arc) { return arc ^ 1; }
JULESZ_RULE constexpr int arc_x(int arc) { return arc % 2 == 0 ? step_x(arc / 2) : -step_x(arc / 2); }
JULESZ_RULE constexpr int arc_y(int arc) { return arc % 2 == 0 ? step_y(arc / 2) : -step_y(arc / 2); }

/// There are no terminals: a site with positive excess is a source, and one with negative excess is a sink.
template <class Flow>
struct FlowNetwork {
  int width;
  int height;
  int arcs;  ///< 4 or 8.
  Flow* planes;
  /// Once the flow is greatest, positive on the smallest source side: the sites that some source still reaches.
  std::int32_t* levels;

  [[nodiscard]] JULESZ_RULE int sites() const { return width * height; }
  [[nodiscard]] JULESZ_RULE int offset(int arc) const { return arc_y(arc) * width + arc_x(arc); }
  /// The gap keeps the planes of a power-of-two grid out of each other's cache sets.
  [[nodiscard]] JULESZ_RULE std::int64_t plane_stride() const { return round_up(sites(), 32) + 160; }
  [[nodiscard]] JULESZ_RULE std::int64_t plane_items() const { return (arcs + 1) * plane_stride(); }
  [[nodiscard]] JULESZ_RULE Flow* excess() const { return planes; }
  /// What each site can still send along `arc`; 0 if that leaves the grid.
  [[nodiscard]] JULESZ_RULE Flow* residual(int arc) const { return planes + (arc + 1) * plane_stride(); }
};

}  // namespace julesz
