// Floats hold 24 bits, so wider values that lie far from zero must be brought near it before they are narrowed.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace julesz {

/// What may be subtracted from values such as timestamps, which lie too far from zero for floats to tell them apart.
enum class Centring : std::uint8_t {
  kNone,
  kAllAlike,    ///< One number from all columns, for work that ignores each point's mean.
  kEachColumn,  ///< A number from each column, which keeps the distances between points.
};

/// What to subtract from each row, or nothing if all is well, judged from some rows of a matrix. Throws
/// InvalidArgument, naming the column, if floats would lose the differences between the points even so.
std::vector<double> choose_origin(std::span<const long double> rows, int dimensions, bool integers, Centring centring);

}  // namespace julesz
