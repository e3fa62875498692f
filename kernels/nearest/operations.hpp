// The nearest-centre search. The points-by-centres distances never exist.
//
// Each device screens the centres with a fast product of rounded values, and bounds the error of that rounding. Where
// the bound leaves more than one answer open, `squared_distance` settles it, so all devices agree.
#pragma once

#include "kernels/rows/rows.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// The device memory that a search needs.
struct SearchBytes {
  int centres;
  int dimensions;
  int neighbours;

  struct Answer {
    std::int64_t index;
    std::int64_t scratch_per_point;
    std::int64_t working = 0;  ///< What `FindNearest` allocates for itself.
  };
  [[nodiscard]] Answer answer(const Workers& workers) const;
  [[nodiscard]] Answer answer(Stream stream) const;
};

/// Rounds and arranges centres for the screen. `origin` and `reach` affect only speed.
struct IndexCentres {
  static constexpr const char* kName = "nearest.index";
  Rows centres;  ///< Floats.
  const float* origin;
  float reach;  ///< Nearly every value, of points and of centres, is within this of the origin's.
  void* index;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// For each point, its nearest centres in order; the first wins a tie.
///
/// Points and centres may instead both be codes of 16 or 32 dimensions, with one neighbour. `index` then holds a
/// `centre_key` for each centre, and the greatest dot product plus bias wins. A bias of minus half the centre's squared
/// length makes that the nearest one.
struct FindNearest {
  static constexpr const char* kName = "nearest.find";
  static constexpr int kMostNeighbours = 32;
  Rows points;
  Rows centres;
  const void* index;
  std::int32_t* winners;
  int neighbours = 1;  ///< No more than there are centres.
  void* scratch = nullptr;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
