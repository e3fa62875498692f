// Floats hold 24 bits, so wider values that lie far from zero must be brought near it before they are narrowed.
#pragma once

#include <span>
#include <vector>

#include "julesz/point_files.hpp"

namespace julesz {

/// What to subtract from each row, or nothing if all is well, judged from some rows of a matrix. Throws
/// InvalidArgument, naming the file and the column, if floats would lose the differences between the points even so.
std::vector<double> choose_origin(const std::filesystem::path& path, std::span<const long double> rows, int dimensions,
                                  bool integers, Centring centring);

}  // namespace julesz
