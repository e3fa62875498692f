#include "kernels/common/launch.cuh"
#include "kernels/maps/rule.hpp"

namespace julesz {
namespace {

// A thread makes one column of a cell.
template <int kChannels, int kBits>
__global__ void __launch_bounds__(kBlockThreads) render_kernel(const RenderMap render) {
  const PatchGrid& grid = render.patches.grid;
  const int row = render.first_row + thread_row();
  const int column = thread_column() / kRenderStride;
  const int x = thread_column() % kRenderStride;
  if (column >= grid.across.cells || x >= grid.across.extent(column)) return;
  const auto across = RenderCover::of(grid.across, column);
  const auto down = RenderCover::of(grid.down, row);
  const Sample<kBits>* in[kCoveringPatches];
#pragma unroll
  for (int i = 0; i < kCoveringPatches; ++i) in[i] = covering_samples<kChannels, kBits>(render, across, down, i);

  const std::int64_t width = grid.across.length;
  const std::int64_t skipped = grid.down.start(render.first_row) * width;
  for (int y = 0; y < grid.down.extent(row); ++y) {
    float samples[kChannels];
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) {
      const int at = (y * render.exemplar.size.width + x) * kChannels + channel;
      samples[channel] = blend_samples(in[0][at], in[1][at], in[2][at], in[3][at], covering_weight({x, y}, 1),
                                       covering_weight({x, y}, 2), covering_weight({x, y}, 3));
    }
    const std::int64_t pixel = (grid.down.start(row) + y) * width + grid.across.start(column) + x;
    if (const Canvas& canvas = render.retouching.canvas; canvas.values != nullptr && canvas.lanes() == 1) {
      retouch_pixel<1, kChannels>(render.retouching, pixel, samples);
    } else if (canvas.values != nullptr) {
      retouch_pixel<kMaxChannels, kChannels>(render.retouching, pixel, samples);
    }
    if constexpr (kChannels >= 3) {
      if (render.normals.unit != 0) normalise_pixel(render.normals, samples);
    }
    Sample<kBits>* out = static_cast<Sample<kBits>*>(render.pixels) + (pixel - skipped) * kChannels;
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) out[channel] = sample_of<kBits>(samples[channel]);
  }
}

}  // namespace

void RenderMap::run(Stream stream) const {
  const LaunchShape shape = shape_for_table(end_row - first_row, patches.grid.across.cells * kRenderStride);
  with_format(exemplar.format,
              [&](auto channels, auto bits) { launch(stream, render_kernel<channels, bits>, shape, *this); });
}

}  // namespace julesz
