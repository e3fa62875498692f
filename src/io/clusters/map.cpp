#include "io/clusters/map.hpp"

#include <algorithm>
#include <cmath>

#include "io/clusters/tiles.hpp"
#include "julesz/errors.hpp"

namespace julesz {
namespace {

constexpr int kLongestSide = 640;
constexpr int kLeastLongestSide = 256;
constexpr int kGap = 4;
/// Along each side of a pixel of a reduced image.
constexpr int kMostTaps = 4;

/// A small image is enlarged by a whole number.
Size panel_size(Size image) {
  const int longest = std::max(image.width, image.height);
  const double scale =
      longest > kLongestSide ? 1.0 * kLongestSide / longest : std::ceil(1.0 * kLeastLongestSide / longest);
  const auto scaled = [&](int side) { return std::max(static_cast<int>(std::lround(side * scale)), 1); };
  return {scaled(image.width), scaled(image.height)};
}

/// The pixel under the middle of each of `count` equal steps along `length`.
std::vector<std::int64_t> positions(int count, int length) {
  std::vector<std::int64_t> pixels(count);
  for (std::int64_t step = 0; step < count; ++step) pixels[step] = (2 * step + 1) * length / (2 * count);
  return pixels;
}

template <class Sample>
void paint_image(const ImageView& image, Size panel, const MutableImageView& picture) {
  const int longest = std::max(image.size.width, image.size.height);
  const int taps = std::min((longest + kLongestSide - 1) / kLongestSide, kMostTaps);
  const std::vector<std::int64_t> columns = positions(panel.width * taps, image.size.width);
  const std::vector<std::int64_t> rows = positions(panel.height * taps, image.size.height);
  const int channels = image.format.channels;
  const int step = channels >= 3 ? 1 : 0;
  std::vector<float> sums(3 * panel.area());
  for (int y = 0; y < panel.height; ++y) {
    for (int tap = 0; tap < taps * taps; ++tap) {
      const Sample* const line =
          static_cast<const Sample*>(image.pixels) + rows[y * taps + tap / taps] * image.size.width * channels;
      for (int x = 0, column = tap % taps; x < panel.width; ++x, column += taps) {
        for (int channel = 0; channel < 3; ++channel)
          sums[3 * (y * panel.width + x) + channel] += line[columns[column] * channels + channel * step];
      }
    }
  }
  // Images of 16 bits often use only 10 or 12 of them.
  const DrawnRange range = sizeof(Sample) == 1 ? DrawnRange{0, 255.0F * taps * taps} : DrawnRange::of(sums);
  for (int y = 0; y < panel.height; ++y) {
    std::ranges::transform(std::span(sums).subspan(3 * y * panel.width, 3 * panel.width),
                           static_cast<std::uint8_t*>(picture.pixels) + 3 * y * picture.size.width,
                           range.scale_to(255));
  }
}

/// Each pixel takes the label of the patch whose middle is nearest.
Image draw_map(const ImagePatches& patches, std::int64_t index, std::span<const std::int32_t> labels,
               const Palette& palette) {
  const std::shared_ptr<const void> pixels = patches.load(index);
  const ImageView image{pixels.get(), patches.images[index].size, patches.images[index].format};
  const Size panel = panel_size(image.size);
  Image picture({2 * panel.width + kGap, panel.height}, {.channels = 3});
  auto* const first = static_cast<std::uint8_t*>(picture.view().pixels);
  std::fill_n(first, picture.view().bytes(), 255);
  (image.format.bits == 8 ? paint_image<std::uint8_t> : paint_image<std::uint16_t>)(image, panel, picture.view());

  const auto nearest_patches = [&](int count, int length, int patch_count) {
    std::vector<std::int64_t> places = positions(count, length);
    for (std::int64_t& place : places) {
      const std::int64_t stride = patches.stride;
      place =
          std::clamp<std::int64_t>((2 * place + 1 - patches.shape.side + stride) / (2 * stride), 0, patch_count - 1);
    }
    return places;
  };
  const Size grid = patches.grid(index);
  const std::vector<std::int64_t> columns = nearest_patches(panel.width, image.size.width, grid.width);
  for (int y = 0; const std::int64_t row : nearest_patches(panel.height, image.size.height, grid.height)) {
    std::uint8_t* out = first + 3 * (y++ * picture.size().width + panel.width + kGap);
    for (const std::int64_t column : columns)
      out = std::ranges::copy(palette[labels[row * grid.width + column]], out).out;
  }
  return picture;
}

}  // namespace

ClusterMap draw_own_map(const PointFiles& input, const Clustering& clustering, const Palette& palette) {
  const auto& patches = std::get<ImagePatches>(input.points);
  std::int64_t index = 0;
  while (patches.grid(index).area() == 0) ++index;
  return {input.paths[index], draw_map(patches, index, clustering.labels, palette)};
}

ClusterMap draw_other_map(Context& context, const PointFiles& other, const Clustering& clustering,
                          const Palette& palette) {
  constexpr std::int64_t kMostProducts = std::int64_t{1} << 36;
  constexpr std::int64_t kLeastPatches = 1 << 12;
  constexpr std::int64_t kCentresThatPursuitCosts = 4096;
  if (!std::holds_alternative<ImagePatches>(other.points)) throw InvalidArgument("only an image has a cluster map");
  ImagePatches patches = std::get<ImagePatches>(other.points);
  patches.images.resize(std::min<std::size_t>(patches.shape.frames, patches.images.size()));
  const Size size = patches.images.at(0).size;
  const std::int64_t centres = clustering.pursuit ? kCentresThatPursuitCosts : std::ssize(clustering.counts);
  const std::int64_t most = std::max(kMostProducts / (centres * patches.shape.dimensions()), kLeastPatches);
  patches.stride = (std::max(size.width, size.height) + kLongestSide - 1) / kLongestSide;
  while (patches.grid(0).area() > most) ++patches.stride;
  const std::vector<std::int32_t> labels =
      clustering.pursuit ? assign(context, patches, *clustering.pursuit)
                         : assign(context, patches, clustering.centres, clustering.normalisation).labels;
  return {other.paths[0], draw_map(patches, 0, labels, palette)};
}

}  // namespace julesz
