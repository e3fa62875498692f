#pragma once

#include <cstdint>
#include <vector>

#include "julesz/image.hpp"

namespace julesz {

/// Appends a PNG file of a grey, BGR or BGRA image, and returns whether it could. It uses libpng itself, so that a
/// command that reads no image need not wait for `codecs()`.
bool encode_png(const ImageView& image, std::vector<std::uint8_t>& bytes);

}  // namespace julesz
