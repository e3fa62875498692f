// Every exemplar, in each of the ways that it may be turned, side by side. Labels are places in this one picture.
#pragma once

#include <span>
#include <vector>

#include "julesz/synthesis.hpp"
#include "texture/normals.hpp"

namespace julesz {

/// A turn is a sum of these, done in this order.
inline constexpr int kMirrored = 1;
inline constexpr int kUpsideDown = 2;
inline constexpr int kTransposed = 4;
inline constexpr int kTurnCount = 8;

struct Tile {
  int exemplar = 0;
  int turn = 0;
  Box box;

  [[nodiscard]] Size exemplar_size() const;
  /// From a pixel of the atlas to the exemplar's, and back.
  [[nodiscard]] Point to_exemplar(Point pixel) const;
  [[nodiscard]] Point to_atlas(Point pixel) const;
};

/// The turns that a symmetry allows. Throws InvalidArgument for a value that is not one.
std::vector<int> turns_under(Symmetry symmetry);

/// The coarsest level that an exemplar can have.
int deepest_level(Size exemplar);

class Atlas {
 public:
  /// `sizes` are the exemplars'. Throws InvalidArgument if they do not fit.
  Atlas(std::span<const Size> sizes, std::span<const int> turns);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] const std::vector<Tile>& tiles() const { return tiles_; }
  /// Tiles start on a pixel of every level up to this one.
  [[nodiscard]] int deepest() const { return deepest_; }

  /// Lays out a picture for each exemplar. The result is the first picture itself, or lives as long as the atlas.
  /// `normals` has a style for each picture, or none.
  ImageView lay_out(const Workers& workers, std::span<const ImageView> pictures, int bits,
                    std::span<const NormalStyle> normals = {});

  /// The same for masks of the pixels that count. Those between the tiles do not.
  [[nodiscard]] Mask lay_out(const Workers& workers, std::vector<Mask> masks) const;

  ImageView keep(Image image) { return kept_.emplace_back(std::move(image)).view(); }

 private:
  Size size_;
  int deepest_ = 0;
  std::vector<Tile> tiles_;
  std::vector<Image> kept_;
};

}  // namespace julesz
