// A row of cells is blended into floats, which then pass through loops that the compiler vectorises.
#include <vector>

#include "kernels/common/dispatch.hpp"
#include "kernels/maps/rule.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/maps/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

template <int kChannels>
struct CoveringWeights {
  float values[kCoveringPatches][kRenderStride][kRenderStride * kChannels] = {};

  constexpr CoveringWeights() {
    for (int patch = 0; patch < kCoveringPatches; ++patch) {
      for (int y = 0; y < kRenderStride; ++y) {
        for (int i = 0; i < kRenderStride * kChannels; ++i) {
          values[patch][y][i] = covering_weight({i / kChannels, y}, patch);
        }
      }
    }
  }
};

/// Fills the rows of `out`, which are `pitch` apart. Each cell overwrites a short one's excess.
template <int kChannels, int kBits>
HWY_NOINLINE void blend_cells(const RenderMap& render, int row, std::ptrdiff_t pitch, float* HWY_RESTRICT out) {
  constexpr int kValues = kRenderStride * kChannels;
  static constexpr CoveringWeights<kChannels> kWeights;
  const GridAxis columns = render.patches.grid.across;
  const auto down = RenderCover::of(render.patches.grid.down, row);
  const std::ptrdiff_t exemplar_pitch = render.exemplar.size.width * kChannels;
  for (int column = 0; column < columns.cells; ++column) {
    const auto across = RenderCover::of(columns, column);
    const Sample<kBits>* in[kCoveringPatches];
    for (int i = 0; i < kCoveringPatches; ++i) in[i] = covering_samples<kChannels, kBits>(render, across, down, i);
    float* cell = out + columns.start(column) * kChannels;
    for (int y = 0; y < kRenderStride; ++y, cell += pitch) {
      const std::ptrdiff_t at = y * exemplar_pitch;
      for (int i = 0; i < kValues; ++i) {
        cell[i] = blend_samples(in[0][at + i], in[1][at + i], in[2][at + i], in[3][at + i], kWeights.values[1][y][i],
                                kWeights.values[2][y][i], kWeights.values[3][y][i]);
      }
    }
  }
}

template <int kLanes, int kChannels>
HWY_NOINLINE void retouch_row(const Retouching retouching, int y, float* HWY_RESTRICT row) {
  const std::int64_t width = retouching.canvas.width;
  for (std::int64_t x = 0; x < width; ++x) {
    retouch_pixel<kLanes, kChannels>(retouching, y * width + x, row + x * kChannels);
  }
}

template <int kChannels>
HWY_NOINLINE void normalise_row(NormalCoding coding, std::ptrdiff_t width, float* row) {
  for (std::ptrdiff_t x = 0; x < width; ++x) normalise_pixel(coding, row + x * kChannels);
}

template <int kBits>
HWY_NOINLINE void store_row(const float* row, std::ptrdiff_t count, void* pixels, std::int64_t first) {
  Sample<kBits>* HWY_RESTRICT out = static_cast<Sample<kBits>*>(pixels) + first;
  for (std::ptrdiff_t i = 0; i < count; ++i) out[i] = sample_of<kBits>(row[i]);
}

void finish_row(const RenderMap& render, int y, float* row) {
  const PixelFormat format = render.exemplar.format;
  const int width = render.patches.grid.across.length;
  if (render.retouching.canvas.values != nullptr) {
    with_lanes(render.retouching.canvas, [&](auto lanes) {
      with_constant<1, 2, 3, 4>(format.channels,
                                [&](auto channels) { retouch_row<lanes, channels>(render.retouching, y, row); });
    });
  }
  if (render.normals.unit != 0) {
    with_constant<3, 4>(format.channels, [&](auto channels) { normalise_row<channels>(render.normals, width, row); });
  }
  const std::int64_t count = width * format.channels;
  const std::int64_t first = (y - render.patches.grid.down.start(render.first_row)) * count;
  with_constant<8, 16, 32>(format.bits, [&](auto bits) { store_row<bits>(row, count, render.pixels, first); });
}

void render_rows(const RenderMap& render, int begin, int end) {
  const PatchGrid& grid = render.patches.grid;
  const std::ptrdiff_t pitch = (grid.across.length + kRenderStride) * render.exemplar.format.channels;
  std::vector<float> rows(kRenderStride * pitch);
  for (int row = render.first_row + begin; row < render.first_row + end; ++row) {
    with_format(render.exemplar.format,
                [&](auto channels, auto bits) { blend_cells<channels, bits>(render, row, pitch, rows.data()); });
    for (int y = 0; y < grid.down.extent(row); ++y) finish_row(render, grid.down.start(row) + y, &rows[y * pitch]);
  }
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(render_rows);

void RenderMap::run(const Workers& workers) const {
  constexpr int kCellsPerTask = 1 << 13;
  workers.for_each_range(end_row - first_row, larger(4, kCellsPerTask / patches.grid.across.cells),
                         std::bind_front(JULESZ_DISPATCH(render_rows, workers), *this));
}

}  // namespace julesz
#endif
