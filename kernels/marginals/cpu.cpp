// The vector lanes are neighbouring patches. A row of pixels is dealt into planes, one for each pair of values in a
// cell's width, so that both the filtering and the gathering are matrix products over unit-stride loads.
#include <algorithm>
#include <memory>
#include <numeric>

#include "kernels/canvas/wrapped_copy.hpp"
#include "kernels/common/dispatch.hpp"
#include "kernels/marginals/rule.hpp"
#include "kernels/marginals/wide_bank.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/marginals/cpu.cpp"
#include <hwy/cache_control.h>
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/pair_product-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

constexpr int kRows = 4;
using Sums = std::int32_t[kStripPatches];

/// Multiplies `kRows` rows of `left` by `columns` columns, a whole number of vectors.
HWY_NOINLINE void multiply(const Pair* left, const Pair* right, const int* offsets, int terms, int columns, Sums* out) {
  constexpr int kVectors = kSumRegisters / kRows;
  int column = 0;
  for (; column + kVectors * kVectorWords <= columns; column += kVectors * kVectorWords) {
    ProductBlock<kRows, kVectors> block;
    block.clear();
    block.add(left, right + column, offsets, terms);
    block.store(*out + column, kStripPatches);
  }
  for (; column < columns; column += kVectorWords) {
    ProductBlock<kRows, 1> block;
    block.clear();
    block.add(left, right + column, offsets, terms);
    block.store(*out + column, kStripPatches);
  }
}

/// Replaces bins by their segments. The table is in registers, since gathers from memory are slow.
HWY_INLINE void look_up(const Transfer& transfer, std::int32_t* bins, int count) {
  const Words words;
  for (int i = 0; i < count; i += kVectorWords) {
    const WordVector bin = hn::Load(words, bins + i);
    const auto lane = hn::IndicesFromVec(words, hn::And(bin, hn::Set(words, kVectorWords - 1)));
    WordVector segment = hn::TableLookupLanes(hn::LoadU(words, transfer.segments), lane);
    for (int first = kVectorWords; first < kTransferBins; first += kVectorWords) {
      segment = hn::IfThenElse(hn::Lt(bin, hn::Set(words, first)), segment,
                               hn::TableLookupLanes(hn::LoadU(words, transfer.segments + first), lane));
    }
    hn::Store(segment, words, bins + i);
  }
}

/// Turns one filter's responses into corrections.
HWY_INLINE void correct(const Transfer& transfer, std::int32_t* HWY_RESTRICT responses, int count) {
  const ResponseAxis axis = transfer.axis;
  const float scale = transfer.correction_scale;
  HWY_ALIGN Sums segments;
  for (int i = 0; i < count; ++i) {
    responses[i] = axis.position(responses[i]);
    segments[i] = bin_at(responses[i], kTransferBins);
  }
  look_up(transfer, segments, count);
  for (int i = 0; i < count; ++i) responses[i] = correction_at(responses[i], segments[i], scale);
}

template <int kLanes, int kStride>
class Strip {
 public:
  Strip(const MatchMarginals& match, const WideBank& bank, const CellBlock& cells)
      : match_(match), bank_(bank), cells_(cells), patches_(round_up(cells.columns + kReach - 1, kVectorWords)) {}

  /// Patch row 0 starts `kReach - 1` cells above the first row of cells.
  void run() {
    for (int y = 0; y < kPatchSide - kStride; ++y) read_pixels(y);
    for (int row = 0; row < cells_.rows + kReach - 1; ++row) {
      for (int y = kPatchSide - kStride; y < kPatchSide; ++y) read_pixels(row * kStride + y);
      correct_patches(row);
      if (row < kReach - 1) continue;
      gather_corrections(row);
      for (int y = 0; y < kStride; ++y) write_pixels(row - (kReach - 1), y);
    }
  }

 private:
  static constexpr int kReach = kPatchSide / kStride;
  static constexpr int kCellPairs = kStride * kLanes / 2;
  static constexpr int kRowPairs = kPatchSide * kLanes / 2;
  static constexpr int kPitch = kStripPatches + 16;
  static constexpr int kFilterPairs = kMaxBankFilters / 2;

  void read_pixels(int y) {
    const int cells = patches_ + kReach - 1;
    const Canvas& source = match_.source;
    const int left = wrapped(match_.grid.across.offset + (cells_.first.x - (kReach - 1)) * kStride, source.width);
    const int top = match_.grid.down.offset + (cells_.first.y - (kReach - 1)) * kStride;
    read_wrapped_row<kLanes>(source, left, top + y, cells * kStride, row_);
    // A strip's rows are too short and too far apart for the processor to foresee.
    const std::int16_t* later = source.at<kLanes>(left, wrapped(top + y + kStride, source.height));
    const int values = std::min(cells * kStride, source.width - left) * kLanes;
    for (int i = 0; i < values; i += 32) __builtin_prefetch(later + i, 0, 2);

    auto& planes = pixels_[y % kPatchSide];
    for (int cell = 0; cell < kPitch; ++cell) {
      for (int pair = 0; pair < kCellPairs; ++pair) planes[pair][cell] = row_[cell * kCellPairs + pair];
    }
  }

  void correct_patches(int row) {
    constexpr int kTerms = kPatchSide * kRowPairs;
    int offsets[kTerms];
    for (int y = 0; y < kPatchSide; ++y) {
      const int planes = (row * kStride + y) % kPatchSide * kCellPairs;
      for (int pair = 0; pair < kRowPairs; ++pair) {
        offsets[y * kRowPairs + pair] = (planes + pair % kCellPairs) * kPitch + pair / kCellPairs;
      }
    }
    const int patches = patches_;
    for (int filter = 0; filter < match_.filters; filter += kRows) {
      multiply(&bank_.taps[filter * kTerms], &pixels_[0][0][0], offsets, kTerms, patches, sums_);
      for (int i = 0; i < kRows; ++i) correct(match_.transfers[filter + i], sums_[i], patches);
      for (int i = 0; i < kRows; i += 2) {
        Pair* HWY_RESTRICT out = corrections_[row % kReach][(filter + i) / 2];
        for (int patch = 0; patch < kStripPatches; ++patch) out[patch] = pair_of(sums_[i][patch], sums_[i + 1][patch]);
      }
    }
  }

  void gather_corrections(int row) {
    int offsets[kReach * kReach * kFilterPairs];
    const int pairs = match_.filters / 2;
    int terms = 0;
    for (int up = 0; up < kReach; ++up) {
      for (int left = 0; left < kReach; ++left) {
        for (int pair = 0; pair < pairs; ++pair) {
          offsets[terms++] = ((row - up) % kReach * kFilterPairs + pair) * kPitch + kReach - 1 - left;
        }
      }
    }
    for (int value = 0; value < kStride * kStride * match_.source.channels; value += kRows) {
      multiply(&bank_.duals[value * terms], &corrections_[0][0][0], offsets, terms, patches_, &sums_[value]);
    }
  }

  /// The sums for one value in row `y` of the cells.
  const std::int32_t* sums_of(int y, int value) const {
    const int channels = match_.source.channels;
    const int lane = value % kLanes;
    return lane < channels ? sums_[(value / kLanes * kStride + y) * channels + lane] : zeros_;
  }

  void write_pixels(int row, int y) {
    const PatchGrid& grid = match_.grid;
    const int down = (cells_.first.y + row) * kStride + y;
    if (down >= grid.down.length) return;

    const float gain = match_.gain;
    HWY_ALIGN Pair planes[kCellPairs][kStripPatches];
    for (int pair = 0; pair < kCellPairs; ++pair) {
      const std::int32_t* first = sums_of(y, 2 * pair);
      const std::int32_t* second = sums_of(y, 2 * pair + 1);
      for (int cell = 0; cell < kStripPatches; ++cell) {
        planes[pair][cell] = pair_of(update_of(first[cell], gain), update_of(second[cell], gain));
      }
    }
    for (int cell = 0; cell < kStripPatches; ++cell) {
      for (int pair = 0; pair < kCellPairs; ++pair) row_[cell * kCellPairs + pair] = planes[pair][cell];
    }
    HWY_ALIGN std::int16_t updates[kStripPatches * kCellPairs * 2];
    std::memcpy(updates, row_, sizeof updates);

    const int across = cells_.first.x * kStride;
    const int count = std::min(cells_.columns * kStride, grid.across.length - across);
    const Point start{grid.across.pixel(across), grid.down.pixel(down)};
    const int before_edge = std::min(count, grid.across.length - start.x);
    move_pixels(start, before_edge, updates);
    move_pixels({0, start.y}, count - before_edge, &updates[before_edge * kLanes]);
  }

  void move_pixels(Point start, int count, const std::int16_t* updates) const {
    const std::int16_t* HWY_RESTRICT in = match_.source.at<kLanes>(start.x, start.y);
    std::int16_t* HWY_RESTRICT out = match_.destination.at<kLanes>(start.x, start.y);
    const int momentum = match_.momentum;
    if (momentum == 0) {
      for (int i = 0; i < count * kLanes; ++i) out[i] = moved(in[i], updates[i]);
    } else {
      for (int i = 0; i < count * kLanes; ++i) out[i] = moved(in[i], updates[i] + drift(in[i], out[i], momentum));
    }
  }

  const MatchMarginals& match_;
  const WideBank& bank_;
  CellBlock cells_;
  int patches_;
  // Whole-width loops also pass over the unused columns, so everything starts defined.
  HWY_ALIGN Pair row_[kPitch * kCellPairs] = {};
  HWY_ALIGN Pair pixels_[kPatchSide][kCellPairs][kPitch] = {};     ///< A ring of pixel rows.
  HWY_ALIGN Pair corrections_[kReach][kFilterPairs][kPitch] = {};  ///< A ring of patch rows.
  HWY_ALIGN Sums sums_[kStride * kStride * kLanes] = {};
  HWY_ALIGN Sums zeros_ = {};
};

template <int kLanes, int kStride>
HWY_NOINLINE void match_cells_with(const MatchMarginals& match, const WideBank& bank, const CellBlock& cells) {
  Strip<kLanes, kStride>(match, bank, cells).run();
}

void match_cells(const MatchMarginals& match, const WideBank& bank, const CellBlock& cells) {
  with_lanes(match.source, [&](auto lanes) {
    with_stride(match.grid, [&](auto stride) { match_cells_with<lanes, stride>(match, bank, cells); });
  });
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(match_cells);

void BuildTransfers::run(const Workers& /*workers*/) const {
  for (int filter = 0; filter < filters; ++filter) {
    std::int32_t target[kTargetBins];
    std::int32_t own[kTransferBins];
    std::inclusive_scan(&target_counts[filter * kTargetBins], &target_counts[(filter + 1) * kTargetBins], target);
    std::inclusive_scan(&counts[filter * kTransferBins], &counts[(filter + 1) * kTransferBins], own);
    for (int bin = 0; bin < kTransferBins; ++bin) build_segment(*this, filter, bin, target, own);
  }
}

void MatchMarginals::run(const Workers& workers) const {
  const WideBank bank(*this);
  const int columns = kStripPatches - (kPatchSide / grid.stride() - 1);
  const int strips = ceil_div(grid.across.cells, columns);
  // Each band filters its first rows of patches again, so bands are as tall as keeps every thread busy.
  const int rows = std::clamp(grid.down.cells * strips / (4 * workers.count()), 16, 64);
  workers.for_each_range(std::int64_t{strips} * ceil_div(grid.down.cells, rows), 1, [&](int task, int /*end*/) {
    const Point first{task % strips * columns, task / strips * rows};
    const CellBlock cells{first, std::min(columns, grid.across.cells - first.x),
                          std::min(rows, grid.down.cells - first.y)};
    JULESZ_DISPATCH(match_cells, workers)(*this, bank, cells);
  });
}

}  // namespace julesz
#endif
