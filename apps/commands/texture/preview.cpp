#include "apps/commands/texture/preview.hpp"

#include <algorithm>
#include <cmath>
#include <span>
#include <vector>

#include "apps/commands/texture/samples.hpp"

namespace julesz::app {
namespace {

Size tile_size(Size texture) {
  constexpr int kLargestSide = 1024;
  const int factor = (std::max(texture.width, texture.height) - 1) / kLargestSide + 1;
  return {(texture.width - 1) / factor + 1, (texture.height - 1) / factor + 1};
}

/// The means of boxes of pixels, with white at 1.
std::vector<float> shrink(const ImageView& image, Size size) {
  const int channels = image.format.channels;
  std::vector<float> means;
  std::vector<float> columns(std::int64_t{image.size.width} * channels);
  with_samples(image, [&]<class Sample>(const Sample* in) {
    for (int y = 1, top = 0; y <= size.height; ++y) {
      const int rows = y * image.size.height / size.height - top;
      top += rows;
      std::ranges::fill(columns, 0);
      for (int row = 0; row < rows; ++row) {
        for (float& sum : columns) sum += *in++;
      }
      for (int x = 0; x < size.width; ++x) {
        const int left = x * image.size.width / size.width;
        const int right = (x + 1) * image.size.width / size.width;
        for (int channel = 0; channel < channels; ++channel) {
          float sum = 0;
          for (int column = left; column < right; ++column) sum += columns[column * channels + channel];
          means.push_back(sum / static_cast<float>(rows * (right - left)) / kWhite<Sample>);
        }
      }
    }
  });
  return means;
}

float srgb_of(float light) {
  return light <= 0.0031308F ? 12.92F * light : 1.055F * std::pow(light, 1 / 2.4F) - 0.055F;
}

void make_floats_visible(std::span<float> samples, PixelFormat format) {
  const auto is_colour = [&](std::size_t index) {
    return static_cast<int>(index % format.channels) < colours_in(format);
  };
  std::vector<float> values;
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (is_colour(index)) values.push_back(samples[index]);
  }
  // A few highlights must not darken the rest.
  const auto ranked = [&](std::size_t rank) {
    std::ranges::nth_element(values, values.begin() + static_cast<std::ptrdiff_t>(rank));
    return values[rank];
  };
  const float low = ranked(values.size() / 100);
  const float high = ranked(values.size() - 1 - values.size() / 100);
  const bool is_signed = low < -0.05F * std::abs(high);
  for (std::size_t index = 0; index < samples.size(); ++index) {
    if (!is_colour(index)) continue;
    float& sample = samples[index];
    sample = is_signed ? (1 + sample / std::max(-low, high)) / 2 : srgb_of(sample / std::max(high, 1.0F));
  }
}

}  // namespace

Size preview_size(Size texture) {
  const Size tile = tile_size(texture);
  return {2 * tile.width, 2 * tile.height};
}

Image draw_preview(const ImageView& texture) {
  const Size tile = tile_size(texture.size);
  std::vector<float> samples = shrink(texture, tile);
  if (texture.format.bits == 32) make_floats_visible(samples, texture.format);

  Image preview(preview_size(texture.size), {.channels = texture.format.channels});
  auto* const first = static_cast<std::uint8_t*>(preview.view().pixels);
  std::uint8_t* out = first;
  const std::size_t row = samples.size() / tile.height;
  for (std::size_t start = 0; start < samples.size(); start += row) {
    for (const float sample : std::span(samples).subspan(start, row)) {
      *out++ = static_cast<std::uint8_t>(std::lround(std::clamp(sample, 0.0F, 1.0F) * UINT8_MAX));
    }
    out = std::copy(out - row, out, out);
  }
  std::copy(first, out, out);
  return preview;
}

}  // namespace julesz::app
