#include <algorithm>
#include <array>
#include <limits>
#include <opencv2/imgcodecs.hpp>
#include <optional>
#include <stdexcept>

#include "io/codecs.hpp"
#include "io/extension.hpp"
#include "io/file_errors.hpp"
#include "io/matrix.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"
#include "runtime/host_memory.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

struct FileFormat {
  std::string_view name;
  std::array<const char*, 2> extensions;
  void (*encode)(const ImageView&, std::vector<std::uint8_t>&) = nullptr;  ///< Null leaves it to OpenCV.
  int min_channels = 1;
  int max_channels = 4;
  int min_bits = 8;
  int max_bits = 16;
  int max_side = std::numeric_limits<int>::max();
  std::int64_t max_bytes = std::numeric_limits<std::int64_t>::max();  ///< Of pixels, before any compression.

  [[nodiscard]] PixelFormat stored(PixelFormat format) const {
    return {.channels = std::max(format.channels, min_channels), .bits = format.bits};
  }

  /// OpenCV wants blue first.
  [[nodiscard]] bool needs_copy(PixelFormat format) const {
    return encode == nullptr && has_colour(stored(format).channels);
  }
};

// TIFF has 32-bit offsets, and OpenCV sizes a PGM or PPM file in a signed 32-bit number.
constexpr std::array<FileFormat, 6> kFileFormats = {{
    {.name = "PNG", .extensions = {".png", ".png"}, .encode = encode_png, .max_side = 1'000'000},
    {.name = "JPEG", .extensions = {".jpg", ".jpeg"}, .max_channels = 3, .max_bits = 8, .max_side = 65500},
    {.name = "TIFF",
     .extensions = {".tif", ".tiff"},
     .encode = encode_tiff,
     .max_bits = 32,
     .max_bytes = 4'200'000'000},
    {.name = "OpenEXR",
     .extensions = {".exr", ".exr"},
     .encode = encode_exr,
     .min_bits = 32,
     .max_bits = 32,
     .max_side = 1'000'000},
    {.name = "PGM", .extensions = {".pgm", ".pgm"}, .max_channels = 1, .max_bytes = 2'100'000'000},
    {.name = "PPM", .extensions = {".ppm", ".ppm"}, .min_channels = 3, .max_channels = 3, .max_bytes = 2'100'000'000},
}};

const FileFormat& format_named_by(const fs::path& path) {
  const std::string extension = lower_case_extension(path);
  for (const FileFormat& file : kFileFormats) {
    if (extension == file.extensions[0] || extension == file.extensions[1]) return file;
  }
  throw InvalidArgument(cannot_write(path, "its extension must be .png, .jpg, .jpeg, .tif, .tiff, .exr, .pgm or .ppm"));
}

const FileFormat& format_that_holds(const fs::path& path, Size size, PixelFormat format) {
  const FileFormat& file = format_named_by(path);
  const auto refuse = [&](std::string_view what) {
    const char* const widest = format.bits == 32 ? ".exr" : ".png";
    const std::string advice = lower_case_extension(path) == widest ? "" : fmt::format("; use {}", widest);
    throw InvalidArgument(cannot_write(path, fmt::format("{} cannot hold {}{}", file.name, what, advice)));
  };
  if (format.bits == 32 && file.max_bits < 32) refuse("floating-point samples");
  if (format.bits < file.min_bits) refuse(fmt::format("{}-bit integers, only linear floats", format.bits));
  if (has_colour(format.channels) && !has_colour(file.max_channels)) refuse("colour");
  if (has_alpha(format.channels) && !has_alpha(file.max_channels)) refuse("transparency");
  if (format.bits > file.max_bits) refuse(fmt::format("{} bits", format.bits));
  if (std::max(size.width, size.height) > file.max_side) refuse(fmt::format("a side over {} pixels", file.max_side));
  if (size.area() > file.max_bytes / file.stored(format).bytes_per_pixel()) {
    refuse(fmt::format("more than {} of pixels", describe_bytes(file.max_bytes)));
  }
  return file;
}

void encode_with_opencv(const FileFormat& file, const ImageView& image, std::vector<std::uint8_t>& bytes) {
  std::optional<Image> copy;
  if (file.needs_copy(image.format)) {
    copy = copy_channels(as_matrix(image),
                         has_colour(image.format.channels) ? std::vector{2, 1, 0} : std::vector{0, 0, 0});
  }
  const cv::Mat pixels = as_matrix(copy ? ImageView(copy->view()) : image);
  if (!cv::imencode(file.extensions[0], pixels, bytes)) throw std::runtime_error("OpenCV gave no reason");
}

}  // namespace

void check_writable(const fs::path& path, Size size, PixelFormat format) {
  check_replaceable(path);
  const FileFormat& file = format_that_holds(path, size, format);
  // The image, any copy in OpenCV's order, and the file.
  const PixelFormat stored = file.stored(format);
  const int copies = file.needs_copy(format) ? 2 : 1;
  const std::int64_t needed = size.area() * (format.bytes_per_pixel() + copies * stored.bytes_per_pixel());
  if (const std::int64_t available = available_host_memory(); needed > available) {
    throw OutOfMemory(fmt::format("not enough memory: writing a {}x{} image needs {}, and {} is available", size.width,
                                  size.height, describe_bytes(needed), describe_bytes(available)));
  }
}

std::vector<std::uint8_t> encode_image(const fs::path& path, const ImageView& image) {
  validate(image, "image");
  const FileFormat& file = format_that_holds(path, image.size, image.format);
  // Pages that stay unused cost nothing, whereas growing would copy the file and hold it twice.
  const std::int64_t raw = image.size.area() * file.stored(image.format).bytes_per_pixel();
  const std::int64_t room = raw + raw / 64 + 4096;
  std::vector<std::uint8_t> bytes;
  try {
    bytes.reserve(room);
    file.encode != nullptr ? file.encode(image, bytes) : encode_with_opencv(file, image, bytes);
  } catch (const Error&) {
    throw;
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(cannot_write(path, fmt::format("not enough memory: encoding needs {}", describe_bytes(room))));
  } catch (const std::exception& error) {
    throw Error(cannot_write(path, fmt::format("the {} encoder failed: {}", file.name, error.what())));
  }
  return bytes;
}

}  // namespace julesz
