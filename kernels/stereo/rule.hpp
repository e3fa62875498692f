#pragma once

#include "kernels/stereo/operations.hpp"

namespace julesz {

/// Returns the luma.
JULESZ_RULE float read_pixel(const LoadView& job, int x, int y, float (&rgb)[3]) {
  const StereoView& view = job.view;
  const std::int64_t first =
      (std::int64_t{clamped(y, 0, view.height - 1)} * view.width + clamped(x, 0, view.width - 1)) * job.channels;
  JULESZ_UNROLL
  for (int channel = 0; channel < 3; ++channel) {
    const std::int64_t index = first + (job.channels < 3 ? 0 : channel);
    rgb[channel] =
        job.gains[channel] *
        static_cast<float>(job.wide ? reinterpret_cast<const std::uint16_t*>(job.bytes)[index] : job.bytes[index]);
  }
  if (job.as_grey) rgb[0] = rgb[1] = rgb[2] = grey_of(rgb[0], rgb[1], rgb[2]);
  return rgb[0] + 2 * rgb[1] + rgb[2];
}

/// (x, y) may lie in the margin.
JULESZ_RULE void load_pixel(const LoadView& job, int x, int y) {
  const std::int64_t index = job.view.index(x, y);
  float rgb[3];
  const float beside = read_pixel(job, x - 1, y, rgb) + read_pixel(job, x + 1, y, rgb);
  const float luma = read_pixel(job, x, y, rgb);
  std::uint32_t colour = 0;
  JULESZ_UNROLL
  for (const float value : rgb) colour = colour << 8U | round_within(value, 0, 255);
  job.view.colours[index] = colour;
  job.view.luma[index] = luma;
  job.view.smooth[index] = beside + 2 * luma;
}

JULESZ_RULE std::uint32_t census_at(const float* luma, std::int64_t pitch) {
  std::uint32_t census = 0;
  JULESZ_UNROLL
  for (int y = -2; y <= 2; ++y) {
    JULESZ_UNROLL
    for (int x = -2; x <= 2; ++x) census = 2 * census + (luma[y * pitch + x] > *luma ? 1 : 0);
  }
  return census;
}

/// The CPU's own instruction would not vectorise.
JULESZ_RULE int count_ones(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __popc(bits);
#else
  bits -= bits >> 1U & 0x55555555U;
  bits = (bits & 0x33333333U) + (bits >> 2U & 0x33333333U);
  bits = (bits + (bits >> 4U)) & 0x0f0f0f0fU;
  bits += bits >> 8U;
  return static_cast<int>((bits + (bits >> 16U)) & 0xffU);
#endif
}

JULESZ_RULE int channel_gap(std::uint32_t a, std::uint32_t b, unsigned channel) {
  const int gap = static_cast<int>(a >> 8 * channel & 0xffU) - static_cast<int>(b >> 8 * channel & 0xffU);
  return larger(gap, -gap);
}

/// The census ignores exposure but spreads across depth edges, which colour does not.
JULESZ_RULE int matching_cost(std::uint32_t census, std::uint32_t colour, std::uint32_t other_census,
                              std::uint32_t other_colour) {
  constexpr int kMostForColour = 12;
  const int gaps = channel_gap(colour, other_colour, 0) + channel_gap(colour, other_colour, 1) +
                   channel_gap(colour, other_colour, 2);
  constexpr int kThirdOf256 = 86;
  return count_ones(census ^ other_census) + smaller(gaps * kThirdOf256 >> 8, kMostForColour);
}

/// A match off the picture costs more than a true one and less than a wrong one.
inline constexpr int kUnseenCost = 18;

/// Depth seldom changes where colour does not.
JULESZ_RULE int edge_weight(std::uint32_t a, std::uint32_t b) {
  constexpr int kContrast = 10;
  return larger(larger(channel_gap(a, b, 0), channel_gap(a, b, 1)), channel_gap(a, b, 2)) < kContrast ? 3 : 1;
}

JULESZ_RULE void weigh_edges(const BuildCostVolume& job, int x, int y) {
  const StereoView& view = job.pair.own;
  const std::uint32_t* colour = view.colours + view.index(x, y);
  if (x + 1 < view.width) job.weights[0][y * (view.width - 1) + x] = edge_weight(*colour, colour[1]);
  if (y + 1 < view.height) job.weights[1][y * view.width + x] = edge_weight(*colour, colour[view.pitch()]);
}

JULESZ_RULE void fill_row(const FillOcclusions& job, int y) {
  const int width = job.pair.own.width;
  const std::int64_t first = std::int64_t{y} * width;
  std::int32_t* labels = job.labels + first;
  const int none = job.pair.labels;
  int before = none;
  for (int x = 0, start = 0; x <= width; ++x) {
    if (x < width) {
      const int match = job.pair.match_of(x, labels[x]);
      const int gap = match >= 0 && match < width ? job.other_labels[first + match] - labels[x] : 2;
      job.occluded[first + x] = gap < -1 || gap > 1 ? 1 : 0;
      if (job.occluded[first + x] != 0) continue;
    }
    const int after = x < width ? labels[x] : none;
    for (; start < x && smaller(before, after) != none; ++start) labels[start] = smaller(before, after);
    before = after;
    start = x + 1;
  }
}

/// A vote is a label, a byte that shifts it in these steps from -1 pixel up, and a byte of weight.
inline constexpr int kStepsPerPixel = 64;

/// (x, y) may lie in the margin, where votes have no weight.
JULESZ_RULE void vote(const VoteOnFractions& job, int x, int y) {
  // A few strong edges should not outvote the rest.
  constexpr int kMostWeight = 50;
  const StereoView& view = job.pair.own;
  std::uint32_t& ballot = job.votes[view.index(x, y)];
  ballot = 0;
  if (x < 0 || y < 0 || x >= view.width || y >= view.height) return;
  const int label = job.labels[y * view.width + x];
  int weight = 1;
  int shift = 0;
  if (job.occluded[y * view.width + x] == 0) {
    // Comparing detail, not brightness, allows for a change in exposure.
    const auto detail = [](const float* luma) { return luma[0] - 0.5F * (luma[-2] + luma[2]); };
    const float* own = view.luma + view.index(x, y);
    const float* other = job.pair.other.luma + view.index(job.pair.match_of(x, label), y);
    const float slope = 0.25F * (detail(own + 1) - detail(own - 1) + detail(other + 1) - detail(other - 1));
    weight += round_within(slope * slope, 0, kMostWeight);
    if (slope != 0)
      shift = round_within(kStepsPerPixel * (detail(other) - detail(own)) / slope, -kStepsPerPixel, kStepsPerPixel);
  }
  ballot = static_cast<std::uint32_t>(label << 16 | (shift + kStepsPerPixel) << 8 | weight);
}

struct Poll {
  static constexpr int kRadius = StereoView::kMargin;

  /// Adds a neighbour's vote to `steps` and `weights`, if its label is within one of the pixel's own.
  JULESZ_RULE static void add(std::uint32_t own, std::uint32_t neighbour, int& steps, int& weights) {
    const int gap = static_cast<int>(neighbour >> 16U) - static_cast<int>(own >> 16U);
    const int weight = static_cast<int>(neighbour & (static_cast<unsigned>(gap + 1) <= 2 ? 0xffU : 0));
    steps += weight * ((gap - 1) * kStepsPerPixel + static_cast<int>(neighbour >> 8U & 0xffU));
    weights += weight;
  }

  JULESZ_RULE static float result(const StereoPair& pair, std::uint32_t own, int steps, int weights) {
    const float shift = clamped(static_cast<float>(steps) / static_cast<float>(kStepsPerPixel * weights), -0.5F, 0.5F);
    return clamped(static_cast<float>(own >> 16U) + shift, 0.0F, static_cast<float>(pair.labels - 1)) +
           static_cast<float>(pair.min_disparity);
  }
};

}  // namespace julesz
