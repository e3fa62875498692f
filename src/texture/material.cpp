#include "texture/material.hpp"

#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "julesz/errors.hpp"
#include "runtime/require_range.hpp"
#include "texture/lighting.hpp"

namespace julesz {
namespace {

constexpr double kFurtherMapWeight = 0.5;
constexpr double kMaxMapWeight = 100;

double weight_of(std::span<const MapOptions> options, std::size_t map) {
  const double usual = map == 0 ? 1 : kFurtherMapWeight;
  return map < options.size() ? options[map].weight.value_or(usual) : usual;
}

void validate_map_options(std::span<const MapOptions> options, std::size_t maps) {
  if (options.size() > maps)
    throw InvalidArgument(fmt::format("there are options for {} maps, but only {} maps", options.size(), maps));
  double total = 0;
  for (std::size_t map = 0; map < maps; ++map) {
    const double weight = weight_of(options, map);
    if (!(weight >= 0 && weight <= kMaxMapWeight)) {
      throw InvalidArgument(fmt::format("a map's weight must be from 0 to {}, not {}", kMaxMapWeight, weight));
    }
    if (map < options.size() && std::to_underlying(options[map].kind) >= kMapKindNames.size()) {
      throw InvalidArgument("unknown kind of map");
    }
    total += weight;
  }
  if (total == 0) throw InvalidArgument("at least one map must have a weight above 0");
}

void require_one_size(const ImageView& map, Size first, std::size_t index, const char* role) {
  if (map.size == first) return;
  throw InvalidArgument(fmt::format("map {} of the {} is {}x{} pixels, and the first {}x{}; they must be the same",
                                    index + 1, role, map.size.width, map.size.height, first.width, first.height));
}

std::string name_of(std::span<const Exemplar> exemplars, std::size_t exemplar, std::size_t map) {
  const std::string whose = exemplars.size() == 1 ? "picture" : fmt::format("picture numbered {}", exemplar + 1);
  return exemplars[0].maps.size() == 1 ? whose : fmt::format("map numbered {} of the {}", map + 1, whose);
}

Atlas plan_atlas(std::span<const Exemplar> exemplars, std::span<const int> turns) {
  std::vector<Size> sizes;
  for (const Exemplar& exemplar : exemplars) sizes.push_back(exemplar.maps[0].size);
  return {sizes, turns};
}

}  // namespace

void require_sides(Size size, int least, int most, const char* role) {
  if (std::min(size.width, size.height) >= least && std::max(size.width, size.height) <= most) return;
  throw InvalidArgument(fmt::format("the {} is {}x{} pixels; each side must be from {} to {}", role, size.width,
                                    size.height, least, most));
}

void require_finite(const ImageView& picture, const Mask& counted, const char* role) {
  if (picture.format.bits != 32) return;
  // Squares of anything larger would overflow.
  constexpr float kLargest = 1e15F;
  const auto* samples = static_cast<const float*>(picture.pixels);
  for (std::int64_t i = 0; i < picture.size.area() * picture.format.channels; ++i) {
    if (std::abs(samples[i]) <= kLargest) continue;
    const std::int64_t pixel = i / picture.format.channels;
    if (counted.size() > 0 && counted(pixel) == 0) continue;
    throw InvalidArgument(
        fmt::format("the {} has the value {} in row {}, column {}; values must be finite, and within 1e15", role,
                    samples[i], pixel / picture.size.width, pixel % picture.size.width));
  }
}

void validate_material(std::span<const Exemplar> exemplars, std::span<const MapOptions> options,
                       std::span<const MutableImageView> outputs) {
  require_range("the number of exemplars", std::ssize(exemplars), 1, kMaxExemplars);
  require_range("the number of maps", std::ssize(exemplars[0].maps), 1, kMaxMaps);
  for (const Exemplar& exemplar : exemplars) {
    if (exemplar.maps.size() != outputs.size()) {
      throw InvalidArgument(fmt::format("an exemplar has {} maps and the texture {}; they must have the same",
                                        exemplar.maps.size(), outputs.size()));
    }
    for (std::size_t index = 0; index < outputs.size(); ++index) {
      const ImageView& map = exemplar.maps[index];
      validate(map, "exemplar");
      validate(outputs[index], "texture");
      require_sides(map.size, kMinExemplarSide, kMaxExemplarSide, "exemplar");
      require_sides(outputs[index].size, 1, kMaxTextureSide, "texture");
      require_one_size(map, exemplar.maps[0].size, index, "exemplar");
      require_one_size(outputs[index], outputs[0].size, index, "texture");
      if (map.format.channels != outputs[index].format.channels) {
        throw InvalidArgument(fmt::format("the exemplar has {} channels and the texture {}; they must have the same",
                                          map.format.channels, outputs[index].format.channels));
      }
    }
  }
  validate_map_options(options, outputs.size());
}

Material::Material(const Workers& workers, std::span<const Exemplar> exemplars, std::vector<Mask> counted,
                   std::span<const MutableImageView> outputs, const MaterialOptions& options)
    : atlas(plan_atlas(exemplars, options.turns)) {
  for (std::size_t index = 0; index < outputs.size(); ++index) {
    MapKind kind = index < options.maps.size() ? options.maps[index].kind : MapKind::kAuto;
    std::vector<ImageView> pictures;
    std::vector<NormalStyle> styles;
    for (std::size_t exemplar = 0; exemplar < exemplars.size(); ++exemplar) {
      ImageView& picture = pictures.emplace_back(exemplars[exemplar].maps[index]);
      require_finite(picture, counted[exemplar], name_of(exemplars, exemplar, index).c_str());
      // The first exemplar settles the kind for all.
      const NormalStyle style = recognise_normals(picture, counted[exemplar], kind);
      kind = style.coding.unit != 0 ? MapKind::kNormals : MapKind::kPlain;
      if (kind == MapKind::kNormals) {
        styles.push_back(style);
      } else if (index == 0 && options.even_lighting) {
        picture = atlas.keep(evenly_lit(workers, picture, counted[exemplar]));
      }
    }
    const PixelFormat format = outputs[index].format;
    maps.push_back({atlas.lay_out(workers, pictures, format.bits, styles), weight_of(options.maps, index),
                    styles.empty() ? NormalCoding{} : styles[0].coding_in(format),
                    options.pastes_alpha && format.channels % 2 == 0});
  }
  present = atlas.lay_out(workers, std::move(counted));
}

}  // namespace julesz
