#include <algorithm>
#include <vector>

#include "kernels/canvas/rule.hpp"
#include "kernels/canvas/wrapped_copy.hpp"
#include "kernels/common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/canvas/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// These loops are plain enough for the compiler to vectorise for each instruction set.
HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

template <int kLanes>
void fill_noise_with(const FillNoise noise, std::int64_t begin, std::int64_t end) {
  for (std::int64_t pixel = begin; pixel < end; ++pixel) write_noise<kLanes>(noise, pixel);
}

void fill_noise(const FillNoise& noise, std::int64_t begin, std::int64_t end) {
  with_lanes(noise.canvas, [&](auto lanes) { fill_noise_with<lanes>(noise, begin, end); });
}

/// Interpolates between the rows of `coarse`, into a row of the same width.
template <int kLanes>
void blend_rows(const Canvas& coarse, const Cubic cubic, std::int16_t* HWY_RESTRICT out) {
  const std::int16_t* rows[4];
  for (int i = 0; i < 4; ++i) rows[i] = coarse.at<kLanes>(0, wrapped(cubic.first + i, coarse.height));
  const int values = coarse.width * kLanes;
  for (int i = 0; i < values; ++i) out[i] = cubic.blend(rows[0][i], rows[1][i], rows[2][i], rows[3][i]);
}

template <int kLanes>
HWY_INLINE void blend_pixel(const std::int16_t* row, const Cubic& cubic, std::int16_t* HWY_RESTRICT out) {
  const std::int16_t* in = row + cubic.first * kLanes;
  for (int i = 0; i < kLanes; ++i) out[i] = cubic.blend(in[i], in[i + kLanes], in[i + 2 * kLanes], in[i + 3 * kLanes]);
}

/// `row` has two spare pixels on each side.
template <int kLanes>
void double_row(const std::int16_t* row, int width, std::int16_t* HWY_RESTRICT out) {
  constexpr Cubic kEven = Cubic::for_pixel(0, 2);
  constexpr Cubic kOdd = Cubic::for_pixel(1, 2);
  const std::ptrdiff_t pairs = larger(0, width - kSqueezedPixels) / 2;
  for (std::ptrdiff_t x = 0; x < pairs; ++x) {
    blend_pixel<kLanes>(row + x * kLanes, kEven, out + 2 * x * kLanes);
    blend_pixel<kLanes>(row + x * kLanes, kOdd, out + (2 * x + 1) * kLanes);
  }
  for (auto x = static_cast<int>(2 * pairs); x < width; ++x) {
    blend_pixel<kLanes>(row, Cubic::for_pixel(x, width), out + x * kLanes);
  }
}

template <int kLanes>
void upsample_rows_with(const Upsample& upsample, int begin, int end) {
  const Canvas& fine = upsample.fine;
  const int width = upsample.coarse.width;
  std::vector<std::int16_t> blended(width * kLanes);
  std::vector<std::int16_t> padded((width + 4) * kLanes);
  for (int y = begin; y < end; ++y) {
    blend_rows<kLanes>(upsample.coarse, Cubic::for_pixel(y, fine.height), blended.data());
    read_wrapped_row<kLanes>({blended.data(), width, 1}, -2, 0, width + 4, padded.data());
    double_row<kLanes>(padded.data() + 2 * kLanes, fine.width, fine.at<kLanes>(0, y));
  }
}

void upsample_rows(const Upsample& upsample, int begin, int end) {
  with_lanes(upsample.fine, [&](auto lanes) { upsample_rows_with<lanes>(upsample, begin, end); });
}

template <int kLanes>
void impose_rows_with(const ImposeValues impose, int begin, int end) {
  for (int y = begin; y < end; ++y) {
    for (int x = 0; x < impose.canvas.width; ++x) impose_pixel<kLanes>(impose, x, y);
  }
}

void impose_rows(const ImposeValues& impose, int begin, int end) {
  with_lanes(impose.canvas, [&](auto lanes) { impose_rows_with<lanes>(impose, begin, end); });
}

template <int kLanes, int kChannels, int kBits>
void write_pixels_with(const WritePixels& write, std::int64_t begin, std::int64_t end) {
  const ColourMap colours = write.colours;
  const std::int16_t* HWY_RESTRICT values = write.canvas.values;
  auto* HWY_RESTRICT samples = static_cast<Sample<kBits>*>(write.pixels);
  for (std::int64_t pixel = begin; pixel < end; ++pixel) {
    for (int channel = 0; channel < kChannels; ++channel) {
      samples[pixel * kChannels + channel] = map_colour<kLanes, kBits>(colours, channel, values + pixel * kLanes);
    }
  }
}

void write_pixels(const WritePixels& write, std::int64_t begin, std::int64_t end) {
  with_layouts(write, [&](auto lanes, auto channels, auto bits) {
    write_pixels_with<lanes, channels, bits>(write, begin, end);
  });
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

constexpr int kPixelsPerTask = 1 << 16;

HWY_EXPORT(fill_noise);
HWY_EXPORT(upsample_rows);
HWY_EXPORT(impose_rows);
HWY_EXPORT(write_pixels);

void FillNoise::run(const Workers& workers) const {
  workers.for_each_range(canvas.pixels(), kPixelsPerTask, std::bind_front(JULESZ_DISPATCH(fill_noise, workers), *this));
}

void Upsample::run(const Workers& workers) const {
  workers.for_each_range(fine.height, ceil_div(kPixelsPerTask, fine.width),
                         std::bind_front(JULESZ_DISPATCH(upsample_rows, workers), *this));
}

void ImposeValues::run(const Workers& workers) const {
  workers.for_each_range(canvas.height, ceil_div(kPixelsPerTask, canvas.width),
                         std::bind_front(JULESZ_DISPATCH(impose_rows, workers), *this));
}

void WritePixels::run(const Workers& workers) const {
  workers.for_each_range(canvas.pixels(), kPixelsPerTask,
                         std::bind_front(JULESZ_DISPATCH(write_pixels, workers), *this));
}

}  // namespace julesz
#endif
