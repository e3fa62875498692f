#pragma once

#include <cstdint>
#include <string_view>

namespace julesz {

/// Highway's target bit for "auto" or a name from `list_instruction_sets()`. Throws InvalidArgument otherwise.
std::int64_t find_instruction_set(std::string_view name);

}  // namespace julesz
