#include "apps/arguments.hpp"

#include <fmt/format.h>

#include <charconv>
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

std::uint64_t parse_whole_number(std::string_view option, std::string_view text, std::uint64_t largest) {
  if (const auto number = parse_between<std::uint64_t>(text, 0, largest)) return *number;
  throw InvalidArgument(fmt::format("{} must be a whole number from 0 to {}, not '{}'", option, largest, text));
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
