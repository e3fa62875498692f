#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>

#include "io/extension.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"
#include "julesz/npy.hpp"
#include "julesz/stereo_io.hpp"

namespace julesz {
namespace {

void check_format(const std::filesystem::path& path, double least, double most, double png_scale) {
  const std::string extension = lower_case_extension(path);
  if (extension == ".pfm" || extension == ".npy") return;
  if (extension != ".png")
    throw InvalidArgument(fmt::format("cannot write '{}': disparities go in .pfm, .npy or .png", path.native()));
  if (!(png_scale > 0 && least >= 0 && most * png_scale <= UINT16_MAX)) {
    throw InvalidArgument(fmt::format(
        "cannot write '{}': disparities from {} to {}, times {}, do not fit in 16 bits; use .pfm or another scale",
        path.native(), least, most, png_scale));
  }
}

/// Rows go from the bottom up, and the scale's sign gives the byte order.
std::vector<std::uint8_t> encode_pfm(const Disparities& disparities) {
  const auto [width, height] = disparities.size;
  std::vector<std::uint8_t> bytes;
  fmt::format_to(std::back_inserter(bytes), "Pf\n{} {}\n{}1.0\n", width, height,
                 std::endian::native == std::endian::little ? "-" : "");
  for (std::int64_t y = height - 1; y >= 0; --y) {
    const auto* row = reinterpret_cast<const std::uint8_t*>(&disparities.values[y * width]);
    bytes.insert(bytes.end(), row, row + width * sizeof(float));
  }
  return bytes;
}

}  // namespace

void check_disparities_writable(const std::filesystem::path& path, const StereoOptions& options, double png_scale) {
  check_format(path, options.min_disparity, options.min_disparity + (options.labels - 1.0), png_scale);
  check_replaceable(path);
}

void write_disparities(const std::filesystem::path& path, const Disparities& disparities, double png_scale,
                       const std::atomic<bool>* cancel) {
  const auto [least, most] = std::ranges::minmax(disparities.values);
  check_format(path, least, most, png_scale);
  const std::string extension = lower_case_extension(path);
  if (extension == ".pfm") return write_file(path, encode_pfm(disparities), cancel);
  if (extension == ".npy")
    return write_npy(path, std::span(disparities.values), {disparities.size.height, disparities.size.width}, cancel);
  Image image(disparities.size, {.channels = 1, .bits = 16});
  std::ranges::transform(disparities.values, static_cast<std::uint16_t*>(image.view().pixels),
                         [=](float value) { return std::lround(value * png_scale); });
  write_file(path, encode_image(path, image.view()), cancel);
}

Image colour_disparities(const Disparities& disparities, const StereoOptions& options) {
  constexpr std::array<std::array<float, 3>, 8> kStops = {{{40, 20, 80},
                                                           {65, 105, 225},
                                                           {35, 190, 230},
                                                           {60, 240, 140},
                                                           {190, 245, 55},
                                                           {250, 185, 55},
                                                           {230, 80, 15},
                                                           {125, 5, 5}}};
  constexpr int kSpans = kStops.size() - 1;
  Image picture(disparities.size, {.channels = 3, .bits = 8});
  auto* sample = static_cast<std::uint8_t*>(picture.view().pixels);
  for (const float value : disparities.values) {
    const float share =
        (value - static_cast<float>(options.min_disparity)) / static_cast<float>(std::max(options.labels - 1, 1));
    const float place = kSpans * std::clamp(share, 0.0F, 1.0F);
    const int span = std::min(static_cast<int>(place), kSpans - 1);
    for (int channel = 0; channel < 3; ++channel) {
      *sample++ = static_cast<std::uint8_t>(
          std::lerp(kStops[span][channel], kStops[span + 1][channel], place - static_cast<float>(span)));
    }
  }
  return picture;
}

Image draw_occlusions(const Disparities& disparities) {
  Image mask(disparities.size, {.channels = 1, .bits = 8});
  std::ranges::transform(disparities.occluded, static_cast<std::uint8_t*>(mask.view().pixels),
                         [](std::uint8_t is) { return 255 * is; });
  return mask;
}

}  // namespace julesz
