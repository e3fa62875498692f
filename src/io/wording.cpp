#include "julesz/wording.hpp"

#include <fmt/format.h>

namespace julesz {

std::string counted(std::int64_t count, std::string_view noun) {
  return fmt::format("{} {}{}", fmt::group_digits(count), noun, count == 1 ? "" : "s");
}

}  // namespace julesz
