#include "kernels/canvas/rule.hpp"
#include "kernels/common/launch.cuh"

namespace julesz {
namespace {

template <int kLanes>
__global__ void fill_noise_kernel(const FillNoise noise) {
  if (thread_item() < noise.canvas.pixels()) write_noise<kLanes>(noise, thread_item());
}

template <int kLanes>
__device__ Texel<kLanes> cubic_texel(Texel<kLanes> behind, Texel<kLanes> near, Texel<kLanes> far,
                                     Texel<kLanes> beyond) {
  Texel<kLanes> result;
  for (int i = 0; i < kLanes; ++i) {
    result.values[i] = cubic(behind.values[i], near.values[i], far.values[i], beyond.values[i]);
  }
  return result;
}

// A thread makes the two fine pixels of a row that share a coarse column.
template <int kLanes>
__global__ void upsample_kernel(const Upsample upsample) {
  const Canvas& coarse = upsample.coarse;
  const int x = thread_column();
  const int y = thread_row();
  if (x >= coarse.width) return;
  const CubicTaps rows = cubic_taps(y, coarse.height);
  Texel<kLanes> blended[5];
#pragma unroll
  for (int i = 0; i < 5; ++i) {
    const int column = wrapped(x + i - 2, coarse.width);
    blended[i] = cubic_texel(coarse.texel<kLanes>(column, rows.behind), coarse.texel<kLanes>(column, rows.near),
                             coarse.texel<kLanes>(column, rows.far), coarse.texel<kLanes>(column, rows.beyond));
  }
  upsample.fine.texel<kLanes>(2 * x, y) = cubic_texel(blended[3], blended[2], blended[1], blended[0]);
  if (2 * x + 1 == upsample.fine.width) return;
  upsample.fine.texel<kLanes>(2 * x + 1, y) = cubic_texel(blended[1], blended[2], blended[3], blended[4]);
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
    launch(stream, upsample_kernel<lanes>, shape_for_table(fine.height, coarse.width), *this);
  });
}

void WritePixels::run(Stream stream) const {
  const LaunchShape shape = shape_for_items(ceil_div<std::int64_t>(canvas.pixels(), kPixelsPerThread));
  with_layouts(*this, [&](auto lanes, auto channels, auto bits) {
    launch(stream, write_pixels_kernel<lanes, channels, bits>, shape, *this);
  });
}

}  // namespace julesz
