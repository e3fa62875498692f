#pragma once

// Each format's reader and encoder. Readers throw InvalidArgument or OutOfMemory. Encoders append to `file`, and are
// given only images that their format holds.

#include <cstdint>
#include <filesystem>
#include <string_view>
#include <vector>

#include "julesz/image.hpp"

namespace julesz {

struct StoredImage {
  Image image;
  int orientation = 1;  ///< As TIFF and EXIF number them; 1 is upright.
};

StoredImage read_exr(const std::filesystem::path& path);
StoredImage read_jpeg(const std::filesystem::path& path);
StoredImage read_netpbm(const std::filesystem::path& path);
StoredImage read_png(const std::filesystem::path& path);
StoredImage read_tiff(const std::filesystem::path& path);

/// These throw a std::exception with the library's message.
void encode_exr(const ImageView& image, std::vector<std::uint8_t>& file);
void encode_png(const ImageView& image, std::vector<std::uint8_t>& file);
void encode_tiff(const ImageView& image, std::vector<std::uint8_t>& file);

[[noreturn]] void refuse_image(const std::filesystem::path& path, std::string_view cause);

/// `detail` is the library's own message, if it has one.
[[noreturn]] void refuse_damaged(const std::filesystem::path& path, std::string_view format,
                                 std::string_view detail = {});

/// Refuses the size that a header claims if it is empty or huge. Call it before allocating anything by that size.
Size checked_size(const std::filesystem::path& path, std::int64_t width, std::int64_t height);

/// 1 if the data has no orientation or is damaged.
int exif_orientation(std::string_view exif);

inline bool has_alpha(int channels) { return channels % 2 == 0; }
inline bool has_colour(int channels) { return channels >= 3; }

}  // namespace julesz
