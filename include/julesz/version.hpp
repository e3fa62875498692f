#pragma once

#include <string_view>

namespace julesz {

/// CMake reads the project's version from this line.
inline constexpr std::string_view kVersion = "0.1.0";

}  // namespace julesz
