// A guide rides in spare lanes of the canvas, where every comparison of patches sees it.
#pragma once

#include "texture/colour_space.hpp"
#include "texture/device_model.hpp"

namespace julesz {

class Guide {
 public:
  /// `wanted` is the texture's guide. Throws InvalidArgument unless all of the exemplars have guides, or none.
  Guide(const Workers& workers, std::span<const Exemplar> exemplars, Material& material, const ImageView& wanted,
        double strength);

  [[nodiscard]] int channels() const { return colours_->channels(); }

  /// Fills the last of an exemplar layer's channels.
  void encode(const Workers& workers, const Layer& layer) const;

  /// Sets what the texture's guide imposes.
  void impose(const Workers& workers, const TextureModel& model, Size texture, Demands& demands) const;

 private:
  double strength_;
  MaterialMap shown_;  ///< Over the atlas.
  ImageView wanted_;   ///< In the same format.
  std::optional<ColourSpace> colours_;
};

}  // namespace julesz
