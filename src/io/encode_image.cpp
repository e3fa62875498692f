#include <algorithm>
#include <array>
#include <limits>
#include <opencv2/imgcodecs.hpp>
#include <optional>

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
  int min_channels = 1;
  int max_channels = 4;
  int max_bits = 16;
  int max_side = std::numeric_limits<int>::max();
  std::int64_t max_bytes = std::numeric_limits<std::int64_t>::max();  ///< Of pixels, before any compression.

  /// OpenCV stores grey with alpha only as RGBA.
  [[nodiscard]] PixelFormat stored(PixelFormat format) const {
    return {.channels = format.channels == 2 ? 4 : std::max(format.channels, min_channels), .bits = format.bits};
  }
};

// TIFF has 32-bit offsets, and OpenCV sizes a PGM or PPM file in a signed 32-bit number.
constexpr std::array<FileFormat, 5> kFileFormats = {{
    {.name = "PNG", .extensions = {".png", ".png"}, .max_side = 1'000'000},
    {.name = "JPEG", .extensions = {".jpg", ".jpeg"}, .max_channels = 3, .max_bits = 8, .max_side = 65500},
    {.name = "TIFF", .extensions = {".tif", ".tiff"}, .max_bytes = 4'200'000'000},
    {.name = "PGM", .extensions = {".pgm", ".pgm"}, .max_channels = 1, .max_bytes = 2'100'000'000},
    {.name = "PPM", .extensions = {".ppm", ".ppm"}, .min_channels = 3, .max_channels = 3, .max_bytes = 2'100'000'000},
}};

const FileFormat& format_named_by(const fs::path& path) {
  const std::string extension = lower_case_extension(path);
  for (const FileFormat& file : kFileFormats) {
    if (extension == file.extensions[0] || extension == file.extensions[1]) return file;
  }
  throw InvalidArgument(cannot_write(path, "its extension must be .png, .jpg, .jpeg, .tif, .tiff, .pgm or .ppm"));
}

const FileFormat& format_that_holds(const fs::path& path, Size size, PixelFormat format) {
  const FileFormat& file = format_named_by(path);
  const auto refuse = [&](std::string_view what) {
    const char* const advice = file.name == "PNG" ? "" : "; use .png";
    throw InvalidArgument(cannot_write(path, fmt::format("{} cannot hold {}{}", file.name, what, advice)));
  };
  if (has_colour(format.channels) && !has_colour(file.max_channels)) refuse("colour");
  if (has_alpha(format.channels) && !has_alpha(file.max_channels)) refuse("transparency");
  if (format.bits > file.max_bits) refuse(fmt::format("{} bits", format.bits));
  if (std::max(size.width, size.height) > file.max_side) refuse(fmt::format("a side over {} pixels", file.max_side));
  if (size.area() > file.max_bytes / file.stored(format).bytes_per_pixel()) {
    refuse(fmt::format("more than {} of pixels", describe_bytes(file.max_bytes)));
  }
  return file;
}

}  // namespace

void check_writable(const fs::path& path, Size size, PixelFormat format) {
  check_replaceable(path);
  const FileFormat& file = format_that_holds(path, size, format);
  // The image, its copy in OpenCV's order, and the file.
  const PixelFormat stored = file.stored(format);
  const int copies = stored.channels > 1 ? 2 : 1;
  const std::int64_t needed = size.area() * (format.bytes_per_pixel() + copies * stored.bytes_per_pixel());
  if (const std::int64_t available = available_host_memory(); needed > available) {
    throw OutOfMemory(fmt::format("not enough memory: writing a {}x{} image needs {}, and {} is available", size.width,
                                  size.height, describe_bytes(needed), describe_bytes(available)));
  }
}

std::vector<std::uint8_t> encode_image(const fs::path& path, const ImageView& image) {
  validate(image, "image");
  const FileFormat& file = format_that_holds(path, image.size, image.format);
  const int channels = file.stored(image.format).channels;
  std::optional<Image> swapped;
  if (channels > 1) swapped = copy_swapping_colours(as_matrix(image), channels);
  const ImageView stored = swapped ? ImageView(swapped->view()) : image;

  // Textures hardly compress. PNG keeps OpenCV's default, run lengths on differences, since any explicit level takes
  // twice as long to save a tenth. TIFF is left plain, since LZW takes ten times as long to save as much.
  constexpr int kUncompressed = 1;
  std::vector<int> settings;
  if (file.name == "TIFF") settings = {cv::IMWRITE_TIFF_COMPRESSION, kUncompressed};

  // Pages that stay unused cost nothing, whereas growing would copy the file and hold it twice.
  const std::int64_t room = stored.bytes() + stored.bytes() / 64 + 4096;
  try {
    std::vector<std::uint8_t> bytes;
    bytes.reserve(room);
    if (cv::imencode(file.extensions[0], as_matrix(stored), bytes, settings)) return bytes;
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(cannot_write(path, fmt::format("not enough memory: encoding needs {}", describe_bytes(room))));
  } catch (const cv::Exception& error) {
    throw Error(cannot_write(path, fmt::format("the {} encoder failed: {}", file.name, error.err)));
  }
  throw Error(cannot_write(path, fmt::format("the {} encoder failed", file.name)));
}

}  // namespace julesz
