#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <memory>

namespace julesz {

struct Size {
  int width = 0;
  int height = 0;

  [[nodiscard]] constexpr std::int64_t area() const { return std::int64_t{width} * height; }
  bool operator==(const Size&) const = default;
};

struct PixelFormat {
  int channels = 1;  ///< 1 grey, 2 grey and alpha, 3 RGB, 4 RGBA.
  /// Per channel, in the machine's byte order: 8 or 16 for unsigned integers, or 32 for floats. Floats are nominally
  /// from 0 to 1, but may lie outside that range.
  int bits = 8;

  [[nodiscard]] constexpr int bytes_per_pixel() const { return channels * (bits / 8); }
  bool operator==(const PixelFormat&) const = default;
};

/// Borrowed pixels: rows top to bottom with no gaps, channels interleaved.
template <class Memory>
struct BasicImageView {
  Memory* pixels = nullptr;
  Size size;
  PixelFormat format;

  [[nodiscard]] std::int64_t bytes() const { return size.area() * format.bytes_per_pixel(); }

  /// A mutable view serves wherever a constant one does.
  template <std::same_as<const void> Constant>
  operator BasicImageView<Constant>() const {  // NOLINT(google-explicit-constructor)
    return {pixels, size, format};
  }
};

using ImageView = BasicImageView<const void>;
using MutableImageView = BasicImageView<void>;

/// Throws InvalidArgument, naming `role`, unless the view has pixels and a format that julesz knows.
void validate(const ImageView& image, const char* role);

/// For work that cannot use floats. Throws InvalidArgument, naming `role`, if the format has them.
void require_integer_samples(PixelFormat format, const char* role);

/// Owned pixels, laid out as in a view.
class Image {
 public:
  /// The pixels start undefined. Throws InvalidArgument or OutOfMemory.
  Image(Size size, PixelFormat format);

  [[nodiscard]] Size size() const { return size_; }
  [[nodiscard]] PixelFormat format() const { return format_; }
  [[nodiscard]] ImageView view() const { return {pixels_.get(), size_, format_}; }
  [[nodiscard]] MutableImageView view() { return {pixels_.get(), size_, format_}; }

 private:
  Size size_;
  PixelFormat format_;
  std::unique_ptr<std::byte, void (*)(void*)> pixels_;
};

}  // namespace julesz
