#include <algorithm>
#include <cmath>

#include "kernels/maps/operations.hpp"
#include "kernels/test_canvas.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

constexpr Size kMapSize{19, 15};

/// A map with random labels, and then what else to do with them.
struct Rendering {
  Size size;
  PixelFormat format;
  int retouched_channels = 0;
  bool has_normals = false;
  int first_row = 0;
  PatchGrid grid = PatchGrid::over({.width = size.width, .height = size.height}, 4);
  int end_row = grid.down.cells;
  std::vector<Label> labels = random_labels(grid, kMapSize);
  float white = format.bits == 32 ? 1 : static_cast<float>((1 << format.bits) - 1);
  TestCanvas canvas{size, std::max(retouched_channels, 1), 1000, 2};
  TestCanvas pasted{size, std::max(retouched_channels, 1), 1000, 3};

  [[nodiscard]] float sample(int x, int y, int channel) const {
    const float share = static_cast<float>((x * x * 37 + y * 101 + x * y * 11 + channel * 53) % 97) / 96;
    // Normals face the viewer, and floats reach beyond black and white.
    if (has_normals && channel == 2) return white;
    return format.bits == 32 ? 3 * share - 1 : std::round(white * share);
  }
  [[nodiscard]] float gain(int channel, int lane) const {
    return white * static_cast<float>(channel - lane + 1) / 9000;
  }
  [[nodiscard]] float least(int channel) const { return white * (channel == 2 ? 0.7F : 0.1F); }
  [[nodiscard]] int top(int row) const { return std::min(grid.down.start(row), size.height); }

  [[nodiscard]] double blend(int x, int y, int channel) const {
    constexpr std::array kWindow = {4, 40, 88, 124, 124, 88, 40, 4};
    const auto cover = [&](const GridAxis& axis, int pixel, int back) {
      const int own = axis.cell_at(pixel);
      const int cell = modulo(own - back, axis.cells);
      const int inset = pixel - axis.start(own);
      return std::array{cell, inset + back * axis.extent(cell), kWindow[inset + 4 * back]};
    };
    double sum = 0;
    for (int patch = 0; patch < 4; ++patch) {
      const auto [column, u, across] = cover(grid.across, x, patch % 2);
      const auto [row, v, down] = cover(grid.down, y, patch / 2);
      const Label label = labels[row * grid.across.cells + column];
      sum += across * down / 16384.0 * sample(label.x + u, label.y + v, channel);
    }
    return sum;
  }

  [[nodiscard]] std::vector<double> expected() const {
    std::vector<double> samples;
    for (int i = top(first_row) * size.width; i < top(end_row) * size.width; ++i) {
      const int x = i % size.width;
      const int y = i / size.width;
      std::array<double, 4> pixel{};
      for (int channel = 0; channel < format.channels; ++channel) {
        pixel[channel] = blend(x, y, channel);
        if (retouched_channels == 0) continue;
        for (int lane = 0; lane < retouched_channels; ++lane)
          pixel[channel] += double{gain(channel, lane)} * (canvas.at(x, y, lane) - pasted.at(x, y, lane));
        pixel[channel] = std::clamp<double>(pixel[channel], least(channel), 0.9F * white);
      }
      const double half = white / 2;
      const double length = std::hypot(pixel[0] - half, pixel[1] - half, pixel[2] - half);
      for (int axis = 0; has_normals && axis < 3; ++axis) pixel[axis] = half + (pixel[axis] - half) * half / length;
      samples.insert(samples.end(), pixel.begin(), pixel.begin() + format.channels);
    }
    return samples;
  }

  template <class Sample>
  [[nodiscard]] std::vector<double> render_as(Context& context) const {
    Scheduler& scheduler = context.scheduler();
    std::vector<Sample> map(kMapSize.area() * format.channels);
    for (int i = 0; i < std::ssize(map); ++i) {
      const int pixel = i / format.channels;
      map[i] = static_cast<Sample>(sample(pixel % kMapSize.width, pixel / kMapSize.width, i % format.channels));
    }
    const auto in = scheduler.upload(map);
    const auto patches = scheduler.upload(labels);
    const auto out =
        scheduler.allocate<Sample>(std::int64_t{top(end_row) - top(first_row)} * size.width * format.channels);
    const DeviceCanvas after = canvas.upload(context);
    const DeviceCanvas before = pasted.upload(context);
    Retouching retouching{retouched_channels > 0 ? after.canvas : Canvas{}, before.canvas.values};
    for (int channel = 0; channel < 4; ++channel) {
      for (int lane = 0; lane < 4; ++lane) retouching.colours.matrix[channel][lane] = gain(channel, lane);
      retouching.least[channel] = least(channel);
      retouching.most[channel] = 0.9F * white;
    }
    const NormalCoding normals{white / 2, has_normals ? white / 2 : 0};
    scheduler.enqueue(RenderMap{
        {grid, patches.data()}, {in.data(), kMapSize, format}, retouching, normals, first_row, end_row, out.data()});
    const auto samples = scheduler.download(out);
    return {samples.begin(), samples.end()};
  }

  std::vector<double> operator()(Context& context) const {
    if (format.bits == 32) return render_as<float>(context);
    return format.bits == 8 ? render_as<std::uint8_t>(context) : render_as<std::uint16_t>(context);
  }
};

class MapKernels : public DeviceTest {
 protected:
  void check(const Rendering& rendering) {
    const double rounding = rendering.format.bits == 32 ? 0 : 0.5;
    EXPECT_LE(largest_error(same_as_scalar(rendering), rendering.expected()), rounding + 2e-6 * rendering.white)
        << rendering.canvas.name() << ", to " << rendering.format.channels << " of " << rendering.format.bits
        << " bits";
  }
};
JULESZ_TEST_ON_EVERY_DEVICE(MapKernels);

TEST_P(MapKernels, EveryFormatIsBlendedRetouchedAndNormalised) {
  for (const int bits : {8, 16, 32}) {
    for (int channels = 1; channels <= 4; ++channels) {
      for (const int retouched : {0, 1, 4}) {
        check({{23, 10}, {channels, bits}, retouched});
        if (channels >= 3) check({{9, 5}, {channels, bits}, retouched, true});
      }
    }
  }
}

TEST_P(MapKernels, AnySizeAndAnyRangeOfRows) {
  for (const Size size : {Size{1, 1}, Size{2, 3}, Size{8, 4}, Size{263, 6}}) check({size, {3, 8}, 3});
  for (const int first : {0, 1, 4})
    check({.size = {13, 21}, .format = {2, 16}, .retouched_channels = 1, .first_row = first, .end_row = first + 2});
}

TEST_P(MapKernels, FloatsComeThroughExactlyWhereLabelsAgree) {
  Rendering rendering{{11, 7}, {3, 32}};
  rendering.labels = label_each(rendering.grid, [](Point corner) { return label_at(corner.x + 1, corner.y + 2); });
  const std::vector<double> found = rendering(context());
  // The first cells are also covered from across the join.
  for (int y = 4; y < 7; ++y) {
    for (int i = 4 * 3; i < 11 * 3; ++i) ASSERT_EQ(found[y * 11 * 3 + i], rendering.sample(i / 3 + 1, y + 2, i % 3));
  }
}

}  // namespace
}  // namespace julesz::testing
