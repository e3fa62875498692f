#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "julesz/image.hpp"

namespace julesz::app {

/// The text of each option that was given, by its long name.
using GivenOptions = std::map<std::string, std::string, std::less<>>;

/// The same for a command whose options may take several texts.
struct GivenLists {
  std::map<std::string, std::vector<std::string>, std::less<>> texts;

  [[nodiscard]] bool contains(std::string_view option) const { return texts.contains(option); }
  [[nodiscard]] std::vector<std::string> all(std::string_view option) const;
  [[nodiscard]] std::optional<std::string> one(std::string_view option) const;
};

std::vector<std::string_view> split(std::string_view text, char separator);

/// A decimal number from `smallest` to `largest`. CLI11 would read 010 as eight, and wrap or clip what does not fit.
/// Throws InvalidArgument, naming `option`.
std::uint64_t parse_whole_number(std::string_view option, std::string_view text, std::uint64_t largest,
                                 std::uint64_t smallest = 0);

/// A finite number. Throws InvalidArgument, naming `option`.
double parse_real_number(std::string_view option, std::string_view text);

/// The place of `text` among `names`. Throws InvalidArgument, naming `option`.
std::size_t parse_name(std::string_view option, std::string_view text, std::span<const std::string_view> names);

/// "N" or "WxH", with sides from 1 to `largest_side`. Throws InvalidArgument, naming `option`.
Size parse_size(std::string_view option, std::string_view text, int largest_side);

}  // namespace julesz::app
