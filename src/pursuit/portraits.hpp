#pragma once

#include "pursuit/learn.hpp"

namespace julesz {

/// The sample as it was read.
struct SamplePixels {
  Rows rows;
  std::span<const std::int64_t> indices;  ///< Of each row, among all the points.
  PatchShape shape;
  float scale;
};

/// For each code, what its members in the sample tell: all but the gain, the count, the frequency and the bits.
std::vector<PursuitCluster> portray(Scheduler& scheduler, const Sample& sample, const SamplePixels& pixels,
                                    std::span<const Learned> learned);

}  // namespace julesz
