#include "kernels/rows/rule.hpp"
#include "kernels/rows/sums.cuh"

namespace julesz {
namespace {

// Each lane finds one patch, and then the warp copies them in turn.
template <class Pixel>
__global__ void cut_kernel(const CutPatches cut) {
  const int lane = threadIdx.x % kWarp;
  const std::int64_t warp_first = thread_item() - lane;
  const auto patches = static_cast<int>(smaller<std::int64_t>(kWarp, cut.count - warp_first));
  if (patches <= 0) return;
  const std::int64_t item = warp_first + smaller(lane, patches - 1);
  const std::int64_t patch = cut.patches != nullptr ? cut.patches[item] : cut.first + item;
  const Strip strip = cut.strips[find_strip(cut, patch)];
  const std::int64_t corner = corner_of(cut, strip, patch);

  const int length = cut.shape.side * cut.shape.channels;
  const auto dimensions = static_cast<int>(cut.shape.dimensions());
  for (int base = 0; base < dimensions; base += kWarp) {
    const int index = smaller(base + lane, dimensions - 1);
    const int line = index / length;
    const int frame = line / cut.shape.side;
    const Pixel* pixels = static_cast<const Pixel*>(cut.pixels) + index % length;
    auto* out = static_cast<decltype(value_of(Pixel{}))*>(cut.out) + warp_first * dimensions + index;
#pragma unroll 8
    for (int owner = 0; owner < patches; ++owner, out += dimensions) {
      std::int64_t at = __shfl_sync(kWholeWarp, corner, owner) +
                        std::int64_t{line % cut.shape.side} * __shfl_sync(kWholeWarp, strip.line_values, owner);
      if (cut.shape.frames > 1) at += frame * __shfl_sync(kWholeWarp, strip.frame_values, owner);
      *out = value_of(__ldg(pixels + at));
    }
  }
}

template <class Value>
__global__ void pick_kernel(const PickRows pick) {
  const int row = team_row(pick.count);
  const Value* from = pick.from.row<Value>(pick.indices[row] - pick.first);
  Value* out = static_cast<Value*>(pick.out) + std::int64_t{row} * pick.from.dimensions;
#pragma unroll 4
  for (int i = member_of_team(); i < pick.from.dimensions; i += kSumParts) out[i] = __ldg(from + i);
}

template <class Value>
__global__ void normalise_kernel(const NormaliseRows normalise) {
  const int dimensions = normalise.from.dimensions;
  const int row = team_row(normalise.from.count);
  const Value* values = normalise.from.row<Value>(row);
  const double mean = ordered_sum(dimensions, [&](int i) { return static_cast<double>(values[i]); }) / dimensions;
  const auto squared_deviation = [&](int i) { return (values[i] - mean) * (values[i] - mean); };
  const double gain = normalise.contrast ? contrast_gain(normalise, ordered_sum(dimensions, squared_deviation)) : 1;
  for (int i = member_of_team(); i < dimensions; i += kSumParts) {
    const float value = normalised(values[i], normalise.remove_mean ? mean : 0, gain);
    normalise.out[std::int64_t{row} * dimensions + i] =
        normalise.origin != nullptr ? value - normalise.origin[i] : value;
  }
}

constexpr int kTransformRows = 8;

// A warp takes a few rows and a group of columns, two for each lane.
__global__ void transform_kernel(const TransformRows transform) {
  const int dimensions = transform.from.dimensions;
  const auto first = static_cast<int>(thread_item() / kWarp) * kTransformRows;
  if (first >= transform.from.count) return;
  const int column = blockIdx.y * TransformRows::kColumnGroup + threadIdx.x % kWarp * 2;
  const int pitch = round_up(dimensions, TransformRows::kColumnGroup);
  float2 sums[kTransformRows] = {};
#pragma unroll 4
  for (int i = 0; i < dimensions; ++i) {
    const float2 weights = __ldg(reinterpret_cast<const float2*>(transform.matrix + i * pitch + column));
#pragma unroll
    for (int row = 0; row < kTransformRows; ++row) {
      const float value = __ldg(transform.from.row<float>(smaller(first + row, transform.from.count - 1)) + i);
      sums[row].x += value * weights.x;
      sums[row].y += value * weights.y;
    }
  }
#pragma unroll
  for (int row = 0; row < kTransformRows; ++row) {
    if (first + row >= transform.from.count) break;
    float* out = transform.out + std::int64_t{first + row} * dimensions + column;
    if (column < dimensions) out[0] = sums[row].x;
    if (column + 1 < dimensions) out[1] = sums[row].y;
  }
}

}  // namespace

void CutPatches::run(Stream stream) const {
  launch(stream, sixteen_bits ? cut_kernel<std::uint16_t> : cut_kernel<std::uint8_t>, shape_for_items(count), *this);
}

void PickRows::run(Stream stream) const {
  with_value_type(from,
                  [&](auto value) { launch(stream, pick_kernel<decltype(value)>, shape_for_teams(count), *this); });
}

void NormaliseRows::run(Stream stream) const {
  with_value_type(
      from, [&](auto value) { launch(stream, normalise_kernel<decltype(value)>, shape_for_teams(from.count), *this); });
}

void TransformRows::run(Stream stream) const {
  const dim3 blocks(ceil_div(from.count, kBlockWarps * kTransformRows), ceil_div(from.dimensions, kColumnGroup));
  launch(stream, transform_kernel, {.blocks = blocks}, *this);
}

}  // namespace julesz
