#pragma once

// All but `check_replaceable`, `write_file` and `write_together` are in the library julesz::io, apart from the engine,
// because the codecs load many libraries. The codecs may print warnings of their own on stderr.

#include <atomic>
#include <cstdint>
#include <filesystem>
#include <span>
#include <vector>

#include "julesz/image.hpp"

namespace julesz {

/// Reads a PNG, JPEG, TIFF, OpenEXR, PGM or PPM file, whatever its extension, and turns it upright. Integers keep their
/// 8 or 16 bits; floats become 32 bits, and may be infinite or NaN. Alpha is kept unless every pixel is opaque.
/// Throws InvalidArgument, naming the file and the cause, or OutOfMemory.
Image read_image(const std::filesystem::path& path);

/// Throws InvalidArgument unless such an image can be stored at `path` with all its channels and bits, and
/// OutOfMemory if encoding it would not fit. It is cheap, so call it before allocating the image.
void check_writable(const std::filesystem::path& path, Size size, PixelFormat format);

/// The bytes of a file in the format that `path`'s extension names. It touches no file.
/// Throws InvalidArgument if the format cannot hold the image, or OutOfMemory.
std::vector<std::uint8_t> encode_image(const std::filesystem::path& path, const ImageView& image);

/// Throws InvalidArgument if `write_file` could not start on `path`.
void check_replaceable(const std::filesystem::path& path);

/// Replaces the file whole or not at all. It follows symbolic links and keeps an existing file's permissions.
/// Throws InvalidArgument for a bad path, Error if a write fails, or Cancelled once `cancel` is true.
void write_file(const std::filesystem::path& path, std::span<const std::uint8_t> bytes,
                const std::atomic<bool>* cancel = nullptr);

struct FileParts {
  std::filesystem::path path;
  std::vector<std::span<const std::byte>> parts;
};

/// Replaces all of `files` and removes `stale`, or changes nothing. Even if the process is killed, no new file appears
/// beside an old one, and the first file is the last to go and the first to come.
void write_together(std::span<const FileParts> files, std::span<const std::filesystem::path> stale,
                    const std::atomic<bool>* cancel = nullptr);

inline void write_image(const std::filesystem::path& path, const ImageView& image) {
  write_file(path, encode_image(path, image));
}

}  // namespace julesz
