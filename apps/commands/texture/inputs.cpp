#include "apps/commands/texture/inputs.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/commands/texture/samples.hpp"
#include "julesz/errors.hpp"

namespace julesz::app {
namespace {

Image load_exemplar(const std::string& path) {
  Image image = load_image(path);
  const auto [width, height] = image.size();
  if (std::min(width, height) >= kMinExemplarSide && std::max(width, height) <= kMaxExemplarSide) return image;
  throw InvalidArgument(fmt::format("'{}' is {}x{} pixels; each side must be from {} to {}", path, width, height,
                                    kMinExemplarSide, kMaxExemplarSide));
}

PixelFormat widest(PixelFormat first, PixelFormat second) {
  return {std::max(colours_in(first), colours_in(second)) + (has_alpha(first) || has_alpha(second) ? 1 : 0),
          std::max(first.bits, second.bits)};
}

/// The engine converts bits itself.
Image with_channels(const ImageView& narrow, int channels) {
  Image wide(narrow.size, {channels, narrow.format.bits});
  const int colours = colours_in(wide.format());
  const int step = colours_in(narrow.format) == 1 ? 0 : 1;
  with_samples(narrow, [&]<class Sample>(const Sample* in) {
    auto* out = static_cast<Sample*>(wide.view().pixels);
    for (std::int64_t pixel = 0; pixel < narrow.size.area(); ++pixel, in += narrow.format.channels) {
      for (int colour = 0; colour < colours; ++colour) *out++ = in[colour * step];
      if (channels > colours) *out++ = has_alpha(narrow.format) ? in[narrow.format.channels - 1] : kWhite<Sample>;
    }
  });
  return wide;
}

}  // namespace

Image load_matching(const std::string& path, Size size, const std::string& other) {
  Image image = load_image(path);
  if (image.size() == size) return image;
  throw InvalidArgument(fmt::format("'{}' is {}x{} pixels, and '{}' {}x{}; they must be the same", path,
                                    image.size().width, image.size().height, other, size.width, size.height));
}

LoadedMaterial::LoadedMaterial(std::span<const ExemplarFiles> files)
    : exemplars_(files.size()), formats_(files[0].maps.size()) {
  const auto load_beside_first = [&](std::size_t index, const std::string& path) {
    return load_matching(path, exemplars_[index].maps[0].size, files[index].maps[0]);
  };
  for (std::size_t map = 0; map < formats_.size(); ++map) {
    std::vector<Image> images;
    for (std::size_t index = 0; index < files.size(); ++index) {
      const std::string& path = files[index].maps[map];
      images.push_back(map == 0 ? load_exemplar(path) : load_beside_first(index, path));
      formats_[map] = widest(formats_[map], images.back().format());
    }
    const int channels = formats_[map].channels;
    for (std::size_t index = 0; index < files.size(); ++index) {
      Image& image = images[index];
      if (image.format().channels != channels) image = with_channels(image.view(), channels);
      exemplars_[index].maps.push_back(keep(std::move(image)));
    }
  }
  for (std::size_t index = 0; index < files.size(); ++index) {
    if (const auto& mask = files[index].mask) exemplars_[index].mask = keep(load_beside_first(index, *mask));
    if (const auto& guide = files[index].guide) exemplars_[index].guide = keep(load_beside_first(index, *guide));
  }
}

std::int64_t LoadedMaterial::bytes() const {
  std::int64_t total = 0;
  for (const Image& image : images_) total += image.view().bytes();
  return total;
}

Image hole_from_alpha(const ImageView& picture, const std::string& path) {
  Image hole(picture.size, {});
  const std::span marks(static_cast<std::uint8_t*>(hole.view().pixels), picture.size.area());
  with_samples(picture, [&]<class Sample>(const Sample* in) {
    for (std::uint8_t& mark : marks) {
      in += picture.format.channels;
      // The soft edge of an eraser goes too, or it would be left as a ring.
      mark = has_alpha(picture.format) && in[-1] < kWhite<Sample> ? UINT8_MAX : 0;
    }
  });
  if (!std::ranges::contains(marks, UINT8_MAX)) {
    throw InvalidArgument(fmt::format("'{}' has no transparent pixels to fill; give --hole FILE or --tile", path));
  }
  if (!std::ranges::contains(marks, 0)) {
    throw InvalidArgument(fmt::format("'{}' has no opaque pixels to fill from; give --hole FILE", path));
  }
  return hole;
}

}  // namespace julesz::app
