#include <cerrno>
#include <cstring>
#include <fstream>
#include <opencv2/core.hpp>

#include "io/codecs.hpp"
#include "io/file_errors.hpp"
#include "io/matrix.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

std::string read_signature(const fs::path& path) {
  std::error_code error;
  const fs::file_status status = fs::status(path, error);
  if (error) refuse_image(path, error.message());
  if (fs::is_directory(status)) refuse_image(path, "it is a directory");
  if (!fs::is_regular_file(status)) refuse_image(path, "it is not a regular file");

  std::ifstream file(path, std::ios::binary);
  if (!file) refuse_image(path, std::strerror(errno));
  std::string signature(4, '\0');
  signature.resize(file.read(signature.data(), std::ssize(signature)).gcount());
  if (signature.empty()) refuse_image(path, "the file is empty");
  return signature;
}

StoredImage read_as_stored(const fs::path& path) {
  using namespace std::string_view_literals;
  const std::string signature = read_signature(path);
  const auto starts_with = [&](auto... choices) { return (signature.starts_with(choices) || ...); };
  if (starts_with("\x89PNG")) return read_png(path);
  if (starts_with("\xFF\xD8\xFF")) return read_jpeg(path);
  if (starts_with("II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv)) return read_tiff(path);
  if (starts_with("v/1\x01")) return read_exr(path);
  if (starts_with("P2", "P3", "P5", "P6")) return read_netpbm(path);
  if (starts_with("\xEF\xBB\xBFP", "\xFF\xFEP", "\xFE\xFF\0P"sv)) {
    refuse_image(path, "it starts with a Unicode byte-order mark; save it as plain ASCII");
  }
  refuse_image(path, "it is not a PNG, JPEG, TIFF, OpenEXR, PGM or PPM image");
}

Image without_opaque_alpha(Image image) {
  const auto [channels, bits] = image.format();
  if (!has_alpha(channels)) return image;
  const cv::Mat pixels = as_matrix(image.view());
  cv::Mat alpha;
  for (int y = 0; y < pixels.rows; ++y) {
    cv::extractChannel(pixels.row(y), alpha, channels - 1);
    if (cv::countNonZero(alpha == full_scale(bits)) < alpha.cols) return image;
  }
  return copy_channels(pixels, has_colour(channels) ? std::vector{0, 1, 2} : std::vector{0});
}

Image upright(Image image, int orientation) {
  if (orientation < 2 || orientation > 8) return image;
  // 5 to 8 are 1 to 4 with rows and columns exchanged.
  if (orientation >= 5) {
    Image transposed({image.size().height, image.size().width}, image.format());
    cv::transpose(as_matrix(image.view()), as_matrix(transposed.view()));
    image = std::move(transposed);
  }
  const cv::Mat pixels = as_matrix(image.view());
  const int corner = (orientation - 1) % 4;  // Where the first pixel belongs, clockwise from the top left.
  if (corner == 1 || corner == 2) cv::flip(pixels, pixels, 1);
  if (corner == 2 || corner == 3) cv::flip(pixels, pixels, 0);
  return image;
}

}  // namespace

void refuse_image(const fs::path& path, std::string_view cause) { throw InvalidArgument(cannot_read(path, cause)); }

void refuse_damaged(const fs::path& path, std::string_view format, std::string_view detail) {
  const std::string cause = fmt::format("the {} file is truncated or damaged", format);
  refuse_image(path, detail.empty() ? cause : fmt::format("{} ({})", cause, detail));
}

Size checked_size(const fs::path& path, std::int64_t width, std::int64_t height) {
  if (width < 1 || height < 1) refuse_image(path, "its header gives it no pixels");
  if (std::max(width, height) > 1 << 20 || width * height > 1 << 30) {
    refuse_image(path,
                 fmt::format("at {}x{} it has more than 2^30 pixels, or a side of more than 2^20", width, height));
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

int exif_orientation(std::string_view exif) {
  constexpr std::size_t kOrientationTag = 274;
  const auto number = [&](std::size_t at, std::size_t length) {
    std::size_t value = 0;
    for (std::size_t byte = 0; byte < length && at + length <= exif.size(); ++byte) {
      value = value << 8 | static_cast<std::uint8_t>(exif[at + (exif[0] == 'M' ? byte : length - 1 - byte)]);
    }
    return value;
  };
  // The first directory is a count, and then 12 bytes for each tag: its name, type, count and value.
  const std::size_t directory = number(4, 4);
  for (std::size_t entry = 0; entry < number(directory, 2); ++entry) {
    const std::size_t at = directory + 2 + 12 * entry;
    if (number(at, 2) == kOrientationTag) return static_cast<int>(number(at + 8, 2));
  }
  return 1;
}

Image read_image(const fs::path& path) {
  try {
    auto [image, orientation] = read_as_stored(path);
    return upright(without_opaque_alpha(std::move(image)), orientation);
  } catch (const std::bad_alloc&) {
    throw OutOfMemory(cannot_read(path, "not enough memory"));
  } catch (const cv::Exception& error) {
    if (error.code == cv::Error::StsNoMem) throw OutOfMemory(cannot_read(path, "not enough memory"));
    refuse_image(path, error.err);
  }
}

}  // namespace julesz
