#include "apps/commands/texture/outputs.hpp"

#include <fmt/format.h>

#include "apps/commands/texture/preview.hpp"
#include "apps/interruption.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz::app {

void OutputCheck::claim(const char* option, const std::string& path) {
  if (std::error_code ignored; std::filesystem::exists(path, ignored)) {
    for (const std::string& input : inputs_) check_distinct(path, input);
  }
  const auto [entry, is_new] = claims_.try_emplace(destination(path).native(), job_, option);
  if (is_new) return;
  if (entry->second.job == job_) {
    throw InvalidArgument(fmt::format("{} and {} name the same file, '{}'", entry->second.option, option, path));
  }
  throw InvalidArgument(fmt::format(
      "two jobs would write '{}'; each path needs {{seed}} with --seeds, and with --each a {{name}} that differs",
      path));
}

void OutputCheck::admit(const OutputFiles& files, Size size, std::span<const PixelFormat> formats) {
  ++job_;
  const auto admit_image = [&](const char* option, const std::string& path, Size own_size, PixelFormat format) {
    claim(option, path);
    check_writable(path, own_size, format);
  };
  for (std::size_t map = 0; map < formats.size(); ++map) {
    admit_image(map == 0 ? "--output" : "--map", files.maps[map], size, formats[map]);
  }
  if (files.sources) admit_image("--sources", *files.sources, size, kSourceMapFormat);
  if (files.preview) admit_image("--preview", *files.preview, preview_size(size), {.channels = formats[0].channels});
  if (files.gaps) {
    claim("--gaps", *files.gaps);
    check_plot_writable(*files.gaps);
  }
}

TextureOutputs::TextureOutputs(const OutputFiles& files, Size size, std::span<const PixelFormat> formats) {
  for (const PixelFormat format : formats) maps.emplace_back(size, format);
  if (files.sources) sources.emplace(size, kSourceMapFormat);
}

std::vector<MutableImageView> TextureOutputs::map_views() {
  std::vector<MutableImageView> views;
  views.reserve(maps.size());
  for (Image& map : maps) views.push_back(map.view());
  return views;
}

void save_outputs(const OutputFiles& files, TextureOutputs outputs) {
  std::vector<std::vector<std::uint8_t>> contents;
  std::vector<FileParts> parts;
  const auto add = [&](const std::string& path, std::vector<std::uint8_t> bytes) {
    parts.push_back({path, {std::as_bytes(std::span(contents.emplace_back(std::move(bytes))))}});
  };
  // Each image goes once it is encoded, so holding all of the files takes no more memory than the images did.
  const auto add_image = [&](const std::string& path, Image image) {
    const CodecScope scope;
    add(path, encode_image(path, image.view()));
  };
  if (files.preview) add_image(*files.preview, draw_preview(outputs.maps[0].view()));
  for (std::size_t map = 0; map < files.maps.size(); ++map) add_image(files.maps[map], std::move(outputs.maps[map]));
  if (files.sources) add_image(*files.sources, std::move(*outputs.sources));
  if (files.gaps) add(*files.gaps, {std::from_range, render_svg(outputs.gaps)});

  if (parts.size() == 1) {
    write_file(parts[0].path, contents[0], &interrupted());
  } else {
    write_together(parts, {}, &interrupted());
  }
}

}  // namespace julesz::app
