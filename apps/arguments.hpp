#pragma once

#include <cstdint>
#include <string_view>

#include "julesz/image.hpp"

namespace julesz::app {

/// A decimal number from 0 to `largest`. CLI11 would read 010 as eight, and wrap or clip what does not fit.
/// Throws InvalidArgument, naming `option`.
std::uint64_t parse_whole_number(std::string_view option, std::string_view text, std::uint64_t largest);

/// "N" or "WxH", with sides from 1 to `largest_side`. Throws InvalidArgument, naming `option`.
Size parse_size(std::string_view option, std::string_view text, int largest_side);

}  // namespace julesz::app
