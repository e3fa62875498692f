#pragma once

#include <cmath>

#include "kernels/canvas/rule.hpp"
#include "kernels/maps/operations.hpp"
#include "kernels/patchwork/rule.hpp"

namespace julesz {

using RenderCover = Cover<kRenderStride>;
inline constexpr int kCoveringPatches = RenderCover::kReach * RenderCover::kReach;

/// The samples that one covering patch has at the cell's first pixel.
template <int kChannels, int kBits>
JULESZ_RULE const Sample<kBits>* covering_samples(const RenderMap& render, const RenderCover& across,
                                                  const RenderCover& down, int patch) {
  const Label label = render.patches.at(across.cells[patch % 2], down.cells[patch / 2]);
  const std::int64_t row = label.y + down.insets[patch / 2];
  return static_cast<const Sample<kBits>*>(render.exemplar.pixels) +
         (row * render.exemplar.size.width + label.x + across.insets[patch % 2]) * kChannels;
}

JULESZ_RULE constexpr float covering_weight(Point pixel, int patch) {
  return static_cast<float>(paste_weight<kRenderStride>(pixel, {patch % 2, patch / 2})) * 0x1p-15F;
}

/// Where all four patches agree, their value comes through exactly.
JULESZ_RULE float blend_samples(float a, float b, float c, float d, float of_b, float of_c, float of_d) {
  return a + (of_b * (b - a) + of_c * (c - a) + of_d * (d - a));
}

template <int kLanes, int kChannels>
JULESZ_RULE void retouch_pixel(const Retouching& retouching, std::int64_t pixel, float* samples) {
  float changes[kLanes];
  for (int lane = 0; lane < kLanes; ++lane) {
    const std::int64_t at = pixel * kLanes + lane;
    changes[lane] = static_cast<float>(retouching.canvas.values[at] - retouching.pasted[at]);
  }
  for (int channel = 0; channel < kChannels; ++channel) {
    float sum = samples[channel];
    for (int lane = 0; lane < kLanes; ++lane) sum += retouching.colours.matrix[channel][lane] * changes[lane];
    samples[channel] = clamped(sum, retouching.least[channel], retouching.most[channel]);
  }
}

/// A vector of no length becomes the normal of a flat surface.
JULESZ_RULE void normalise_pixel(NormalCoding coding, float* samples) {
  const float x = samples[0] - coding.zero;
  const float y = samples[1] - coding.zero;
  const float z = samples[2] - coding.zero + 1e-12F;
  const float scale = coding.unit / sqrtf(x * x + y * y + z * z);
  samples[0] = coding.zero + x * scale;
  samples[1] = coding.zero + y * scale;
  samples[2] = coding.zero + z * scale;
}

/// Calls `body` with the channels and bits as compile-time constants.
template <class Body>
void with_format(PixelFormat format, const Body& body) {
  with_constant<1, 2, 3, 4>(format.channels, [&](auto channels) {
    with_constant<8, 16, 32>(format.bits, [&](auto bits) { body(channels, bits); });
  });
}

}  // namespace julesz
