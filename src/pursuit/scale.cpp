#include "pursuit/scale.hpp"

#include <algorithm>
#include <cmath>

#include "kernels/codes/rule.hpp"
#include "patches/feed.hpp"

namespace julesz {
namespace {

/// From its darkest pixel to its brightest, leaving out a few of each unless the rest are flat.
float contrast_of(std::span<const float> patch, int channels) {
  std::vector<float> luma;
  for (std::size_t first = 0; first < patch.size(); first += channels) {
    luma.push_back(channels == 1 ? luma_of<1>(&patch[first]) : luma_of<3>(&patch[first]));
  }
  const auto ranked = [&](std::int64_t rank) {
    std::ranges::nth_element(luma, luma.begin() + rank);
    return luma[rank];
  };
  const auto without = [&](std::int64_t few) { return ranked(std::ssize(luma) - 1 - few) - ranked(few); };
  const float trimmed = without(1 + std::ssize(luma) / 128);
  return trimmed > 0 ? trimmed : without(0);
}

}  // namespace

float scale_for(Scheduler& scheduler, const Rows& sample, const PatchShape& shape) {
  constexpr int kJudgedValues = 1 << 19;
  if (sample.type == RowType::kByte) return 1;
  const int count = std::min(sample.count, std::clamp(kJudgedValues / sample.dimensions, 128, 2048));
  const std::vector values = download_rows(scheduler, sample.part(0, count));
  std::vector<float> contrasts;
  for (std::size_t first = 0; first < values.size(); first += sample.dimensions) {
    contrasts.push_back(contrast_of(std::span(values).subspan(first, sample.dimensions), shape.channels));
  }
  std::erase(contrasts, 0.0F);
  if (contrasts.empty()) return 1;
  const auto high = contrasts.begin() + (std::ssize(contrasts) - 1) * 98 / 100;
  std::ranges::nth_element(contrasts, high);
  if (*high >= 64 && *high <= 256) return 1;
  return std::ldexp(1.0F, std::min(std::ilogb(256.0 / *high), 127));
}

}  // namespace julesz
