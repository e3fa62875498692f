#include <fmt/format.h>
#include <tiffio.h>

#include <array>
#include <bit>
#include <cstdio>
#include <memory>
#include <opencv2/core.hpp>
#include <span>
#include <stdexcept>

#include "io/codecs.hpp"
#include "io/matrix.hpp"
#include "io/memory_file.hpp"

namespace julesz {
namespace {

using TiffHandle = std::unique_ptr<TIFF, decltype(&TIFFClose)>;

/// Options that print nothing, and keep the latest error in `message`.
auto quiet_tiff_options(std::string& message) {
  std::unique_ptr<TIFFOpenOptions, decltype(&TIFFOpenOptionsFree)> options(TIFFOpenOptionsAlloc(), TIFFOpenOptionsFree);
  if (!options) throw std::bad_alloc();
  const auto keep = [](TIFF*, void* target, const char* /*module*/, const char* format, va_list arguments) {
    std::array<char, 256> text{};
    std::vsnprintf(text.data(), text.size(), format, arguments);
    if (target != nullptr) *static_cast<std::string*>(target) = text.data();
    return 1;
  };
  TIFFOpenOptionsSetErrorHandlerExtR(options.get(), keep, &message);
  TIFFOpenOptionsSetWarningHandlerExtR(options.get(), keep, nullptr);
  return options;
}

class TiffReader {
 public:
  explicit TiffReader(const std::filesystem::path& path)
      : path_(path), file_(TIFFOpenExt(path.c_str(), "r", quiet_tiff_options(error_).get()), TIFFClose) {
    check(file_ != nullptr);
    size_ = checked_size(path, tag<std::uint32_t>(TIFFTAG_IMAGEWIDTH), tag<std::uint32_t>(TIFFTAG_IMAGELENGTH));
    block_ = {size_.width,
              static_cast<int>(std::min<std::uint32_t>(tag<std::uint32_t>(TIFFTAG_ROWSPERSTRIP), size_.height))};
    if (TIFFIsTiled(file_.get()) != 0) {
      block_ = checked_size(path, tag<std::uint32_t>(TIFFTAG_TILEWIDTH), tag<std::uint32_t>(TIFFTAG_TILELENGTH));
    }
    check(block_.height > 0);
    samples_ = tag(TIFFTAG_SAMPLESPERPIXEL);
    model_ = tag<std::uint16_t>(TIFFTAG_PHOTOMETRIC, has_colour(samples_) ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  }

  StoredImage read() {
    if (const std::uint16_t method = tag(TIFFTAG_COMPRESSION); TIFFIsCODECConfigured(method) == 0) {
      refuse_image(path_, fmt::format("libtiff lacks its compression, number {}; save it with LZW or ZIP", method));
    }
    const int orientation = tag(TIFFTAG_ORIENTATION);
    const int bits = tag(TIFFTAG_BITSPERSAMPLE);
    const int kind = tag(TIFFTAG_SAMPLEFORMAT);
    const bool whole = kind == SAMPLEFORMAT_UINT || kind == SAMPLEFORMAT_VOID;
    const bool floats = kind == SAMPLEFORMAT_IEEEFP && (bits == 16 || bits == 32 || bits == 64);
    if (!floats && !(whole && 16 % bits == 0)) {
      refuse_image(path_, fmt::format("its {}-bit samples are {}; save it with 8 or 16 unsigned bits, or 32-bit floats",
                                      bits, kind == SAMPLEFORMAT_INT ? "signed" : "unusual"));
    }
    // libtiff's conversion of Lab is tens of levels from other programs'.
    if (model_ == PHOTOMETRIC_CIELAB) refuse_image(path_, "its colours are Lab; save it as RGB");
    const bool grey = model_ == PHOTOMETRIC_MINISBLACK || model_ == PHOTOMETRIC_MINISWHITE;
    const bool cmyk = model_ == PHOTOMETRIC_SEPARATED && tag(TIFFTAG_INKSET) == INKSET_CMYK;
    const int colours = grey || model_ == PHOTOMETRIC_PALETTE ? 1 : cmyk ? 4 : 3;
    const bool plain = (grey || cmyk || model_ == PHOTOMETRIC_RGB) && bits >= 8;
    if (samples_ < colours || samples_ > colours + (plain ? 1 : 0)) {
      refuse_image(path_,
                   fmt::format("it is a TIFF of {} channels, whose meaning is unclear; save it as PNG", samples_));
    }
    if (!plain) return {render(grey, orientation), orientation};

    const int depth = floats ? (bits == 16 ? CV_16F : bits == 32 ? CV_32F : CV_64F) : (bits == 8 ? CV_8U : CV_16U);
    Image image(size_, {.channels = (grey ? 1 : 3) + samples_ - colours, .bits = floats ? 32 : bits});
    cv::Mat target = as_matrix(image.view());
    cv::Mat stored = cmyk ? cv::Mat(target.size(), CV_MAKETYPE(target.depth(), samples_)) : target;
    read_samples(depth, stored);
    if (const bool darkened = samples_ > colours && is_premultiplied(); darkened || is_inverted()) {
      for (int y = 0; y < size_.height; ++y) interpret(stored.row(y), colours, darkened, target.row(y));
    }
    return {std::move(image), orientation};
  }

 private:
  void check(bool succeeded) const {
    if (!succeeded) refuse_damaged(path_, "TIFF", error_);
  }

  template <class Value = std::uint16_t>
  [[nodiscard]] Value tag(std::uint32_t name, Value value = 0) const {
    TIFFGetFieldDefaulted(file_.get(), name, &value);
    return value;
  }

  [[nodiscard]] bool is_inverted() const { return model_ == PHOTOMETRIC_MINISWHITE || model_ == PHOTOMETRIC_SEPARATED; }

  [[nodiscard]] bool is_premultiplied() const {
    std::uint16_t count = 0;
    const std::uint16_t* kinds = nullptr;
    TIFFGetField(file_.get(), TIFFTAG_EXTRASAMPLES, &count, &kinds);
    return count > 0 && kinds[0] == EXTRASAMPLE_ASSOCALPHA;
  }

  /// Puts the strips or tiles of every plane together.
  void read_samples(int depth, const cv::Mat& target) {
    TIFF* const file = file_.get();
    const bool tiled = TIFFIsTiled(file) != 0;
    const int planes = tag(TIFFTAG_PLANARCONFIG) == PLANARCONFIG_SEPARATE ? samples_ : 1;
    cv::Mat block(block_.height, block_.width, CV_MAKETYPE(depth, samples_ / planes));
    cv::Mat floats;
    for (int plane = 0; plane < planes; ++plane) {
      std::vector<int> from_to;
      for (int from = 0; from < block.channels(); ++from) from_to.insert(from_to.end(), {from, plane + from});
      for (int y = 0; y < size_.height; y += block_.height) {
        for (int x = 0; x < size_.width; x += block_.width) {
          const cv::Rect place = cv::Rect(x, y, block.cols, block.rows) & cv::Rect({}, target.size());
          const auto bytes = static_cast<tmsize_t>(block.step[0] * (tiled ? block.rows : place.height));
          check(bytes == (tiled ? TIFFReadEncodedTile(file, TIFFComputeTile(file, x, y, 0, plane), block.data, bytes)
                                : TIFFReadEncodedStrip(file, TIFFComputeStrip(file, y, plane), block.data, bytes)));
          const cv::Mat used = block(cv::Rect({}, place.size()));
          if (depth != target.depth()) used.convertTo(floats, CV_32F);
          cv::mixChannels(depth != target.depth() ? floats : used, target(place), from_to);
        }
      }
    }
  }

  /// Turns a row of inks, or of colours multiplied by alpha, into plain grey or RGB.
  void interpret(const cv::Mat& stored, int colours, bool premultiplied, const cv::Mat& target) const {
    const double white = full_scale(8 * static_cast<int>(stored.elemSize1()));
    std::vector<cv::Mat> planes;
    cv::split(stored, planes);
    for (cv::Mat& plane : std::span(planes).first(colours)) {
      if (premultiplied) {
        cv::divide(plane, planes.back(), plane, white);
        plane.setTo(0, planes.back() == 0);
      }
      if (is_inverted()) plane = white - plane;
    }
    if (colours == 4) {
      for (cv::Mat& plane : std::span(planes).first(3)) cv::multiply(plane, planes[3], plane, 1 / white);
      planes.erase(planes.begin() + 3);
    }
    cv::merge(planes, target);
  }

  /// libtiff's own conversion, for palettes, YCbCr and samples of few bits. It keeps only 8 bits.
  Image render(bool grey, int orientation) {
    std::array<char, 1024> reason{};
    if (tag(TIFFTAG_BITSPERSAMPLE) > 8 || TIFFRGBAImageOK(file_.get(), reason.data()) == 0) {
      refuse_image(path_, fmt::format("its colour model, number {}, cannot be read at {} bits; save it as RGB", model_,
                                      tag(TIFFTAG_BITSPERSAMPLE)));
    }
    cv::Mat packed(size_.height, size_.width, CV_8UC4);
    // Asking for the file's own orientation leaves the pixels as they are stored.
    check(TIFFReadRGBAImageOriented(file_.get(), size_.width, size_.height, packed.ptr<std::uint32_t>(), orientation,
                                    /*stop=*/1) != 0);
    static_assert(std::endian::native == std::endian::little, "red is each pixel's lowest byte");
    return copy_channels(packed, grey ? std::vector{0} : std::vector{0, 1, 2});
  }

  const std::filesystem::path& path_;
  std::string error_;
  TiffHandle file_;
  Size size_;
  Size block_;  ///< A strip or a tile.
  int samples_ = 0;
  int model_ = 0;
};

TiffHandle create_tiff(MemoryFile& memory, std::string& error) {
  const auto read = [](thandle_t, void*, tmsize_t) -> tmsize_t { return 0; };
  const auto write = [](thandle_t file, void* bytes, tmsize_t count) {
    static_cast<MemoryFile*>(file)->write(bytes, count);
    return count;
  };
  const auto seek = [](thandle_t handle, toff_t offset, int from) -> toff_t {
    auto& file = *static_cast<MemoryFile*>(handle);
    return file.position = offset + (from == SEEK_END ? file.bytes.size() : from == SEEK_CUR ? file.position : 0);
  };
  const auto close = [](thandle_t) { return 0; };
  const auto size = [](thandle_t file) -> toff_t { return static_cast<MemoryFile*>(file)->bytes.size(); };
  return {TIFFClientOpenExt("image", "w", &memory, read, write, seek, close, size, nullptr, nullptr,
                            quiet_tiff_options(error).get()),
          TIFFClose};
}

}  // namespace

StoredImage read_tiff(const std::filesystem::path& path) { return TiffReader(path).read(); }

void encode_tiff(const ImageView& image, std::vector<std::uint8_t>& file) {
  MemoryFile memory{file};
  std::string error;
  const TiffHandle handle = create_tiff(memory, error);
  TIFF* const tiff = handle.get();
  const auto check = [&](bool succeeded) {
    if (!succeeded) throw std::runtime_error(error);
  };
  const auto set = [&](std::uint32_t name, auto... values) { check(TIFFSetField(tiff, name, values...) != 0); };
  check(tiff != nullptr);
  const auto [channels, bits] = image.format;
  set(TIFFTAG_IMAGEWIDTH, image.size.width);
  set(TIFFTAG_IMAGELENGTH, image.size.height);
  set(TIFFTAG_SAMPLESPERPIXEL, channels);
  set(TIFFTAG_BITSPERSAMPLE, bits);
  set(TIFFTAG_SAMPLEFORMAT, bits == 32 ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT);
  set(TIFFTAG_PHOTOMETRIC, has_colour(channels) ? PHOTOMETRIC_RGB : PHOTOMETRIC_MINISBLACK);
  set(TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG);
  set(TIFFTAG_COMPRESSION, COMPRESSION_NONE);  // Textures hardly compress, and LZW is ten times slower.
  set(TIFFTAG_ROWSPERSTRIP, TIFFDefaultStripSize(tiff, 0));
  const std::uint16_t straight = EXTRASAMPLE_UNASSALPHA;
  if (has_alpha(channels)) set(TIFFTAG_EXTRASAMPLES, 1, &straight);
  cv::Mat pixels = as_matrix(image);
  for (int y = 0; y < pixels.rows; ++y) check(TIFFWriteScanline(tiff, pixels.ptr(y), y, 0) > 0);
  check(TIFFFlush(tiff) != 0);
}

}  // namespace julesz
