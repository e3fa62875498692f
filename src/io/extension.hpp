#pragma once

#include <algorithm>
#include <cctype>
#include <filesystem>
#include <string>

namespace julesz {

/// With its dot.
inline std::string lower_case_extension(const std::filesystem::path& path) {
  std::string extension = path.extension();
  std::ranges::transform(extension, extension.begin(), [](unsigned char letter) { return std::tolower(letter); });
  return extension;
}

}  // namespace julesz
