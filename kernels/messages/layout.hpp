// Where each site's values lie. Every schedule updates only sites that share no edge, and on the CPU such sites
// fill the lanes of a vector.
#pragma once

#include <cstdint>

#include "kernels/common/portable.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// A site has a slot in each plane of single values, and a row of values, `lanes` apart, in each array by label.
struct Place {
  std::int64_t slot;
  std::int64_t row;
};

/// The grid is cut into bands, in which each lane takes `lane_rows` rows. At step t, lane j is at x = t - j, one
/// behind the lane above, as raster order needs. A cell holds the same row of each lane at one step.
/// Slots off the grid hold sites with no edges. With one lane, as on a GPU, this is plain row-major order.
struct SiteLayout {
  int width;
  int height;
  int lanes;
  int lane_rows;
  int row_length;  ///< The labels, and any padding.

  [[nodiscard]] JULESZ_RULE int bands() const { return ceil_div(height, lanes * lane_rows); }
  [[nodiscard]] JULESZ_RULE int steps() const { return width + lanes - 1; }
  /// Steps start at -1, where the edges that come from the left of the grid are kept.
  [[nodiscard]] JULESZ_RULE std::int64_t cell(int band, int step, int row) const {
    return (std::int64_t{band} * (steps() + 1) + step + 1) * lane_rows + row;
  }
  [[nodiscard]] JULESZ_RULE std::int64_t slots() const { return cell(bands(), -1, 0) * lanes; }
  [[nodiscard]] JULESZ_RULE std::int64_t values() const { return slots() * row_length; }

  [[nodiscard]] JULESZ_RULE Place place_in(std::int64_t cell_index, int lane) const {
    return {cell_index * lanes + lane, cell_index * row_length * lanes + lane};
  }
  [[nodiscard]] JULESZ_RULE Place place(int x, int y) const {
    const int lane = y / lane_rows % lanes;
    return place_in(cell(y / lane_rows / lanes, x + lane, y % lane_rows), lane);
  }
  /// `place`, where there is one lane of one row.
  [[nodiscard]] JULESZ_RULE Place row_major(int x, int y) const {
    const int slot = y * (width + 1) + x + 1;
    return {slot, std::int64_t{slot} * row_length};
  }
  /// The place `distance` sites to the right.
  [[nodiscard]] JULESZ_RULE Place moved(const Place& from, std::int64_t distance) const {
    return {from.slot + distance * lane_rows * lanes, from.row + distance * lane_rows * lanes * row_length};
  }
};

/// How many labels each thread of a GPU holds.
JULESZ_RULE int labels_per_thread(int labels) { return labels <= 4 ? 2 : labels <= 256 ? 8 : 32; }

/// Results do not depend on the answer.
struct WhichLayout {
  int width;
  int height;
  int labels;
  int value_bytes;
  bool checkerboard;

  [[nodiscard]] SiteLayout answer(const Workers& workers) const;
  [[nodiscard]] SiteLayout answer(Stream /*stream*/) const {
    return {width, height, 1, 1, round_up(labels, labels_per_thread(labels))};
  }
};

}  // namespace julesz
