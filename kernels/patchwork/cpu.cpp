// The vector lanes are the values in a row of a patch or a cell.
#include <algorithm>
#include <limits>
#include <vector>

#include "kernels/canvas/wrapped_copy.hpp"
#include "kernels/common/dispatch.hpp"
#include "kernels/patchwork/rule.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/patchwork/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/pair_product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

/// The squared distance between a dense square and one whose rows are `pitch` values apart.
template <int kLanes, int kSide>
HWY_INLINE int distance(const std::int16_t* dense, const std::int16_t* other, std::ptrdiff_t pitch) {
  const hn::CappedTag<std::int16_t, kSide * kLanes> values;
  const hn::RepartitionToWide<decltype(values)> words;
  auto sums = hn::Zero(words);
  for (int row = 0; row < kSide; ++row, dense += kSide * kLanes, other += pitch) {
    for (std::size_t i = 0; i < kSide * kLanes; i += hn::MaxLanes(values)) {
      const auto difference = hn::Sub(hn::ShiftRight<kComparisonShift>(hn::LoadU(values, dense + i)),
                                      hn::ShiftRight<kComparisonShift>(hn::LoadU(values, other + i)));
      sums = add_pair_products(sums, difference, difference);
    }
  }
  return hn::GetLane(hn::SumOfLanes(words, sums));
}

template <int kLanes, int kZoom>
HWY_INLINE Label closest(const InheritLabels& inherit, Point corner, const Label (&proposals)[kProposals]) {
  constexpr int kSide = kPatchSide >> kZoom;
  HWY_ALIGN std::int16_t present[kSide * kSide * kLanes];
  read_wrapped_square<kLanes, kSide>(inherit.canvas, {corner.x >> kZoom, corner.y >> kZoom}, present);
  std::int64_t best = std::numeric_limits<std::int64_t>::max();
  for (int i = 0; i < kProposals; ++i) {
    const std::int16_t* proposed = inherit.exemplar.at<kLanes>(proposals[i].x >> kZoom, proposals[i].y >> kZoom);
    const std::int64_t gap = distance<kLanes, kSide>(present, proposed, inherit.exemplar.width * kLanes);
    best = std::min(best, gap * kProposals + i);
  }
  return proposals[best & (kProposals - 1)];
}

HWY_NOINLINE void propose_rivals(const InheritLabels& inherit, int column, int row, Label (&proposals)[kProposals]) {
  JULESZ_UNROLL
  for (int i = 0; i < kProposals; ++i) proposals[i] = rival(inherit, column, row, i);
}

template <int kLanes, int kZoom>
void inherit_rows_with(const InheritLabels inherit, int begin, int end) {
  const PatchGrid& grid = inherit.children.grid;
  std::vector<Parents> columns(grid.across.cells);
  for (int column = 0; column < grid.across.cells; ++column) {
    columns[column] = parents_along(grid.across, column, inherit.parents.grid.across, kZoom);
  }
  for (int row = begin; row < end; ++row) {
    const Parents down = parents_along(grid.down, row, inherit.parents.grid.down, kZoom);
    for (int column = 0; column < grid.across.cells; ++column) {
      Label proposals[kProposals];
      if (kZoom == 0 && inherit.search.radius > 0) {
        propose_rivals(inherit, column, row, proposals);
      } else {
        for (int i = 0; i < kProposals; ++i) {
          proposals[i] = continuation(inherit, columns[column].side(i % 2), down.side(i / 2));
        }
      }
      const bool agreed = proposals[0] == proposals[1] && proposals[0] == proposals[2] && proposals[0] == proposals[3];
      inherit.children.at(column, row) =
          agreed ? proposals[0]
                 : closest<kLanes, kZoom>(inherit, {grid.across.corner(column), grid.down.corner(row)}, proposals);
    }
  }
}

void inherit_rows(const InheritLabels& inherit, int begin, int end) {
  with_lanes(inherit.canvas, [&](auto lanes) {
    with_constant<0, 1>(inherit.zoom, [&](auto zoom) { inherit_rows_with<lanes, zoom>(inherit, begin, end); });
  });
}

template <int kLanes, int kStride>
struct PasteWeights {
  static constexpr int kReach = kPatchSide / kStride;
  std::int16_t values[kReach * kReach][kStride][kStride * kLanes] = {};

  constexpr PasteWeights() {
    for (int patch = 0; patch < kReach * kReach; ++patch) {
      for (int y = 0; y < kStride; ++y) {
        for (int i = 0; i < kStride * kLanes; ++i) {
          values[patch][y][i] =
              static_cast<std::int16_t>(paste_weight<kStride>({i / kLanes, y}, {patch % kReach, patch / kReach}));
        }
      }
    }
  }
};

/// Blends one whole cell into `rows`, starting `at` values into each.
template <int kLanes, int kStride>
HWY_INLINE void blend_cell(const PastePatches& paste, const Cover<kStride>& across, const Cover<kStride>& down,
                           std::int16_t* const* rows, std::size_t at) {
  constexpr int kReach = kPatchSide / kStride;
  static constexpr PasteWeights<kLanes, kStride> kWeights;
  const hn::CappedTag<std::int16_t, kStride * kLanes> values;
  const std::ptrdiff_t pitch = paste.exemplar.width * kLanes;
  for (std::size_t i = 0; i < kStride * kLanes; i += hn::MaxLanes(values)) {
    hn::Vec<decltype(values)> sums[kStride];
    for (auto& sum : sums) sum = hn::Zero(values);
#pragma GCC unroll 16
    for (int patch = 0; patch < kReach * kReach; ++patch) {
      const Label label = paste.patches.at(across.cells[patch % kReach], down.cells[patch / kReach]);
      const std::int16_t* source =
          paste.exemplar.at<kLanes>(label.x + across.insets[patch % kReach], label.y + down.insets[patch / kReach]);
      for (int y = 0; y < kStride; ++y) {
        sums[y] = hn::Add(sums[y], hn::MulFixedPoint15(hn::LoadU(values, source + y * pitch + i),
                                                       hn::LoadU(values, kWeights.values[patch][y] + i)));
      }
    }
    for (int y = 0; y < kStride; ++y) hn::StoreU(sums[y], values, rows[y] + at + i);
  }
}

template <int kLanes, int kStride>
void paste_rows_with(const PastePatches paste, int begin, int end) {
  const PatchGrid& grid = paste.patches.grid;
  const int width = grid.across.length;
  std::vector<Cover<kStride>> columns(grid.across.cells);
  for (int column = 0; column < grid.across.cells; ++column) columns[column] = Cover<kStride>::of(grid.across, column);

  // Rows are blended from the first cell on, where nothing wraps and each cell overwrites a short one's excess.
  const int pitch = (width + kStride) * kLanes;
  std::vector<std::int16_t> unrolled(kStride * pitch);
  std::vector<std::int16_t> addends(paste.adds ? width * kLanes : 0);
  std::int16_t* rows[kStride];
  for (int y = 0; y < kStride; ++y) rows[y] = &unrolled[y * pitch];

  for (int row = begin; row < end; ++row) {
    const auto down = Cover<kStride>::of(grid.down, row);
    for (int column = 0; column < grid.across.cells; ++column) {
      blend_cell<kLanes, kStride>(paste, columns[column], down, rows, grid.across.start(column) * kLanes);
    }
    for (int y = 0; y < grid.down.extent(row); ++y) {
      std::int16_t* HWY_RESTRICT out = paste.canvas.at<kLanes>(0, grid.down.pixel(grid.down.start(row) + y));
      read_wrapped_row<kLanes>({rows[y], width, 1}, -grid.across.offset, 0, width, paste.adds ? addends.data() : out);
      for (std::size_t i = 0; i < addends.size(); ++i) out[i] = added(out[i], addends[i]);
    }
  }
}

void paste_rows(const PastePatches& paste, int begin, int end) {
  with_lanes(paste.canvas, [&](auto lanes) {
    with_stride(paste.patches.grid, [&](auto stride) { paste_rows_with<lanes, stride>(paste, begin, end); });
  });
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {
namespace {

/// Enough rows to repay a task's table of columns.
int rows_per_task(const PatchGrid& grid) { return std::max(16, 1024 / grid.across.cells); }

}  // namespace

HWY_EXPORT(inherit_rows);
HWY_EXPORT(paste_rows);

void InheritLabels::run(const Workers& workers) const {
  workers.for_each_range(children.grid.down.cells, rows_per_task(children.grid),
                         std::bind_front(JULESZ_DISPATCH(inherit_rows, workers), *this));
}

void PastePatches::run(const Workers& workers) const {
  workers.for_each_range(patches.grid.down.cells, rows_per_task(patches.grid),
                         std::bind_front(JULESZ_DISPATCH(paste_rows, workers), *this));
}

}  // namespace julesz
#endif
