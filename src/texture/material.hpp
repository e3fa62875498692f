// A caller's exemplars, checked and made ready.
#pragma once

#include <span>
#include <vector>

#include "texture/atlas.hpp"

namespace julesz {

/// One map over the whole atlas.
struct MaterialMap {
  ImageView pixels;
  double weight = 1;
  NormalCoding normals;
  bool pastes_alpha = false;  ///< Whether its alpha follows the labels alone. Retouching would leave a haze on it.
};

/// Throws InvalidArgument unless the exemplars agree with each other, with the options and with the maps to be made.
void validate_material(std::span<const Exemplar> exemplars, std::span<const MapOptions> options,
                       std::span<const MutableImageView> outputs);

/// Throws InvalidArgument, naming `role`, unless each side is within the bounds.
void require_sides(Size size, int least, int most, const char* role);

/// Throws InvalidArgument, naming `role`, if a pixel that counts is infinite or not a number.
void require_finite(const ImageView& picture, const Mask& counted, const char* role);

struct MaterialOptions {
  std::vector<int> turns = {0};
  std::span<const MapOptions> maps;
  bool even_lighting = false;
  bool pastes_alpha = false;
};

struct Material {
  Atlas atlas;
  std::vector<MaterialMap> maps;  ///< With the bits of the outputs.
  Mask present;                   ///< No other pixel of the maps is read.

  /// `counted` has a mask for each exemplar.
  Material(const Workers& workers, std::span<const Exemplar> exemplars, std::vector<Mask> counted,
           std::span<const MutableImageView> outputs, const MaterialOptions& options);
};

}  // namespace julesz
