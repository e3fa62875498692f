// A warp's responses of 16 patches to a group of filters, left in registers.
#pragma once

#include "kernels/canvas/patch_grid.hpp"
#include "kernels/common/pair.hpp"
#include "kernels/common/tensor_core.cuh"

namespace julesz {

/// Reads a thread's share of a patch, a step at a time: two pixels of each colour row, or every fourth grey row.
template <int kLanes>
class PatchReader {
 public:
  __device__ PatchReader(const Canvas& canvas, Point corner)
      : canvas_(canvas),
        x_(kLanes == 1 ? corner.x : wrapped(corner.x + 2 * member_of_quad(), canvas.width)),
        y_(kLanes == 1 ? corner.y + member_of_quad() : corner.y) {}

  __device__ SplitTerms next() {
    if constexpr (kLanes == 1) {
      const std::int16_t* row = canvas_.at<1>(0, wrapped(y_, canvas_.height));
      y_ += kQuadThreads;
      unsigned pairs[4];
      int x = x_;
#pragma unroll
      for (unsigned& pair : pairs) {
        const int second = next_on_circle(x, canvas_.width);
        pair = pair_of(row[x], row[second]);
        x = next_on_circle(second, canvas_.width);
      }
      return split_terms({pairs[0], pairs[1], pairs[2], pairs[3]});
    } else {
      const auto* row = reinterpret_cast<const uint2*>(canvas_.at<kLanes>(0, y_));
      y_ = next_on_circle(y_, canvas_.height);
      const uint2 left = __ldg(row + x_);
      const uint2 right = __ldg(row + next_on_circle(x_, canvas_.width));
      return split_terms({left.x, left.y, right.x, right.y});
    }
  }

 private:
  const Canvas& canvas_;
  int x_;
  int y_;
};

/// `upper` and `lower` are the corners, on the canvas, of the patches in the thread's two rows.
template <int kLanes, int kTiles>
__device__ WideSums<kTiles> patch_responses(const Canvas& canvas, Point upper, Point lower,
                                            const SharedColumns<kTiles>& filters) {
  PatchReader<kLanes> upper_patch(canvas, upper);
  PatchReader<kLanes> lower_patch(canvas, lower);
  WideSums<kTiles> sums;
#pragma unroll
  for (int step = 0; step < kPatchPixels * kLanes / kStepTerms; ++step) {
    sums.add(upper_patch.next(), lower_patch.next(), filters, step);
  }
  return sums;
}

}  // namespace julesz
