#include "kernels/common/tensor_core.cuh"
#include "kernels/patchwork/rule.hpp"

namespace julesz {
namespace {

// A quad labels one patch. Each member makes one proposal, and then compares its own columns of all four.
template <int kLanes, int kZoom>
__global__ void __launch_bounds__(kBlockThreads) inherit_kernel(const InheritLabels inherit) {
  static_assert(kProposals == kQuadThreads);
  constexpr int kSide = kPatchSide >> kZoom;
  const PatchGrid& grid = inherit.children.grid;
  const int member = member_of_quad();
  const int row = thread_row();
  // Threads past the edge repeat the last patch, so that whole warps reach the shuffles.
  const int column = smaller(thread_column() / kQuadThreads, grid.across.cells - 1);
  const Label own =
      kZoom == 0 && inherit.search.radius > 0
          ? rival(inherit, column, row, member)
          : continuation(inherit,
                         parents_along(grid.across, column, inherit.parents.grid.across, kZoom).side(member % 2),
                         parents_along(grid.down, row, inherit.parents.grid.down, kZoom).side(member / 2));

  const Texel<kLanes>* sources[kProposals];
#pragma unroll
  for (int i = 0; i < kProposals; ++i) {
    const auto label = std::bit_cast<Label>(__shfl_sync(kWholeWarp, std::bit_cast<unsigned>(own), i, kQuadThreads));
    sources[i] = &inherit.exemplar.texel<kLanes>((label.x >> kZoom) + member, label.y >> kZoom);
  }
  int distances[kProposals] = {};
#pragma unroll
  for (int left = 0; left < kSide; left += kQuadThreads) {
    const int x = wrapped((grid.across.corner(column) >> kZoom) + left + member, inherit.canvas.width);
    int y = grid.down.corner(row) >> kZoom;
#pragma unroll 4
    for (int down = 0; down < kSide; ++down, y = next_on_circle(y, inherit.canvas.height)) {
      const Texel<kLanes> present = inherit.canvas.texel<kLanes>(x, y);
#pragma unroll
      for (int i = 0; i < kProposals; ++i) {
        const Texel<kLanes> proposed = sources[i][down * inherit.exemplar.width + left];
        for (int lane = 0; lane < kLanes; ++lane) {
          const int difference =
              (present.values[lane] >> kComparisonShift) - (proposed.values[lane] >> kComparisonShift);
          distances[i] += difference * difference;
        }
      }
    }
  }

  int winner = 0;
  int least = 0;
#pragma unroll
  for (int i = 0; i < kProposals; ++i) {
    distances[i] += __shfl_xor_sync(kWholeWarp, distances[i], 1);
    distances[i] += __shfl_xor_sync(kWholeWarp, distances[i], 2);
    if (i == 0 || distances[i] < least) {
      winner = i;
      least = distances[i];
    }
  }
  if (member == winner && thread_column() / kQuadThreads == column) inherit.children.at(column, row) = own;
}

// A thread makes one column of a cell.
template <int kLanes, int kStride>
__global__ void __launch_bounds__(kBlockThreads) paste_kernel(const PastePatches paste) {
  const PatchGrid& grid = paste.patches.grid;
  const int row = thread_row();
  const int column = thread_column() / kStride;
  const int x = thread_column() % kStride;
  if (column >= grid.across.cells || x >= grid.across.extent(column)) return;
  const auto across = Cover<kStride>::of(grid.across, column);
  const auto down = Cover<kStride>::of(grid.down, row);

  int sums[kStride][kLanes] = {};
#pragma unroll
  for (int up = 0; up < down.kReach; ++up) {
#pragma unroll
    for (int left = 0; left < across.kReach; ++left) {
      const Label label = paste.patches.at(across.cells[left], down.cells[up]);
      const Texel<kLanes>* source =
          &paste.exemplar.texel<kLanes>(label.x + across.insets[left] + x, label.y + down.insets[up]);
#pragma unroll
      for (int y = 0; y < kStride; ++y) {
        const Texel<kLanes> texel = source[y * paste.exemplar.width];
        const int weight = paste_weight<kStride>({x, y}, {left, up});
        for (int lane = 0; lane < kLanes; ++lane) sums[y][lane] += weighted(texel.values[lane], weight);
      }
    }
  }
  const int canvas_x = grid.across.pixel(grid.across.start(column) + x);
#pragma unroll
  for (int y = 0; y < kStride; ++y) {
    if (y >= grid.down.extent(row)) return;
    Texel<kLanes>& out = paste.canvas.texel<kLanes>(canvas_x, grid.down.pixel(grid.down.start(row) + y));
    Texel<kLanes> texel = paste.adds ? out : Texel<kLanes>{};
    for (int lane = 0; lane < kLanes; ++lane) texel.values[lane] = added(texel.values[lane], sums[y][lane]);
    out = texel;
  }
}

}  // namespace

void InheritLabels::run(Stream stream) const {
  const LaunchShape shape = shape_for_table(children.grid.down.cells, children.grid.across.cells * kQuadThreads);
  with_lanes(canvas, [&](auto lanes) {
    with_constant<0, 1>(zoom, [&](auto levels) { launch(stream, inherit_kernel<lanes, levels>, shape, *this); });
  });
}

void PastePatches::run(Stream stream) const {
  const PatchGrid& grid = patches.grid;
  const LaunchShape shape = shape_for_table(grid.down.cells, grid.across.cells * grid.stride());
  with_lanes(canvas, [&](auto lanes) {
    with_stride(grid, [&](auto stride) { launch(stream, paste_kernel<lanes, stride>, shape, *this); });
  });
}

}  // namespace julesz
