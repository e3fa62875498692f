#pragma once

#include <string>

#include "julesz/npy.hpp"

namespace julesz {

/// Everything that comes before `count` native values in C order. Throws InvalidArgument if the shape holds another
/// count.
std::string format_npy_header(char kind, int value_bytes, const Shape& shape, std::int64_t count);

}  // namespace julesz
