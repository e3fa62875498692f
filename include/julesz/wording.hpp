// Phrases for reports, in the library julesz::io.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace julesz {

/// As in "1 point" and "1,234 points".
std::string counted(std::int64_t count, std::string_view noun);

}  // namespace julesz
