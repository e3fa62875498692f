#include "texture/renderer.hpp"

#include <algorithm>

namespace julesz {
namespace {

std::int64_t row_bytes(const ImageView& image) {
  return std::int64_t{image.size.width} * image.format.bytes_per_pixel();
}

}  // namespace

Renderer::Renderer(Scheduler& scheduler, std::span<const MaterialMap> maps, const ColourSpace* colours,
                   std::span<const MutableImageView> outputs)
    : scheduler_(scheduler), maps_(maps), colours_(colours), outputs_(outputs) {
  if (colours != nullptr && canvas_suffices(maps, *colours)) return;
  for (const MaterialMap& map : maps) {
    exemplars_.push_back(
        scheduler.share(std::span(static_cast<const std::byte*>(map.pixels.pixels), map.pixels.bytes())));
  }
}

bool Renderer::canvas_suffices(std::span<const MaterialMap> maps, const ColourSpace& colours) {
  return maps.size() == 1 && maps[0].pixels.format.bits != 32 && maps[0].normals.unit == 0 && !maps[0].pastes_alpha &&
         colours.is_complete();
}

MemoryPlan Renderer::plan(const Scheduler& scheduler, std::span<const MaterialMap> maps,
                          std::span<const MutableImageView> outputs, int rows) {
  MemoryPlan plan;
  for (const MaterialMap& map : maps) plan.shared += map.pixels.bytes();
  for (const MutableImageView& output : outputs) {
    if (scheduler.on_gpu(output.pixels)) continue;
    plan.host += output.bytes();
    // Strips come in a few heights, and the pool keeps a block for each.
    plan.shared += (rows < output.size.height ? 3 : 1) * rows * row_bytes(output);
  }
  return plan;
}

template <class Write>
void Renderer::write_each(RowRange rows, RowJump jump, const Write& write) {
  std::vector<std::pair<std::span<std::byte>, Buffer<std::byte>>> written;
  for (int map = 0; const MutableImageView& output : outputs_) {
    const std::span bytes(static_cast<std::byte*>(output.pixels) + jump.whole_row(rows.first) * row_bytes(output),
                          (rows.end - rows.first) * row_bytes(output));
    write(map++, written.emplace_back(bytes, scheduler_.mirror(bytes)).second.data());
  }
  device_end_ = scheduler_.mark();
  for (const auto& [bytes, buffer] : written) scheduler_.download(buffer, bytes);
}

void Renderer::render(Synthesiser& finished, RowRange rows, RowJump jump) {
  Canvas canvas = finished.canvas();
  if (!exemplars_.empty()) return render(finished.labels(), rows, jump, {canvas, finished.pasted()});
  canvas.values += std::int64_t{rows.first} * canvas.width * canvas.lanes();
  canvas.height = rows.end - rows.first;
  write_each(rows, jump, [&](int map, void* pixels) {
    scheduler_.enqueue(WritePixels{canvas, colours_->decoder(map), outputs_[map].format, pixels});
  });
}

void Renderer::render(const LabelGrid& labels, RowRange rows, RowJump jump, const Retouching& retouching) {
  write_each(rows, jump, [&](int map, void* pixels) {
    RenderMap render{.patches = labels,
                     .exemplar = {exemplars_[map].data(), maps_[map].pixels.size, maps_[map].pixels.format},
                     .normals = maps_[map].normals,
                     .first_row = rows.first / kRenderStride,
                     .end_row = ceil_div(rows.end, kRenderStride),
                     .pixels = pixels};
    if (retouching.canvas.values != nullptr) {
      render.retouching = colours_->retouching(map);
      if (maps_[map].pastes_alpha)
        std::ranges::fill(render.retouching.colours.matrix[render.exemplar.format.channels - 1], 0);
      render.retouching.canvas = retouching.canvas;
      render.retouching.pasted = retouching.pasted;
    }
    scheduler_.enqueue(render);
  });
}

}  // namespace julesz
