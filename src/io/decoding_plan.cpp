#include "io/decoding_plan.hpp"

#include <fmt/format.h>
#include <tiffio.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <memory>

#include "io/file_errors.hpp"
#include "julesz/errors.hpp"

namespace julesz {
namespace {

using Path = std::filesystem::path;

// Unlike IMREAD_UNCHANGED this obeys the EXIF orientation, but it drops alpha.
constexpr int kUpright = cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR;

[[noreturn]] void refuse(const Path& path, std::string_view cause) { throw InvalidArgument(cannot_read(path, cause)); }

DecodingPlan plan_png(const Path& path, std::string_view bytes) {
  constexpr std::size_t kColourTypeAt = 25;
  const int colour_type = bytes.size() > kColourTypeAt ? bytes[kColourTypeAt] : 0;
  const bool grey = (colour_type & 2) == 0;
  const bool alpha = (colour_type & 4) != 0;
  const bool keyed = bytes.substr(0, bytes.find("IDAT")).contains("tRNS");
  if (grey && keyed) refuse(path, "one grey level is marked as transparent; save it with an alpha channel instead");
  return {.format = "PNG", .flags = alpha || keyed ? cv::IMREAD_UNCHANGED : kUpright, .grey = grey};
}

/// The decoder would fill in what a truncated file lacks.
DecodingPlan plan_jpeg(const Path& path, std::string_view bytes) {
  // Thumbnails have end markers too, so step over the segments before the first scan.
  const auto byte = [&](std::size_t at) -> std::size_t { return static_cast<std::uint8_t>(bytes[at]); };
  std::size_t at = 2;
  while (at + 4 <= bytes.size() && byte(at) == 0xFF && byte(at + 1) != 0xDA) {
    at += byte(at + 1) == 0xFF ? 1 : 2 + byte(at + 2) * 256 + byte(at + 3);
  }
  if (bytes.find("\xFF\xD9", at) == std::string_view::npos) refuse(path, "the JPEG file is truncated");
  return {.format = "JPEG", .flags = kUpright};
}

DecodingPlan plan_tiff(const Path& path) {
  const std::unique_ptr<TIFF, decltype(&TIFFClose)> file(TIFFOpen(path.c_str(), "r"), TIFFClose);
  if (!file) refuse(path, "the TIFF file is truncated or damaged");
  const auto tag = [&](std::uint32_t name) {
    std::uint16_t value = 0;
    TIFFGetFieldDefaulted(file.get(), name, &value);
    return value;
  };
  const int bits = tag(TIFFTAG_BITSPERSAMPLE);
  const int samples = tag(TIFFTAG_SAMPLESPERPIXEL);
  const int model = tag(TIFFTAG_PHOTOMETRIC);
  if (tag(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_IEEEFP) {
    refuse(path, "its samples are floating-point; save it with integers of 8 or 16 bits");
  }
  if (tag(TIFFTAG_SAMPLEFORMAT) == SAMPLEFORMAT_INT || (bits != 1 && bits != 8 && bits != 16)) {
    refuse(path, fmt::format("its {}-bit samples are not unsigned integers of 8 or 16 bits", bits));
  }
  if (samples == 2 || samples > 4) refuse(path, fmt::format("it is a TIFF of {} channels; save it as PNG", samples));
  if (bits == 16 && samples > 1 && tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE) {
    refuse(path, "it is a 16-bit TIFF with separate planes; save it with interleaved channels");
  }
  if (bits == 16 && model != PHOTOMETRIC_RGB && model != PHOTOMETRIC_MINISBLACK) {
    refuse(path, "it is a 16-bit TIFF that is neither RGB nor grey with black at zero");
  }
  std::uint16_t extra_count = 0;
  const std::uint16_t* extras = nullptr;
  TIFFGetField(file.get(), TIFFTAG_EXTRASAMPLES, &extra_count, &extras);
  const int alpha = extra_count > 0 ? extras[0] : EXTRASAMPLE_UNSPECIFIED;
  return {.format = "TIFF",
          .premultiplied = alpha == EXTRASAMPLE_ASSOCALPHA || (alpha == EXTRASAMPLE_UNASSALPHA && bits == 8)};
}

/// OpenCV scales or clips some files by their largest value and not others, so it is shown the widest range.
DecodingPlan plan_netpbm(const Path& path, std::string& bytes) {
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
    refuse(path, "its header does not give a width, a height and a largest value from 1 to 65535");
  }
  // One byte ends a binary file's header. Only the file's length tells Windows' CRLF from a first sample of 10.
  const std::size_t raster = std::size_t{1} * width * height * (colour ? 3 : 1) * (white > 255 ? 2 : 1);
  const bool crlf = bytes.compare(at, 2, "\r\n") == 0 && bytes.size() - at >= raster + 2;
  const std::size_t header = text ? at : at + (crlf ? 2 : 1);
  bytes.replace(0, header, fmt::format("P{} {} {} {}\n", kind, width, height, text || white > 255 ? 65535 : 255));
  if (text) bytes += '\n';  // The decoder needs something after the last number.
  return {.format = colour ? "PPM" : "PGM", .white = white};
}

}  // namespace

DecodingPlan plan_decoding(const Path& path, std::string& bytes) {
  using namespace std::string_view_literals;
  const auto starts_with = [&](auto... signatures) { return (bytes.starts_with(signatures) || ...); };
  if (starts_with("\x89PNG")) return plan_png(path, bytes);
  if (starts_with("\xFF\xD8\xFF")) return plan_jpeg(path, bytes);
  if (starts_with("II*\0"sv, "MM\0*"sv, "II+\0"sv, "MM\0+"sv)) return plan_tiff(path);
  if (starts_with("P2", "P3", "P5", "P6")) return plan_netpbm(path, bytes);
  if (starts_with("\xEF\xBB\xBFP", "\xFF\xFEP", "\xFE\xFF\0P"sv)) {
    refuse(path, "it starts with a Unicode byte-order mark; save it as plain ASCII");
  }
  refuse(path, "it is not a PNG, JPEG, TIFF, PGM or PPM image");
}

}  // namespace julesz
