#include "julesz/points.hpp"

#include <fmt/format.h>

#include "julesz/errors.hpp"
#include "patches/feed.hpp"

namespace julesz {
namespace {

constexpr std::int64_t kMaxPoints = std::int64_t{1} << 40;
constexpr int kMaxImageSide = 1 << 22;

std::shared_ptr<const void> borrowed(const void* values) { return {std::shared_ptr<void>(), values}; }

template <class Value>
MatrixRows rows_of(ValueType type, std::span<const Value> values, int dimensions) {
  if (dimensions < 1 || values.size() % dimensions != 0) {
    throw InvalidArgument(fmt::format("{} values do not make rows of {}", values.size(), dimensions));
  }
  return {type, std::ssize(values) / dimensions, dimensions,
          [=](std::int64_t first, std::int64_t /*rows*/) { return borrowed(values.data() + first * dimensions); }};
}

void validate(const ImagePatches& patches) {
  const auto [side, channels, frames] = patches.shape;
  if (side < 1) throw InvalidArgument(fmt::format("a patch's side must be at least 1, not {}", side));
  if (channels != 1 && channels != 3)
    throw InvalidArgument(fmt::format("a patch has 1 or 3 channels, not {}", channels));
  if (frames < 1) throw InvalidArgument(fmt::format("a patch must span at least 1 frame, not {}", frames));
  if (patches.stride < 1) throw InvalidArgument(fmt::format("the stride must be at least 1, not {}", patches.stride));
  if (const double values = 1.0 * side * side * channels * frames; values > kMaxDimensions) {
    throw InvalidArgument(fmt::format("a patch may hold {} values, and these would hold {}", kMaxDimensions, values));
  }
  if (!patches.load) throw InvalidArgument("the images have no function to load them");
}

std::int64_t count_patches(const ImagePatches& patches) {
  validate(patches);
  std::int64_t count = 0;
  for (std::int64_t index = 0; index < std::ssize(patches.images) && count <= kMaxPoints; ++index) {
    const auto& [size, format] = patches.images[index];
    validate(ImageView{&size, size, format}, "image");
    require_integer_samples(format, "image");
    if (size.width > kMaxImageSide || size.height > kMaxImageSide) {
      throw InvalidArgument(fmt::format("image {} has a side of more than {} pixels", index, kMaxImageSide));
    }
    if (const Size first = patches.images[0].size; patches.shape.frames > 1 && size != first) {
      throw InvalidArgument(fmt::format("frames must be of one size, but frame 0 is {}x{} and frame {} is {}x{}",
                                        first.width, first.height, index, size.width, size.height));
    }
    count += patches.grid(index).area();
  }
  return count;
}

}  // namespace

ImagePatches ImagePatches::of(std::span<const ImageView> images, PatchShape shape, int stride) {
  ImagePatches patches{.shape = shape, .stride = stride};
  std::vector<const void*> pixels;
  for (const ImageView& image : images) {
    validate(image, "image");
    patches.images.push_back({image.size, image.format});
    pixels.push_back(image.pixels);
  }
  patches.load = [pixels = std::move(pixels)](std::int64_t image) { return borrowed(pixels[image]); };
  return patches;
}

Size ImagePatches::grid(std::int64_t image) const {
  const Size size = images[image].size;
  if (size.width < shape.side || size.height < shape.side || image + shape.frames > std::ssize(images)) return {};
  return {(size.width - shape.side) / stride + 1, (size.height - shape.side) / stride + 1};
}

MatrixRows MatrixRows::of(std::span<const std::uint8_t> values, int dimensions) {
  return rows_of(ValueType::kByte, values, dimensions);
}

MatrixRows MatrixRows::of(std::span<const float> values, int dimensions) {
  return rows_of(ValueType::kFloat, values, dimensions);
}

int dimensions_of(const Points& points) {
  if (const auto* patches = std::get_if<ImagePatches>(&points)) {
    validate(*patches);
    return static_cast<int>(patches->shape.dimensions());
  }
  const auto& matrix = std::get<MatrixRows>(points);
  if (matrix.dimensions < 1 || matrix.dimensions > kMaxDimensions) {
    throw InvalidArgument(fmt::format("a point must have 1 to {} values, not {}", kMaxDimensions, matrix.dimensions));
  }
  if (!matrix.load) throw InvalidArgument("the matrix has no function to load it");
  return matrix.dimensions;
}

std::int64_t count_of(const Points& points) {
  const auto* patches = std::get_if<ImagePatches>(&points);
  const std::int64_t count = patches != nullptr ? count_patches(*patches) : std::get<MatrixRows>(points).count;
  if (count < 0 || count > kMaxPoints) throw InvalidArgument(fmt::format("there must be 0 to {} points", kMaxPoints));
  return count;
}

std::vector<float> read_points(Context& context, const Points& points, std::span<const std::int64_t> indices,
                               const Normalisation& normalisation) {
  const std::int64_t count = count_of(points);
  for (const std::int64_t index : indices) {
    if (index < 0 || index >= count) throw InvalidArgument(fmt::format("there is no point {} among {}", index, count));
  }
  if (indices.size() > INT32_MAX)
    throw InvalidArgument(fmt::format("at most {} points can be read at once", INT32_MAX));
  if (indices.empty()) return {};
  const std::int64_t bytes = std::ssize(indices) * dimensions_of(points) * std::int64_t{sizeof(float)};
  Feed feed(context.scheduler(), "reading points", points, normalisation, {.device = 2 * bytes, .host = bytes});
  return download_rows(context.scheduler(), feed.gather(indices).rows);
}

}  // namespace julesz
