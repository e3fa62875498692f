#pragma once

#include "julesz/image.hpp"

namespace julesz::app {

Size preview_size(Size texture);

/// The texture tiled 2x2, in 8 bits and at most 2048 pixels a side. Floats are shown as linear light, dimmed if they
/// are bright, or about a middle grey if they are signed.
Image draw_preview(const ImageView& texture);

}  // namespace julesz::app
