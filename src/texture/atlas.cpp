#include "texture/atlas.hpp"

#include <fmt/format.h>

#include <cmath>
#include <cstring>

#include "julesz/errors.hpp"
#include "texture/samples.hpp"

namespace julesz {
namespace {

// Labels have 16 bits an axis, and patches are counted in 31.
constexpr int kMaxAtlasSide = 1 << 16;
constexpr std::int64_t kMaxAtlasPixels = 1 << 30;

Point flipped(Point pixel, int turn, Size size) {
  return {(turn & kMirrored) != 0 ? size.width - 1 - pixel.x : pixel.x,
          (turn & kUpsideDown) != 0 ? size.height - 1 - pixel.y : pixel.y};
}

/// The exemplar's pixels that make a row of a tile.
struct TileRow {
  std::int64_t first;
  std::int64_t step;

  TileRow(const Tile& tile, int y) {
    const auto index = [&](int x) {
      const Point pixel = tile.to_exemplar({tile.box.corner.x + x, tile.box.corner.y + y});
      return std::int64_t{pixel.y} * tile.exemplar_size().width + pixel.x;
    };
    first = index(0);
    step = index(1) - first;
  }
};

/// `channels` has a row for each channel. The normals are read in one coding and written in another.
void turn_normals(Plane& channels, int turn, const NormalStyle& from, NormalCoding to) {
  auto vectors = channels.topRows(3);
  vectors = (vectors - from.coding.zero) * (to.unit / from.coding.unit);
  if ((turn & kMirrored) != 0) vectors.row(0) *= -1;
  if (((turn & kUpsideDown) != 0) != from.green_is_up) vectors.row(1) *= -1;
  if ((turn & kTransposed) != 0) vectors.row(0).swap(vectors.row(1));
  if (from.green_is_up) vectors.row(1) *= -1;
  vectors += to.zero;
}

}  // namespace

Size Tile::exemplar_size() const {
  return (turn & kTransposed) != 0 ? Size{box.size.height, box.size.width} : box.size;
}

Point Tile::to_exemplar(Point pixel) const {
  Point own{pixel.x - box.corner.x, pixel.y - box.corner.y};
  if ((turn & kTransposed) != 0) std::swap(own.x, own.y);
  return flipped(own, turn, exemplar_size());
}

Point Tile::to_atlas(Point pixel) const {
  Point own = flipped(pixel, turn, exemplar_size());
  if ((turn & kTransposed) != 0) std::swap(own.x, own.y);
  return {own.x + box.corner.x, own.y + box.corner.y};
}

std::vector<int> turns_under(Symmetry symmetry) {
  switch (symmetry) {
    case Symmetry::kNone:
      return {0};
    case Symmetry::kMirror:
      return {0, kMirrored};
    case Symmetry::kFlips:
      return {0, kMirrored, kUpsideDown, kMirrored | kUpsideDown};
    case Symmetry::kTurns:
      return {0, kMirrored | kUpsideDown, kMirrored | kTransposed, kUpsideDown | kTransposed};
    case Symmetry::kAll:
      return {0, 1, 2, 3, 4, 5, 6, 7};
  }
  throw InvalidArgument("unknown symmetry");
}

int deepest_level(Size exemplar) {
  constexpr unsigned kLeastSide = 12;
  return std::bit_width(std::min(exemplar.width, exemplar.height) / kLeastSide) - 1;
}

Atlas::Atlas(std::span<const Size> sizes, std::span<const int> turns) {
  double area = 0;
  deepest_ = deepest_level(sizes.front());
  for (int exemplar = 0; const Size size : sizes) {
    deepest_ = std::min(deepest_, deepest_level(size));
    for (const int turn : turns) {
      tiles_.push_back({exemplar, turn, {{}, size}});
      tiles_.back().box.size = tiles_.back().exemplar_size();
      area += static_cast<double>(size.area());
    }
    ++exemplar;
  }
  // Shelves, no wider than keeps the whole about square.
  const int unit = 1 << deepest_;
  Point next;
  for (Tile& tile : tiles_) {
    if (next.x > 0 && next.x + tile.box.size.width > 1.5 * std::sqrt(area)) next = {0, round_up(size_.height, unit)};
    tile.box.corner = next;
    size_ = {std::max(size_.width, next.x + tile.box.size.width),
             std::max(size_.height, next.y + tile.box.size.height)};
    next.x += round_up(tile.box.size.width, unit);
    if (std::max(size_.width, size_.height) >= kMaxAtlasSide || size_.area() > kMaxAtlasPixels) {
      throw InvalidArgument(fmt::format(
          "the exemplars, with their flips and turns, do not fit in 2^30 pixels and {} a side", kMaxAtlasSide - 1));
    }
  }
}

ImageView Atlas::lay_out(const Workers& workers, std::span<const ImageView> pictures, int bits,
                         std::span<const NormalStyle> normals) {
  if (tiles_.size() == 1 && tiles_[0].turn == 0 && pictures[0].format.bits == bits) return pictures[0];
  const PixelFormat format{pictures[0].format.channels, bits};
  const MutableImageView whole = kept_.emplace_back(size_, format).view();
  if (tiles_.size() > 1) std::memset(whole.pixels, 0, whole.bytes());
  for (const Tile& tile : tiles_) {
    const ImageView& picture = pictures[tile.exemplar];
    const float scale = static_cast<float>(white_of(format)) / static_cast<float>(white_of(picture.format));
    const int width = tile.box.size.width;
    for_each_row(workers, tile.box.size, [&](int y) {
      const TileRow row(tile, y);
      Plane channels(format.channels, width);
      for (int channel = 0; channel < format.channels; ++channel) {
        read_samples(picture, row.first * format.channels + channel, row.step * format.channels, width,
                     &channels(channel, 0));
      }
      const int plain = normals.empty() ? format.channels : format.channels - 3;
      channels.bottomRows(plain) *= scale;
      if (!normals.empty()) turn_normals(channels, tile.turn, normals[tile.exemplar], normals[0].coding_in(format));
      const Eigen::ArrayXXf pixels = channels;
      write_pixels(whole, {tile.box.corner.x, tile.box.corner.y + y}, width, pixels.data());
    });
  }
  return whole;
}

Mask Atlas::lay_out(const Workers& workers, std::vector<Mask> masks) const {
  if (tiles_.size() == 1) return std::move(masks[0]);
  Mask whole = Mask::Zero(size_.height, size_.width);
  for (const Tile& tile : tiles_) {
    const Mask& mask = masks[tile.exemplar];
    for_each_row(workers, tile.box.size, [&](int y) {
      const TileRow row(tile, y);
      std::uint8_t* out = &whole(tile.box.corner.y + y, tile.box.corner.x);
      for (int x = 0; x < tile.box.size.width; ++x) out[x] = mask.size() == 0 ? 1 : mask(row.first + x * row.step);
    });
  }
  return whole;
}

}  // namespace julesz
