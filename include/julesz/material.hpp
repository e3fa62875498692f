// What synthesis and inpainting take: pictures of a surface, and how to treat each.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string_view>
#include <vector>

#include "julesz/image.hpp"

namespace julesz {

inline constexpr int kMinExemplarSide = 16;
inline constexpr int kMaxExemplarSide = 32768;
inline constexpr int kMaxMaps = 16;

/// One sample of a surface, in host memory. A view without pixels is absent.
///
/// A mask marks the pixels whose brightest channel, times any alpha, is over half of the mask's brightest.
/// If it has only black paint on a transparent layer, its alpha alone counts.
struct Exemplar {
  std::vector<ImageView> maps;  ///< Of one size and in register: the colour, and then any normals, height and so on.
  ImageView mask;               ///< Only the pixels that it marks are sampled.
  ImageView guide;              ///< What each pixel shows, in the colours of the texture's guide.
};

enum class MapKind : std::uint8_t {
  kAuto,     ///< Normals if its pixels are nearly unit vectors that face the viewer, and otherwise plain.
  kPlain,    ///< Values that stay as they are when the surface turns.
  kNormals,  ///< Tangent-space normals: they turn with the surface, and come out with unit length.
};

/// In the order of `MapKind`.
inline constexpr std::array<std::string_view, 3> kMapKindNames = {"auto", "plain", "normals"};

struct MapOptions {
  MapKind kind = MapKind::kAuto;
  /// The map's say in which patches fit together, from 0 to 100. The first has 1, and the others 0.5, unless set.
  std::optional<double> weight;
};

/// A family of straight, evenly spaced rows that an exemplar shows.
struct Rhythm {
  double period = 0;  ///< In pixels, from one row to the next.
  double angle = 0;   ///< Of the rows, in degrees anticlockwise from the horizontal: above -90, and up to 90.
};

}  // namespace julesz
