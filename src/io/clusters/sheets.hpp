// Sheets of centres and of their members.
#pragma once

#include <optional>
#include <span>

#include "io/clusters/table.hpp"

namespace julesz {

/// A cell for each of the first `cells` clusters, in reading order, with one pixel or more around each.
struct Sheet {
  Image image;
  int cells = 0;
  int columns = 0;
  Size cell;
  Size pitch;
  int margin = 0;

  [[nodiscard]] int left(int index) const { return margin + index % columns * pitch.width; }
  [[nodiscard]] int top(int index) const { return margin + index / columns * pitch.height; }
};

/// A cell is a centre. Those that would make the sheet too large are left out.
Sheet draw_centres(const PointFiles& input, const Clustering& clustering, std::span<const ClusterRow> rows);

/// A cell is a centre and then its members, as they are in the input.
Sheet draw_members(Context& context, const PointFiles& input, const Clustering& clustering,
                   std::span<const ClusterRow> rows);

}  // namespace julesz
