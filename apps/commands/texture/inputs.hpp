#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/commands/texture/options.hpp"

namespace julesz::app {

/// Throws InvalidArgument, naming both files, unless the picture has the size of the file `other`.
Image load_matching(const std::string& path, Size size, const std::string& other);

/// The pictures of some exemplars. Each map has the same channels in all of them.
class LoadedMaterial {
 public:
  /// Throws InvalidArgument, naming the file, for one that cannot be read or has the wrong size.
  explicit LoadedMaterial(std::span<const ExemplarFiles> files);

  [[nodiscard]] std::span<const Exemplar> exemplars() const { return exemplars_; }
  /// For each map, the narrowest format that holds it in every exemplar.
  [[nodiscard]] std::span<const PixelFormat> formats() const { return formats_; }
  [[nodiscard]] std::int64_t bytes() const;

 private:
  ImageView keep(Image image) { return images_.emplace_back(std::move(image)).view(); }

  std::vector<Image> images_;
  std::vector<Exemplar> exemplars_;
  std::vector<PixelFormat> formats_;
};

/// White wherever a picture is not opaque. Throws InvalidArgument, naming `path`, if that is nowhere or everywhere.
Image hole_from_alpha(const ImageView& picture, const std::string& path);

}  // namespace julesz::app
