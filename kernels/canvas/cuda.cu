#include "kernels/canvas/rule.hpp"
#include "kernels/common/launch.cuh"

namespace julesz {
namespace {

template <int kLanes>
__global__ void fill_noise_kernel(const FillNoise noise) {
  if (thread_item() < noise.canvas.pixels()) write_noise<kLanes>(noise, thread_item());
}

template <int kLanes>
__device__ Texel<kLanes> blend_texels(const Cubic& cubic, const Texel<kLanes> (&in)[4]) {
  Texel<kLanes> out;
  for (int i = 0; i < kLanes; ++i)
    out.values[i] = cubic.blend(in[0].values[i], in[1].values[i], in[2].values[i], in[3].values[i]);
  return out;
}

// A block makes part of a row. It blends the coarse columns that it needs once, into shared memory.
template <int kLanes>
__global__ void upsample_kernel(const Upsample upsample) {
  constexpr int kColumns = kBlockThreads / 2 + 5;
  __shared__ Texel<kLanes> blended[kColumns];
  const Canvas& coarse = upsample.coarse;
  const int first_column = static_cast<int>(blockIdx.y) * (kBlockThreads / 2) - 2;
  if (threadIdx.x < kColumns) {
    const Cubic down = Cubic::for_pixel(thread_row(), upsample.fine.height);
    const int x = wrapped(first_column + static_cast<int>(threadIdx.x), coarse.width);
    Texel<kLanes> column[4];
#pragma unroll
    for (int i = 0; i < 4; ++i) column[i] = coarse.texel<kLanes>(x, wrapped(down.first + i, coarse.height));
    blended[threadIdx.x] = blend_texels(down, column);
  }
  __syncthreads();
  if (thread_column() >= upsample.fine.width) return;
  const Cubic across = Cubic::for_pixel(thread_column(), upsample.fine.width);
  const Texel<kLanes>* row = blended + across.first - first_column;
  upsample.fine.texel<kLanes>(thread_column(), thread_row()) =
      blend_texels<kLanes>(across, {row[0], row[1], row[2], row[3]});
}

template <int kLanes>
__global__ void impose_kernel(const ImposeValues impose) {
  if (thread_column() < impose.canvas.width) impose_pixel<kLanes>(impose, thread_column(), thread_row());
}

constexpr int kPixelsPerThread = 4;

// Four pixels are a whole number of words in every format.
template <int kLanes, int kChannels, int kBits>
__global__ void write_pixels_kernel(const WritePixels write) {
  struct alignas(4) Samples {
    Sample<kBits> samples[kPixelsPerThread * kChannels];
  };
  struct alignas(2 * kLanes * 2) Texels {
    Texel<kLanes> texels[kPixelsPerThread];
  };
  const std::int64_t first = thread_item() * kPixelsPerThread;
  if (first + kPixelsPerThread <= write.canvas.pixels()) {
    const Texels in = reinterpret_cast<const Texels*>(write.canvas.values)[thread_item()];
    Samples out;
#pragma unroll
    for (int i = 0; i < kPixelsPerThread * kChannels; ++i) {
      out.samples[i] = map_colour<kLanes, kBits>(write.colours, i % kChannels, in.texels[i / kChannels].values);
    }
    static_cast<Samples*>(write.pixels)[thread_item()] = out;
    return;
  }
  for (std::int64_t pixel = first; pixel < write.canvas.pixels(); ++pixel) {
#pragma unroll
    for (int channel = 0; channel < kChannels; ++channel) {
      static_cast<Sample<kBits>*>(write.pixels)[pixel * kChannels + channel] =
          map_colour<kLanes, kBits>(write.colours, channel, write.canvas.values + pixel * kLanes);
    }
  }
}

}  // namespace

void FillNoise::run(Stream stream) const {
  with_lanes(canvas,
             [&](auto lanes) { launch(stream, fill_noise_kernel<lanes>, shape_for_items(canvas.pixels()), *this); });
}

void Upsample::run(Stream stream) const {
  with_lanes(fine, [&](auto lanes) {
    launch(stream, upsample_kernel<lanes>, shape_for_table(fine.height, fine.width), *this);
  });
}

void ImposeValues::run(Stream stream) const {
  with_lanes(canvas, [&](auto lanes) {
    launch(stream, impose_kernel<lanes>, shape_for_table(canvas.height, canvas.width), *this);
  });
}

void WritePixels::run(Stream stream) const {
  const LaunchShape shape = shape_for_items(ceil_div<std::int64_t>(canvas.pixels(), kPixelsPerThread));
  with_layouts(*this, [&](auto lanes, auto channels, auto bits) {
    launch(stream, write_pixels_kernel<lanes, channels, bits>, shape, *this);
  });
}

}  // namespace julesz
