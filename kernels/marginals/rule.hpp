#pragma once

#include "kernels/common/pair.hpp"
#include "kernels/marginals/operations.hpp"

namespace julesz {

/// The position below which the target has the share `rank / total` of its responses, kept half a response from
/// either end. `target` holds running totals.
JULESZ_RULE int target_quantile(const std::int32_t* target, int rank, int total) {
  constexpr int kBinWidth = kAxisLength / kTargetBins;
  const std::int64_t halves = 2 * std::int64_t{total};
  const std::int64_t wanted = std::int64_t{clamped(2 * rank, 1, 2 * total - 1)} * target[kTargetBins - 1];
  int bin = 0;
  for (int jump = kTargetBins / 2; jump > 0; jump /= 2) {
    if (target[bin + jump - 1] * halves <= wanted) bin += jump;
  }
  const int before = bin == 0 ? 0 : target[bin - 1];
  return bin * kBinWidth + static_cast<int>((wanted - before * halves) * kBinWidth / ((target[bin] - before) * halves));
}

/// Writes one bin's segment of a transfer, and with the first the rest. `target` and `own` hold running totals.
JULESZ_RULE void build_segment(const BuildTransfers& build, int filter, int bin, const std::int32_t* target,
                               const std::int32_t* own) {
  Transfer& transfer = build.transfers[filter];
  const int total = own[kTransferBins - 1];
  const int before = bin == 0 ? 0 : own[bin - 1];
  const int lower = target_quantile(target, before, total);
  const int rise = target_quantile(target, own[bin], total) - lower;
  // A crowded bin may be one spike, as from a flat ground. Stretching it would move all of that ground one way.
  const bool crowded = own[bin] - before > total / 4;
  transfer.segments[bin] = pair_of(lower, crowded ? -rise : rise);
  if (bin != 0) return;
  transfer.axis = ResponseAxis::spanning(build.ranges[filter]);
  transfer.correction_scale = build.weights[filter] / transfer.axis.scale;
}

/// `segment` is that of the position's bin. With a negative rise, positions move only as far as they must.
JULESZ_RULE int correction_at(int position, Pair segment, float correction_scale) {
  constexpr int kBinBits = 9;
  static_assert(kTransferBins << kBinBits == kAxisLength);
  const int into_bin = on_axis(position) & ((1 << kBinBits) - 1);
  const int lower = first_of(segment);
  const int rise = second_of(segment);
  const int wanted = rise < 0 ? clamped(position, lower, lower - rise) : lower + (rise * into_bin >> kBinBits);
  return round_within(static_cast<float>(wanted - position) * correction_scale, -kMaxCorrection, kMaxCorrection);
}

JULESZ_RULE int update_of(int sum, float gain) {
  return round_within(static_cast<float>(sum) * gain, -kMaxValue, kMaxValue);
}

/// What is left of the last step's movement, as in the heavy-ball method.
JULESZ_RULE int drift(int value, int earlier, int momentum) {
  static_assert(kUnitMomentum == 1 << 8);
  return ((value - earlier) * momentum + kUnitMomentum / 2) >> 8;
}

JULESZ_RULE std::int16_t moved(int value, int movement) {
  return static_cast<std::int16_t>(clamped(value + movement, -kMaxValue, kMaxValue));
}

}  // namespace julesz
