#include <IexBaseExc.h>
#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputFile.h>
#include <ImfOutputFile.h>
#include <ImfRgbaFile.h>
#include <ImfStdIO.h>
#include <ImfVersion.h>
#include <ImfXdr.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <opencv2/core.hpp>
#include <string>

#include "io/codecs.hpp"
#include "io/matrix.hpp"
#include "io/memory_file.hpp"

namespace julesz {
namespace {

using ChannelNames = std::vector<std::string>;

class ExrStream : public Imf::OStream {
 public:
  explicit ExrStream(std::vector<std::uint8_t>& bytes) : Imf::OStream("image"), file_{bytes} {}

  void write(const char* bytes, int count) override { file_.write(bytes, count); }
  std::uint64_t tellp() override { return file_.position; }
  void seekp(std::uint64_t position) override { file_.position = position; }

 private:
  MemoryFile file_;
};

/// Apart from the pixels, because opening those allocates by the size that the header claims.
Imf::Header read_exr_header(const std::filesystem::path& path, Imf::IStream& stream) {
  stream.seekg(sizeof(Imf::MAGIC));
  int version = 0;
  Imf::Xdr::read<Imf::StreamIO>(stream, version);
  if (Imf::isNonImage(version)) refuse_image(path, "it is a deep OpenEXR file; flatten it");
  Imf::Header header;
  header.readFrom(stream, version);
  if (header.compression() >= Imf::NUM_COMPRESSION_METHODS) {
    refuse_image(path, "its compression is newer than this OpenEXR library; save it with ZIP");
  }
  stream.seekg(0);
  return header;
}

/// The picture's channels, in the order of a pixel.
ChannelNames choose_channels(const std::filesystem::path& path, const Imf::ChannelList& channels) {
  const auto has = [&](const std::string& name) { return channels.findChannel(name) != nullptr; };
  ChannelNames names;
  ChannelNames rgb_layers;
  for (auto channel = channels.begin(); channel != channels.end(); ++channel) {
    const std::string& name = names.emplace_back(channel.name());
    const std::string layer = name.substr(0, name.rfind('.') + 1);
    if (name == layer + 'R' && has(layer + 'G') && has(layer + 'B')) rgb_layers.push_back(layer);
  }
  if (std::ranges::contains(rgb_layers, "")) rgb_layers = {""};
  if (rgb_layers.size() == 1) {
    const std::string& layer = rgb_layers.front();
    names = {layer + 'R', layer + 'G', layer + 'B'};
    if (has(layer + 'A')) names.push_back(layer + 'A');
    return names;
  }
  const auto is_alpha = [](const std::string& name) { return name == "A" || name.ends_with(".A"); };
  if (names.size() == 2 && is_alpha(names[0])) std::swap(names[0], names[1]);
  if (names.size() == 1 || (names.size() == 2 && !is_alpha(names[0]) && is_alpha(names[1]))) return names;
  constexpr std::size_t kMostNamed = 12;
  if (names.size() > kMostNamed) {
    names.resize(kMostNamed);
    names.emplace_back("...");
  }
  refuse_image(path, fmt::format("its channels ({}) are not one grey or RGB picture; save the one you want alone",
                                 fmt::join(names, ", ")));
}

Imf::FrameBuffer frame_buffer(const ImageView& image, const ChannelNames& names, const Imath::Box2i& window) {
  const std::size_t pixel_bytes = image.format.bytes_per_pixel();
  Imf::FrameBuffer frame;
  for (const auto* sample = static_cast<const float*>(image.pixels); const std::string& name : names) {
    frame.insert(name, Imf::Slice::Make(Imf::FLOAT, sample++, window, pixel_bytes, pixel_bytes * image.size.width));
  }
  return frame;
}

/// Only the library's interface for half floats turns luminance and subsampled chroma into RGB.
Image read_luminance_and_chroma(Imf::IStream& stream, Size size) {
  Imf::RgbaInputFile file(stream);
  const Imath::Box2i& window = file.dataWindow();
  cv::Mat halves(size.height, size.width, CV_16FC4);
  file.setFrameBuffer(Imf::ComputeBasePointer(halves.ptr<Imf::Rgba>(), window), 1, size.width);
  file.readPixels(window.min.y, window.max.y);
  Image image(size, {.channels = 4, .bits = 32});
  halves.convertTo(as_matrix(image.view()), CV_32F);
  return image;
}

}  // namespace

StoredImage read_exr(const std::filesystem::path& path) try {
  Imf::StdIFStream stream(path.c_str());
  const Imf::Header header = read_exr_header(path, stream);
  const Imath::Box2i& window = header.dataWindow();
  const Size size =
      checked_size(path, std::int64_t{window.max.x} - window.min.x + 1, std::int64_t{window.max.y} - window.min.y + 1);
  if (header.hasTileDescription()) checked_size(path, header.tileDescription().xSize, header.tileDescription().ySize);
  if (header.channels().findChannel("RY") != nullptr) return {read_luminance_and_chroma(stream, size)};

  const ChannelNames names = choose_channels(path, header.channels());
  Imf::InputFile file(stream);
  Image image(size, {.channels = static_cast<int>(names.size()), .bits = 32});
  file.setFrameBuffer(frame_buffer(image.view(), names, window));
  file.readPixels(window.min.y, window.max.y);
  return {std::move(image)};
} catch (const Iex::BaseExc&) {
  refuse_damaged(path, "OpenEXR");
}

void encode_exr(const ImageView& image, std::vector<std::uint8_t>& file) {
  ChannelNames names = has_colour(image.format.channels) ? ChannelNames{"R", "G", "B"} : ChannelNames{"Y"};
  if (has_alpha(image.format.channels)) names.emplace_back("A");
  Imf::Header header(image.size.width, image.size.height);
  header.compression() = Imf::RLE_COMPRESSION;  // ZIP takes several times as long to save a twentieth of a texture.
  for (const std::string& name : names) header.channels().insert(name, Imf::Channel(Imf::FLOAT));
  ExrStream stream(file);
  Imf::OutputFile output(stream, header);
  output.setFrameBuffer(frame_buffer(image, names, header.dataWindow()));
  output.writePixels(image.size.height);
}

}  // namespace julesz
