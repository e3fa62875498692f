#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <string>
#include <string_view>

namespace julesz {

inline std::string cannot_read(const std::filesystem::path& path, std::string_view cause) {
  return fmt::format("cannot read '{}': {}", path.native(), cause);
}

inline std::string cannot_write(const std::filesystem::path& path, std::string_view cause) {
  return fmt::format("cannot write '{}': {}", path.native(), cause);
}

}  // namespace julesz
