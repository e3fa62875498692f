#include "io/clusters/sheets.hpp"

#include <algorithm>
#include <cmath>

#include "io/clusters/tiles.hpp"

namespace julesz {
namespace {

/// Tiles are enlarged only while a sheet has at most this many samples, since encoding takes its time by the sample.
constexpr std::int64_t kRoomySamples = 1 << 20;
constexpr std::int64_t kMostCentreSamples = 8 << 20;
constexpr std::int64_t kMostMemberSamples = 3 << 20;
constexpr int kMostMemberCells = 1024;
constexpr int kLargestEnlargedTile = 48;
constexpr std::uint8_t kBackground = 255;

/// Rows of a few values are more likely to be measurements than pixels.
TilePainter painter_for(const PointFiles& input, int dimensions) {
  constexpr int kLeastGuessedSide = 4;
  const std::optional<PatchShape> shape = patch_with(dimensions, input.shape ? input.shape->frames : 1);
  return {input.shape || (shape && shape->side >= kLeastGuessedSide) ? shape : std::nullopt, dimensions};
}

/// Whether 0 is black and 255 white. Images of 16 bits often use only 10 or 12 of them.
bool holds_pixels(const PointFiles& input) {
  if (const auto* const matrix = std::get_if<MatrixRows>(&input.points)) {
    return matrix->type == ValueType::kByte && input.shape;
  }
  return std::ranges::all_of(std::get<ImagePatches>(input.points).images,
                             [](const ImageInfo& image) { return image.format.bits == 8; });
}

/// Normalised centres have no natural scale, and differ widely in contrast.
class CentreRanges {
 public:
  CentreRanges(const PointFiles& input, const Clustering& clustering) {
    const Normalisation& normalisation = clustering.normalisation;
    unchanged_ = !normalisation.remove_mean && !normalisation.contrast && normalisation.whitening.empty();
    if (!unchanged_ || !holds_pixels(input)) common_ = DrawnRange::of(clustering.centres);
  }

  /// Whether members can be drawn on the same scale.
  [[nodiscard]] bool unchanged() const { return unchanged_; }

  [[nodiscard]] DrawnRange of(std::span<const float> centre) const {
    constexpr float kMostStretch = 8;
    if (unchanged_ || centre.empty()) return common_;
    const auto [low, high] = std::ranges::minmax(centre);
    const float reach = std::max({-low, high, -common_.low / kMostStretch, common_.high / kMostStretch});
    return reach > 0 ? DrawnRange{-reach, reach} : DrawnRange{-1, 1};
  }

 private:
  DrawnRange common_;
  bool unchanged_;
};

/// Shows a member's pattern when its brightness played no part.
DrawnRange own_range(std::span<const float> member, DrawnRange common) {
  constexpr float kMostStretch = 32;
  const auto [low, high] = std::ranges::minmax(member);
  const float spare = std::max((common.high - common.low) / kMostStretch - (high - low), 0.0F) / 2;
  return high + spare > low - spare ? DrawnRange{low - spare, high + spare} : common;
}

struct Layout {
  int zoom = 1;
  int gap = 1;      ///< Between tiles.
  int setback = 0;  ///< More, after a cell's first tile.
  Size tile;
  Size cell;
  Size pitch;

  Layout(const TilePainter& painter, int tiles, int enlargement)
      : zoom(enlargement), gap(zoom > 3 ? 2 : 1), setback(tiles > 1 ? 2 * gap : 0), tile(painter.size(zoom)) {
    cell = {tiles * (tile.width + gap) - gap + setback, tile.height};
    pitch = {cell.width + gap + 3 * setback, cell.height + gap};
  }

  [[nodiscard]] int offset(int index) const { return index == 0 ? 0 : index * (tile.width + gap) + setback; }
};

/// A blank sheet that is nearly square, with as many of `wanted` cells as fit `most_samples`.
std::pair<Sheet, Layout> lay_out(const TilePainter& painter, int tiles, std::int64_t wanted,
                                 std::int64_t most_samples) {
  const auto samples_of = [&](const Layout& layout) { return layout.pitch.area() * painter.channels(); };
  Layout layout(painter, tiles, 1);
  const auto cells = static_cast<int>(std::clamp<std::int64_t>(most_samples / samples_of(layout), 1, wanted));
  for (int zoom = 2;; ++zoom) {
    const Layout larger(painter, tiles, zoom);
    if (larger.tile.height > kLargestEnlargedTile || cells * samples_of(larger) > kRoomySamples) break;
    layout = larger;
  }
  const double square = std::sqrt(1.0 * cells * layout.pitch.height / layout.pitch.width);
  const int columns = std::min(static_cast<int>(std::ceil(square)), cells);
  const int rows = (cells + columns - 1) / columns;
  Image image({(columns - 1) * layout.pitch.width + layout.cell.width + 2 * layout.gap,
               rows * layout.pitch.height + layout.gap},
              {.channels = painter.channels()});
  std::fill_n(static_cast<std::uint8_t*>(image.view().pixels), image.view().bytes(), kBackground);
  return {Sheet{std::move(image), cells, columns, layout.cell, layout.pitch, layout.gap}, layout};
}

}  // namespace

Sheet draw_centres(const PointFiles& input, const Clustering& clustering, std::span<const ClusterRow> rows) {
  const TilePainter painter = painter_for(input, clustering.dimensions);
  const CentreRanges ranges(input, clustering);
  auto [sheet, layout] = lay_out(painter, 1, std::ssize(rows), kMostCentreSamples);
  for (int cell = 0; cell < sheet.cells; ++cell) {
    const std::span<const float> centre = rows[cell].centre;
    if (centre.empty()) continue;
    painter.paint(centre, ranges.of(centre), layout.zoom, sheet.image.view(), sheet.left(cell), sheet.top(cell));
  }
  return std::move(sheet);
}

Sheet draw_members(Context& context, const PointFiles& input, const Clustering& clustering,
                   std::span<const ClusterRow> rows) {
  const int dimensions = dimensions_of(input.points);
  const TilePainter painter = painter_for(input, dimensions);
  const TilePainter centre_painter = painter_for(input, clustering.dimensions);
  // A brick's tile leaves frames out, so the values that are read need a bound of their own.
  const auto wanted = std::min<std::int64_t>(
      {std::ssize(rows), kMostMemberCells, kMostMemberSamples / (std::int64_t{dimensions} * kKeptMembers)});
  auto [sheet, layout] = lay_out(painter, 1 + kKeptMembers, wanted, kMostMemberSamples);
  std::vector<std::int64_t> indices;
  for (const ClusterRow& row : rows.first(sheet.cells)) indices.append_range(row.members);
  const std::vector<float> members =
      indices.empty() ? std::vector<float>() : read_points(context, input.points, indices);

  const CentreRanges ranges(input, clustering);
  const DrawnRange range = holds_pixels(input) ? DrawnRange{} : DrawnRange::of(members);
  std::span<const float> rest = members;
  for (int cell = 0; cell < sheet.cells; ++cell) {
    const ClusterRow& row = rows[cell];
    if (!row.centre.empty()) {
      centre_painter.paint(row.centre, ranges.unchanged() ? range : ranges.of(row.centre), layout.zoom,
                           sheet.image.view(), sheet.left(cell), sheet.top(cell));
    }
    for (int tile = 1; tile <= std::ssize(row.members); ++tile, rest = rest.subspan(dimensions)) {
      const std::span member = rest.first(dimensions);
      painter.paint(member, clustering.normalisation.remove_mean ? own_range(member, range) : range, layout.zoom,
                    sheet.image.view(), sheet.left(cell) + layout.offset(tile), sheet.top(cell));
    }
  }
  return std::move(sheet);
}

}  // namespace julesz
