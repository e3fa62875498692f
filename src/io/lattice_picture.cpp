#include <algorithm>
#include <cmath>
#include <limits>

#include "io/extension.hpp"
#include "io/file_errors.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"
#include "julesz/lattice_io.hpp"
#include "runtime/host_memory.hpp"

namespace julesz {
namespace {

using Colour = std::array<std::uint8_t, 3>;
using Palette = std::array<Colour, kMaxStates>;

constexpr int kGap = 4;
constexpr std::uint8_t kGapGrey = 160;

Palette greys(int count) {
  Palette palette{};
  for (int index = 0; index < count; ++index) {
    palette[index].fill(static_cast<std::uint8_t>(255 - 255 * index / (count - 1)));
  }
  return palette;
}

/// Okabe and Ito's colours, which colour-blind eyes tell apart, and then a sequence that fills the colour cube evenly.
Palette colours() {
  Palette palette = {{{0, 114, 178},
                      {230, 159, 0},
                      {30, 30, 30},
                      {240, 228, 66},
                      {213, 94, 0},
                      {86, 180, 233},
                      {204, 121, 167},
                      {0, 158, 115}}};
  constexpr std::array kSteps = {0.8191725134, 0.6710436067, 0.5497004779};
  for (int index = 8; index < kMaxStates; ++index) {
    for (int channel = 0; channel < 3; ++channel) {
      palette[index][channel] = static_cast<std::uint8_t>(32 + 224 * std::fmod(index * kSteps[channel], 1.0));
    }
  }
  return palette;
}

/// Lattices in a grid that is nearly square.
struct Grid {
  int columns = 1;
  Size size;
};

Grid arrange(const LatticeOptions& options) {
  const std::int64_t count = options.lattices();
  const std::int64_t across = options.size.width + kGap;
  const std::int64_t down = options.size.height + kGap;
  const double square = std::ceil(std::sqrt(static_cast<double>(count * down) / static_cast<double>(across)));
  const std::int64_t most_columns = std::min(static_cast<std::int64_t>(square), count);
  const std::int64_t rows = (count + most_columns - 1) / most_columns;
  const std::int64_t columns = (count + rows - 1) / rows;
  const std::int64_t width = columns * across - kGap;
  const std::int64_t height = rows * down - kGap;
  if (std::max(width, height) > std::numeric_limits<int>::max()) {
    throw InvalidArgument(fmt::format("a picture cannot be {}x{} pixels", width, height));
  }
  return {static_cast<int>(columns), {static_cast<int>(width), static_cast<int>(height)}};
}

/// `fill_row(lattice, y, indices)` is asked for each row in order, as places in the palette.
Image draw_sheet(const LatticeRun& run, PixelFormat format, const Palette& palette, const auto& fill_row) {
  validate(run);
  if (format.bits != 8 || (format.channels != 1 && format.channels != 3)) {
    throw InvalidArgument("a lattice is drawn in 8-bit grey or RGB");
  }
  const Size size = run.options.size;
  const Grid grid = arrange(run.options);
  Image image(grid.size, format);
  auto* const pixels = static_cast<std::uint8_t*>(image.view().pixels);
  if (run.options.lattices() > 1) std::fill_n(pixels, image.view().bytes(), kGapGrey);

  std::vector<std::uint8_t> indices(size.width);
  for (int lattice = 0; lattice < run.options.lattices(); ++lattice) {
    const std::int64_t left = std::int64_t{lattice % grid.columns} * (size.width + kGap);
    const std::int64_t top = std::int64_t{lattice / grid.columns} * (size.height + kGap);
    for (int y = 0; y < size.height; ++y) {
      fill_row(lattice, y, indices);
      std::uint8_t* pixel = pixels + ((top + y) * grid.size.width + left) * format.channels;
      if (format.channels == 1) {
        for (const std::uint8_t index : indices) *pixel++ = palette[index][0];
      } else {
        for (const std::uint8_t index : indices) pixel = std::ranges::copy(palette[index], pixel).out;
      }
    }
  }
  return image;
}

/// The roots of neighbouring clusters differ by about 1 or the width, and must not share a colour for that.
std::uint8_t scramble(std::uint32_t root) {
  constexpr std::uint32_t kGoldenRatio = 0x9E3779B9;
  const std::uint32_t mixed = root * kGoldenRatio;
  return static_cast<std::uint8_t>((mixed ^ (mixed >> 15)) * kGoldenRatio >> 24);
}

}  // namespace

PixelFormat plan_picture(const std::filesystem::path& path, const LatticeOptions& options, LatticePicture picture) {
  validate(options);
  const bool clusters = picture == LatticePicture::kClusters;
  const bool grey = lower_case_extension(path) == ".pgm" || (!clusters && options.model == SpinModel::kIsing);
  const PixelFormat format{.channels = grey ? 1 : 3};
  const Size size = arrange(options).size;
  if (clusters && (options.field != 0 || options.coupling < 0 || options.size.area() > kMaxComponentSites)) {
    throw InvalidArgument(
        cannot_write(path, "there are no clusters with a field, a negative coupling or more than 2^32 sites"));
  }
  check_writable(path, size, format);

  // The run stays in memory throughout. Beside the picture there is either one lattice's roots, on the device and
  // copied back, or what the encoder holds.
  const std::int64_t run_bytes = options.size.area() * options.lattices() / (options.states == 2 ? 8 : 1);
  const std::int64_t picture_bytes = size.area() * format.channels;
  const std::int64_t needed =
      run_bytes + picture_bytes + std::max(clusters ? 9 * options.size.area() : 0, (grey ? 1 : 2) * picture_bytes);
  if (const std::int64_t available = available_host_memory(); needed > available) {
    throw OutOfMemory(fmt::format("not enough memory: drawing a {}x{} picture needs {}, and {} is available",
                                  size.width, size.height, describe_bytes(needed), describe_bytes(available)));
  }
  return format;
}

Image draw_labels(const LatticeRun& run, PixelFormat format) {
  validate(run.options);
  return draw_sheet(
      run, format, format.channels == 1 ? greys(run.options.states) : colours(),
      [&](int lattice, int y, std::span<std::uint8_t> indices) { read_labels(run, lattice, y, indices); });
}

Image draw_clusters(Context& context, const LatticeRun& run, PixelFormat format) {
  std::vector<std::uint32_t> roots;
  const auto fill_row = [&](int lattice, int y, std::span<std::uint8_t> indices) {
    if (y == 0) roots = find_clusters(context, run, lattice);
    std::ranges::transform(std::span(roots).subspan(y * indices.size(), indices.size()), indices.begin(), scramble);
  };
  return draw_sheet(run, format, format.channels == 1 ? greys(kMaxStates) : colours(), fill_row);
}

}  // namespace julesz
