#pragma once

// Image files put together from their specifications, so that no codec is tested against itself.

#include <zlib.h>

#include <bit>
#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace julesz::testing {

inline std::string bytes(const std::vector<int>& values) { return {values.begin(), values.end()}; }

inline std::string big_endian(std::uint64_t value, int length) {
  std::string digits;
  for (int shift = 8 * (length - 1); shift >= 0; shift -= 8) digits += static_cast<char>(value >> shift);
  return digits;
}

inline std::string png_chunk(const std::string& type, const std::string& data) {
  const std::string body = type + data;
  const uLong check = crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size());
  return big_endian(data.size(), 4) + body + big_endian(check, 4);
}

enum PngColour : std::uint8_t { kGrey = 0, kRgb = 2, kPalette = 3, kGreyAlpha = 4, kRgba = 6 };

/// One row high.
inline std::string png(int width, int bits, PngColour colour, const std::vector<int>& row,
                       const std::string& further_chunks = "") {
  const std::string unfiltered = '\0' + bytes(row);
  uLongf length = compressBound(unfiltered.size());
  std::string packed(length, '\0');
  compress(reinterpret_cast<Bytef*>(packed.data()), &length, reinterpret_cast<const Bytef*>(unfiltered.data()),
           unfiltered.size());
  const std::string header = big_endian(width, 4) + big_endian(1, 4) + bytes({bits, colour, 0, 0, 0});
  return "\x89PNG\r\n\x1a\n" + png_chunk("IHDR", header) + further_chunks +
         png_chunk("IDAT", packed.substr(0, length)) + png_chunk("IEND", "");
}

enum TiffTag : std::uint16_t {
  kWidth = 256,
  kHeight = 257,
  kBits = 258,
  kCompression = 259,
  kPhotometric = 262,
  kStripOffset = 273,
  kOrientation = 274,
  kSamples = 277,
  kStripBytes = 279,
  kPlanar = 284,
  kTileWidth = 322,
  kTileHeight = 323,
  kExtraSamples = 338,
  kSampleFormat = 339,
};

/// A TIFF header and directory, which is also what EXIF data is.
inline std::string tiff_directory(const std::map<TiffTag, int>& tags) {
  std::string file = "MM" + big_endian(42, 2) + big_endian(8, 4) + big_endian(tags.size(), 2);
  for (const auto& [tag, value] : tags) {
    file += big_endian(tag, 2) + big_endian(3, 2) + big_endian(1, 4) + big_endian(value, 2) + big_endian(0, 2);
  }
  return file + big_endian(0, 4);
}

/// One pixel of 8-bit grey, unless `tags` say otherwise.
inline std::string tiff(std::map<TiffTag, int> tags, const std::vector<int>& strip) {
  tags.insert({{kWidth, 1}, {kHeight, 1}, {kBits, 8}, {kPhotometric, 1}, {kStripOffset, 0}});
  tags[kStripBytes] = static_cast<int>(strip.size());
  tags[kStripOffset] = static_cast<int>(tiff_directory(tags).size());
  return tiff_directory(tags) + bytes(strip);
}

/// Two planes of one 16-bit sample each, grey and alpha.
inline std::string planar_tiff(int grey, int alpha) {
  std::string file = tiff({{kBits, 16}, {kSamples, 2}, {kPlanar, 2}, {kExtraSamples, 2}}, {});
  const auto list = [&](TiffTag tag, std::size_t first, std::size_t second) {
    file.replace(file.find(big_endian(tag, 2) + big_endian(3, 2)) + 4, 8,
                 big_endian(2, 4) + big_endian(first, 2) + big_endian(second, 2));
  };
  list(kStripOffset, file.size(), file.size() + 2);
  list(kStripBytes, 2, 2);
  return file + big_endian(grey, 2) + big_endian(alpha, 2);
}

inline std::string little_endian(const std::vector<std::int64_t>& values, int length = 4) {
  std::string digits;
  for (const std::int64_t value : values) {
    const std::string reversed = big_endian(value, length);
    digits.append(reversed.rbegin(), reversed.rend());
  }
  return digits;
}

/// One uncompressed row, whose first pixel is at (-3, 5). Samples are given as their `bits`, 16 or 32. The header
/// claims `height` rows.
inline std::string exr(const std::map<std::string, std::vector<std::int64_t>>& channels, int bits, int height = 1) {
  const auto attribute = [](const std::string& name, const std::string& type, const std::string& value) {
    return name + '\0' + type + '\0' + little_endian({std::ssize(value)}) + value;
  };
  std::string list;
  std::string row;
  for (const auto& [name, samples] : channels) {
    list += name + '\0' + little_endian({bits / 16, 0, 1, 1});
    row += little_endian(samples, bits / 8);
  }
  const std::string window = little_endian({-3, 5, std::ssize(channels.begin()->second) - 4, 4 + height});
  const std::string one = little_endian({std::bit_cast<int>(1.0F)});
  const std::string header =
      "v/1\x01" + little_endian({2}) + attribute("channels", "chlist", list + '\0') +
      attribute("compression", "compression", bytes({0})) + attribute("dataWindow", "box2i", window) +
      attribute("displayWindow", "box2i", little_endian({0, 0, 9, 9})) +
      attribute("lineOrder", "lineOrder", bytes({0})) + attribute("pixelAspectRatio", "float", one) +
      attribute("screenWindowCenter", "v2f", little_endian({0, 0})) + attribute("screenWindowWidth", "float", one) +
      '\0';
  return header + little_endian({std::ssize(header) + 8}, 8) + little_endian({5, std::ssize(row)}) + row;
}

inline std::string jpeg_segment(int marker, const std::string& data) {
  return bytes({0xFF, marker}) + big_endian(data.size() + 2, 2) + data;
}

/// Grey and 16x8: a flat block of 136, and to its right one of 144.
inline std::string jpeg(const std::string& further_segments = "") {
  const std::string one_code_of_one_bit = '\1' + std::string(15, '\0');
  return "\xFF\xD8" + further_segments + jpeg_segment(0xDB, '\0' + std::string(64, 64)) +
         jpeg_segment(0xC0, bytes({8, 0, 8, 0, 16, 1, 1, 0x11, 0})) +
         jpeg_segment(0xC4, '\x00' + one_code_of_one_bit + '\1') +  // The mean changes by one step, of 64 / 8.
         jpeg_segment(0xC4, '\x10' + one_code_of_one_bit + '\0') +  // The block ends.
         jpeg_segment(0xDA, bytes({1, 1, 0, 0, 63, 0})) + bytes({0b010'010'11, 0xFF, 0xD9});
}

/// Four flat channels of 136, in one block.
inline std::string cmyk_jpeg(const std::string& further_segments = "") {
  const std::string grey = jpeg(further_segments);
  const std::size_t frame = grey.find("\xFF\xC0");
  const std::size_t tables = grey.find("\xFF\xC4");
  return grey.substr(0, frame) +
         jpeg_segment(0xC0, bytes({8, 0, 1, 0, 1, 4, 1, 0x11, 0, 2, 0x11, 0, 3, 0x11, 0, 4, 0x11, 0})) +
         grey.substr(tables, grey.find("\xFF\xDA") - tables) +
         jpeg_segment(0xDA, bytes({4, 1, 0, 2, 0, 3, 0, 4, 0, 0, 63, 0})) +
         bytes({0b010'010'01, 0b0'010'1111, 0xFF, 0xD9});
}

}  // namespace julesz::testing
