// Cutting the neighbourhood of a hole out of a picture, and putting it back.
#pragma once

#include "texture/device_model.hpp"

namespace julesz {

/// A group of holes that lie close together.
struct Hole {
  Box bounds;  ///< With a line of known pixels around it, where the picture has one.
  Box window;  ///< The same and a margin, in whole pixels of every level. It may reach past the picture's edges.
};

/// Each pixel that is not known lies in the window of exactly one.
std::vector<Hole> find_holes(const Mask& known, int levels);

/// The model's own pixels in `window`, imposed where they are known. The rest of the coarsest level starts smooth.
/// `known` has a mask for each level.
Demands demand_surroundings(const TextureModel& model, std::span<const Mask> known, const Box& window);

struct Blending {
  bool levels_out;  ///< Whether to spread the patch's difference from the known pixels around it smoothly through it.
  bool tiles;       ///< Whether that must leave the picture's edges as they are.
};

/// Copies the pixels that are not known from `patch`, which shows the hole's window.
void blend_into(const Workers& workers, const MutableImageView& picture, const Mask& known, const ImageView& patch,
                const Hole& hole, Blending blending);

}  // namespace julesz
