// A source map gives each pixel the place that its weightiest patch took it from. Two pixels into each cell lies the
// middle of the cell's own patch, so the labels can be read back, and further maps are feathered as the first were.
#include "texture/source_map.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bitset>
#include <utility>

#include "julesz/errors.hpp"
#include "texture/renderer.hpp"
#include "texture/samples.hpp"

namespace julesz {
namespace {

struct SourcePixel {
  std::uint16_t across;
  std::uint16_t down;
  std::uint16_t tile;

  [[nodiscard]] int exemplar() const { return tile / kTurnCount; }
  [[nodiscard]] int turn() const { return tile % kTurnCount; }
};

std::uint16_t share_of(int place, int length) {
  return static_cast<std::uint16_t>(((2 * std::int64_t{place} + 1) << 15) / length);
}
int place_of(std::uint16_t share, int length) { return static_cast<int>(std::int64_t{share} * length >> 16); }

bool names(SourcePixel pixel, Point place, Size size) {
  return share_of(place.x, size.width) == pixel.across && share_of(place.y, size.height) == pixel.down;
}

/// Where a cell's own patch takes over from the one before.
int own_inset(const GridAxis& axis, int cell) { return std::min(kRenderStride / 2, axis.extent(cell) - 1); }

/// 1 if a pixel follows that one, which the same patch then owns, and 0 at the texture's edge.
int step_on(const GridAxis& axis, int cell) {
  return axis.start(cell) + own_inset(axis, cell) + 1 < axis.length ? 1 : 0;
}

struct Owner {
  int cell;
  int inset;  ///< Of the pixel, in that cell's patch.
};

Owner owner_along(const GridAxis& axis, int pixel) {
  const int cell = axis.cell_at(pixel);
  const int inset = pixel - axis.start(cell);
  if (inset >= own_inset(axis, cell)) return {cell, inset};
  const int before = previous_on_circle(cell, axis.cells);
  return {before, inset + axis.extent(before)};
}

const Tile& tile_with(const Atlas& atlas, Label corner) {
  // Tiles lie in shelves, from left to right.
  return *std::ranges::find_last_if(atlas.tiles(), [&](const Tile& tile) {
            return tile.box.corner.x <= corner.x && tile.box.corner.y <= corner.y;
          }).begin();
}

class SourceReader {
 public:
  SourceReader(const ImageView& sources, std::size_t exemplars)
      : pixels_(static_cast<const SourcePixel*>(sources.pixels)),
        grid_(PatchGrid::over({nullptr, sources.size.width, sources.size.height}, kRenderStride)) {
    std::bitset<kTurnCount> seen;
    for (int row = 0; row < grid_.down.cells; ++row) {
      for (int column = 0; column < grid_.across.cells; ++column) {
        const SourcePixel pixel = *middle_of(column, row);
        if (std::cmp_greater_equal(pixel.exemplar(), exemplars)) {
          throw InvalidArgument(fmt::format("the source map names exemplar {}, and maps of only {} were given",
                                            pixel.exemplar() + 1, exemplars));
        }
        seen.set(pixel.turn());
      }
    }
    for (int turn = 0; turn < kTurnCount; ++turn) {
      if (turn == 0 || seen[turn]) turns_.push_back(turn);
    }
  }

  [[nodiscard]] const std::vector<int>& turns() const { return turns_; }
  [[nodiscard]] const PatchGrid& grid() const { return grid_; }

  [[nodiscard]] std::vector<Label> read_labels(const Workers& workers, const Atlas& atlas) const {
    std::vector<Label> labels(grid_.patches());
    for_each_row(workers, {grid_.across.cells, grid_.down.cells}, [&](int row) {
      for (int column = 0; column < grid_.across.cells; ++column)
        labels[row * grid_.across.cells + column] = label_of(atlas, column, row);
    });
    return labels;
  }

 private:
  [[nodiscard]] const SourcePixel* middle_of(int column, int row) const {
    return pixels_ + std::int64_t{grid_.down.start(row) + own_inset(grid_.down, row)} * grid_.across.length +
           grid_.across.start(column) + own_inset(grid_.across, column);
  }

  [[nodiscard]] Label label_of(const Atlas& atlas, int column, int row) const {
    const SourcePixel pixel = *middle_of(column, row);
    const Tile& tile =
        atlas.tiles()[pixel.exemplar() * turns_.size() + (std::ranges::find(turns_, pixel.turn()) - turns_.begin())];
    const Size size = tile.exemplar_size();
    const Point source{place_of(pixel.across, size.width), place_of(pixel.down, size.height)};
    const Point middle = tile.to_atlas(source);
    const Point corner{middle.x - own_inset(grid_.across, column), middle.y - own_inset(grid_.down, row)};
    const Point inside{corner.x - tile.box.corner.x, corner.y - tile.box.corner.y};
    // Only an exemplar of the right size has the middles of its pixels at these shares. An odd multiple of it has
    // them too, but would not have the patch's next pixel beside this one.
    const Point step{step_on(grid_.across, column), step_on(grid_.down, row)};
    const SourcePixel next = middle_of(column, row)[std::int64_t{step.y} * grid_.across.length + step.x];
    if (!names(pixel, source, size) || !names(next, tile.to_exemplar({middle.x + step.x, middle.y + step.y}), size) ||
        std::min(inside.x, inside.y) < 0 || inside.x + kPatchSide > tile.box.size.width ||
        inside.y + kPatchSide > tile.box.size.height) {
      throw InvalidArgument(
          fmt::format("the source map was not made from an exemplar of {}x{} pixels, or has been changed since",
                      size.width, size.height));
    }
    return Label::at(corner.x, corner.y);
  }

  const SourcePixel* pixels_;
  PatchGrid grid_;
  std::vector<int> turns_;
};

}  // namespace

void validate_source_map(const Scheduler& scheduler, const ImageView& sources, Size texture) {
  validate(sources, "source map");
  if (sources.format != kSourceMapFormat) throw InvalidArgument("a source map has three channels of 16 bits");
  if (sources.size != texture) throw InvalidArgument("the source map must have the texture's size");
  if (scheduler.on_gpu(sources.pixels)) throw InvalidArgument("the source map must be in host memory");
}

void write_source_map(Scheduler& scheduler, const Atlas& atlas, const LabelGrid& labels, RowRange rows, RowJump jump,
                      const MutableImageView& sources) {
  const PatchGrid& grid = labels.grid;
  std::vector<Label> copy = scheduler.download(labels.labels, grid.patches());
  const LabelGrid on_host{grid, copy.data()};
  std::vector<Owner> columns(grid.across.length);
  for (int x = 0; x < grid.across.length; ++x) columns[x] = owner_along(grid.across, x);
  for_each_row(scheduler.workers(), {grid.across.length, rows.end - rows.first}, [&](int y) {
    const Owner down = owner_along(grid.down, rows.first + y);
    auto* out =
        static_cast<SourcePixel*>(sources.pixels) + std::int64_t{jump.whole_row(rows.first + y)} * grid.across.length;
    for (const Owner across : columns) {
      const Label label = on_host.at(across.cell, down.cell);
      const Tile& tile = tile_with(atlas, label);
      const Point source = tile.to_exemplar({label.x + across.inset, label.y + down.inset});
      const Size size = tile.exemplar_size();
      *out++ = {share_of(source.x, size.width), share_of(source.y, size.height),
                static_cast<std::uint16_t>(tile.exemplar * kTurnCount + tile.turn)};
    }
  });
}

void follow_sources(Context& context, const ImageView& sources, std::span<const ImageView> maps,
                    const MutableImageView& texture, MapKind kind) {
  Scheduler& scheduler = context.scheduler();
  std::vector<Exemplar> exemplars;
  for (const ImageView& map : maps) exemplars.push_back({{map}});
  const MapOptions options{kind};
  validate_material(exemplars, {&options, 1}, {&texture, 1});
  validate_source_map(scheduler, sources, texture.size);
  const SourceReader reader(sources, maps.size());
  require_room_for_analysis(exemplars, std::ssize(reader.turns()));
  const Material material(scheduler.workers(), exemplars, std::vector<Mask>(maps.size()), {&texture, 1},
                          {reader.turns(), {&options, 1}});
  std::vector<Label> labels = reader.read_labels(scheduler.workers(), material.atlas);

  MemoryPlan plan = Renderer::plan(scheduler, material.maps, {&texture, 1}, texture.size.height);
  plan.mirrored = std::ssize(labels) * std::int64_t{sizeof(Label)};
  scheduler.begin_job(fmt::format("a {}x{} map", texture.size.width, texture.size.height), plan);
  const Buffer<Label> on_device = scheduler.share(std::span(labels));
  Renderer(scheduler, material.maps, nullptr, {&texture, 1})
      .render({reader.grid(), on_device.data()}, {0, texture.size.height});
  scheduler.checkpoint(1);
}

}  // namespace julesz
