// Cutting the neighbourhood of a hole out of a picture, and putting it back.
#pragma once

#include "texture/device_model.hpp"

namespace julesz {

/// The pixels that are not known and a margin, in whole pixels of every level. It may reach past the picture's edges.
Box window_around(const Mask& known, int levels);

/// The model's own pixels in `window`, imposed where they are known. The rest of the coarsest level starts smooth.
Demands demand_surroundings(const TextureModel& model, const Mask& known, const Box& window);

struct Blending {
  bool levels_out;  ///< Whether to spread the patch's difference from the known pixels around it smoothly through it.
  bool tiles;       ///< Whether that must leave the picture's edges as they are.
};

/// Copies the pixels that are not known from `patch`, which shows `window`.
void blend_into(const Workers& workers, const MutableImageView& picture, const Mask& known, const ImageView& patch,
                const Box& window, Blending blending);

}  // namespace julesz
