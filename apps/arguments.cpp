#include "apps/arguments.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>

#include "julesz/errors.hpp"

namespace julesz::app {
namespace {

template <class Number>
std::optional<Number> parse_between(std::string_view text, Number smallest, Number largest) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error != std::errc{} || end != text.data() + text.size() || number < smallest || number > largest) return {};
  return number;
}

}  // namespace

std::vector<std::string> GivenLists::all(std::string_view option) const {
  const auto entry = texts.find(option);
  return entry == texts.end() ? std::vector<std::string>() : entry->second;
}

std::optional<std::string> GivenLists::one(std::string_view option) const {
  const auto entry = texts.find(option);
  return entry == texts.end() ? std::nullopt : std::optional(entry->second.back());
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (std::size_t start = 0; start <= text.size(); start += parts.back().size() + 1) {
    parts.push_back(text.substr(start, text.find(separator, start) - start));
  }
  return parts;
}

std::uint64_t parse_whole_number(std::string_view option, std::string_view text, std::uint64_t largest,
                                 std::uint64_t smallest) {
  if (const auto number = parse_between(text, smallest, largest)) return *number;
  throw InvalidArgument(
      fmt::format("{} must be a whole number from {} to {}, not '{}'", option, smallest, largest, text));
}

double parse_real_number(std::string_view option, std::string_view text) {
  constexpr double kLargest = std::numeric_limits<double>::max();
  // Adding zero turns -0 into 0.
  if (const auto number = parse_between(text, -kLargest, kLargest); number && !std::isnan(*number))
    return *number + 0.0;
  throw InvalidArgument(fmt::format("{} must be a finite number, not '{}'", option, text));
}

std::size_t parse_name(std::string_view option, std::string_view text, std::span<const std::string_view> names) {
  if (const auto name = std::ranges::find(names, text); name != names.end()) return name - names.begin();
  throw InvalidArgument(fmt::format("{} must be {} or {}, not '{}'", option,
                                    fmt::join(names.first(names.size() - 1), ", "), names.back(), text));
}

Size parse_size(std::string_view option, std::string_view text, int largest_side) {
  const std::size_t cross = text.find_first_of("xX");
  const std::optional<int> width = parse_between(text.substr(0, cross), 1, largest_side);
  const std::optional<int> height =
      cross == std::string_view::npos ? width : parse_between(text.substr(cross + 1), 1, largest_side);
  if (width && height) return {*width, *height};
  throw InvalidArgument(
      fmt::format("{} must be N or WxH, with sides from 1 to {}, not '{}'", option, largest_side, text));
}

}  // namespace julesz::app
