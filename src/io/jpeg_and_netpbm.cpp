// The formats that OpenCV decodes. Their headers are looked at first, for what it would misread without complaint.

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <fstream>
#include <opencv2/imgcodecs.hpp>

#include "io/codecs.hpp"
#include "io/matrix.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

std::string read_bytes(const fs::path& path) {
  // OpenCV counts a buffer's bytes in 32 bits.
  constexpr std::streamoff kMaxFileBytes = 2'000'000'000;
  std::ifstream file(path, std::ios::binary | std::ios::ate);
  const std::streamoff size = file.tellg();
  if (size > kMaxFileBytes) refuse_image(path, "the file is larger than 2 GB");
  std::string bytes(std::max<std::streamoff>(size, 0), '\0');
  if (size < 2 || !file.seekg(0).read(bytes.data(), size)) refuse_image(path, "reading stopped early");
  return bytes;
}

cv::Mat decode(const fs::path& path, std::string bytes, std::string_view format) {
  const cv::Mat file(1, static_cast<int>(bytes.size()), CV_8U, bytes.data());
  cv::Mat pixels = cv::imdecode(file, cv::IMREAD_UNCHANGED);
  if (pixels.empty()) refuse_damaged(path, format);
  return pixels;
}

Image with_red_first(const cv::Mat& pixels) {
  return copy_channels(pixels, has_colour(pixels.channels()) ? std::vector{2, 1, 0} : std::vector{0});
}

}  // namespace

StoredImage read_jpeg(const fs::path& path) {
  using namespace std::string_view_literals;
  std::string bytes = read_bytes(path);
  const auto byte = [&](std::size_t at) -> int { return static_cast<std::uint8_t>(bytes[at]); };
  const auto word = [&](std::size_t at) { return byte(at) * 256 + byte(at + 1); };
  int orientation = 1;
  bool inks = false;
  bool adobe = false;
  std::size_t at = 2;
  while (at + 4 <= bytes.size() && byte(at) == 0xFF && byte(at + 1) != 0xDA) {
    const int marker = byte(at + 1);
    const std::string_view data = std::string_view(bytes).substr(at + 4, word(at + 2) - 2);
    if (marker == 0xE1 && data.starts_with("Exif\0\0"sv)) orientation = exif_orientation(data.substr(6));
    adobe |= marker == 0xEE && data.starts_with("Adobe");
    if (const bool is_frame = "\xC0\xC1\xC2\xC9\xCA"sv.contains(bytes[at + 1]); is_frame && data.size() >= 6) {
      if (byte(at + 4) != 8) refuse_image(path, fmt::format("it is a {}-bit JPEG; save it as PNG", byte(at + 4)));
      checked_size(path, word(at + 7), word(at + 5));
      inks = byte(at + 9) == 4;
    }
    at += marker == 0xFF ? 1 : 2 + word(at + 2);
  }
  // The decoder would fill in what is missing. Thumbnails have end markers too, but they come before the first scan.
  if (bytes.find("\xFF\xD9", at) == std::string::npos) refuse_image(path, "the JPEG file is truncated");
  if (inks && !adobe) {
    refuse_image(path, "it is a CMYK JPEG without Adobe's marker, so it may be a negative; save it as RGB");
  }
  return {with_red_first(decode(path, std::move(bytes), "JPEG")), orientation};
}

StoredImage read_netpbm(const fs::path& path) {
  std::string bytes = read_bytes(path);
  const char kind = bytes[1];
  const bool text = kind <= '3';
  const bool colour = kind == '3' || kind == '6';
  std::array<int, 3> numbers{};
  std::size_t at = 2;
  for (int& number : numbers) {
    while ((at = bytes.find_first_not_of(" \t\r\n", at)) < bytes.size() && bytes[at] == '#') {
      at = bytes.find_first_of("\r\n", at);
    }
    const char* const start = bytes.data() + std::min(at, bytes.size());
    at = std::from_chars(start, bytes.data() + bytes.size(), number).ptr - bytes.data();
  }
  const auto [width, height, white] = numbers;
  if (width < 1 || height < 1 || white < 1 || white > 65535) {
    refuse_image(path, "its header does not give a width, a height and a largest value from 1 to 65535");
  }
  const int bits = white > 255 ? 16 : 8;
  // One byte ends a binary file's header. Only the file's length tells Windows' CRLF from a first sample of 10.
  const std::size_t raster = checked_size(path, width, height).area() * (colour ? 3 : 1) * (bits / 8);
  const bool crlf = bytes.compare(at, 2, "\r\n") == 0 && bytes.size() - at >= raster + 2;
  const std::size_t header = text ? at : at + (crlf ? 2 : 1);
  // OpenCV scales or clips some files by their largest value and not others, so it is shown the widest range.
  bytes.replace(0, header, fmt::format("P{} {} {} {}\n", kind, width, height, text || bits == 16 ? 65535 : 255));
  if (text) bytes += '\n';  // The decoder needs something after the last number.

  cv::Mat pixels = decode(path, std::move(bytes), colour ? "PPM" : "PGM");
  if (cv::norm(pixels, cv::NORM_INF) > white) {
    refuse_image(path, fmt::format("it has samples above its largest value, {}", white));
  }
  pixels.convertTo(pixels, bits == 16 ? CV_16U : CV_8U, full_scale(bits) / white);
  return {with_red_first(pixels)};
}

}  // namespace julesz
