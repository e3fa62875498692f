#include "pursuit/bands.hpp"

#include <algorithm>
#include <cmath>
#include <cstdlib>
#include <numbers>

#include "kernels/codes/rule.hpp"

namespace julesz {
namespace {

constexpr int kAngularBands = 4;
constexpr int kTermUnit = 32;

double cosine(int frequency, int place, int length) {
  return std::sqrt((frequency == 0 ? 1.0 : 2.0) / length) *
         std::cos(std::numbers::pi * frequency * (place + 0.5) / length);
}

int band_of(int down, int across, int side) {
  const int squared = down * down + across * across;
  const int radial = 16 * squared <= side * side ? 0 : 4 * squared <= side * side ? 1 : 2;
  // The bounds are at 22, 45 and 68 degrees.
  const int angular = 5 * down <= 2 * across ? 0 : down <= across ? 1 : 2 * down < 5 * across ? 2 : 3;
  return radial * kAngularBands + angular;
}

/// The product of the leading squares of two matrices.
std::vector<float> multiply(const float* left, const float* right, int side, int pitch) {
  std::vector<float> product(std::int64_t{pitch} * pitch);
  for (int row = 0; row < side; ++row) {
    for (int first = 0; first < side; first += kCosinePitchUnit) {
      std::array<float, kCosinePitchUnit> sums{};
      for (int term = 0; term < side; ++term) {
        const float* values = right + term * pitch + first;
#pragma GCC unroll 4
        for (int i = 0; i < kCosinePitchUnit; ++i) sums[i] += left[row * pitch + term] * values[i];
      }
      std::ranges::copy(sums, &product[row * pitch + first]);
    }
  }
  return product;
}

}  // namespace

Bands::Bands(int patch_side, int patch_frames)
    : side(patch_side), frames(patch_frames), terms(round_up(side * side, kTermUnit)) {
  const int pitch = round_up(side, kCosinePitchUnit);
  cosines.resize(std::int64_t{2} * pitch * pitch);
  for (int frequency = 0; frequency < side; ++frequency) {
    for (int place = 0; place < side; ++place) {
      cosines[frequency * pitch + place] = cosines[(pitch + place) * pitch + frequency] =
          static_cast<float>(cosine(frequency, place, side));
    }
  }

  for (int band = 0; band < kSpatialBands; ++band) {
    for (int term = 0; term < side * side; ++term) {
      const auto [down, across] = std::div(term, side);
      if (band_of(down, across, side) == band) order.push_back(static_cast<std::int16_t>(down * pitch + across));
    }
    ends[band] = static_cast<int>(order.size());
  }
  order.resize(terms, kNoTerm);
  for (int term = 0; term < kCoarseTerms; ++term) {
    const auto [down, across] = std::div(term, kCoarseSide);
    order.push_back(term > 0 && down < side && across < side ? static_cast<std::int16_t>(down * pitch + across)
                                                             : kNoTerm);
  }

  sizes.resize(std::int64_t{temporal_band(frames - 1, frames) + 1} * kSpatialBands);
  for (int frequency = 0; frequency < frames; ++frequency) {
    for (int band = 0; band < kSpatialBands; ++band) {
      sizes[temporal_band(frequency, frames) * kSpatialBands + band] += ends[band] - (band > 0 ? ends[band - 1] : 0);
    }
    for (int frame = 0; frame < frames; ++frame) {
      temporal_cosines.push_back(
          static_cast<int>(std::lround(cosine(frequency, frame, frames) * (1 << kTemporalBits))));
    }
  }
  --sizes[0];  // The patch's mean.
}

std::vector<float> Bands::transform(std::span<const float> image) const {
  const int pitch = round_up(side, kCosinePitchUnit);
  const int area = pitch * pitch;
  std::vector<float> padded(area);
  for (int row = 0; row < side; ++row)
    std::ranges::copy(image.subspan(std::int64_t{row} * side, side), &padded[std::int64_t{row} * pitch]);
  const std::vector whole =
      multiply(multiply(cosines.data(), padded.data(), side, pitch).data(), &cosines[area], side, pitch);
  std::vector<float> sorted(order.size());
  for (std::size_t term = 1; term < order.size(); ++term)
    sorted[term] = order[term] == kNoTerm ? 0 : whole[order[term]];
  return sorted;
}

}  // namespace julesz
