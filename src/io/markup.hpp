#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

namespace julesz {

/// For text between the tags of SVG or HTML. XML has no way to write most control characters.
inline std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char letter : text) {
    if (letter == '&' || letter == '<' || letter == '>') {
      escaped += fmt::format("&#{};", static_cast<int>(letter));
    } else {
      escaped += static_cast<unsigned char>(letter) < ' ' ? ' ' : letter;
    }
  }
  return escaped;
}

}  // namespace julesz
