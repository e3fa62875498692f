#include <algorithm>
#include <cmath>

#include "kernels/canvas/operations.hpp"
#include "kernels/test_canvas.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

class CanvasKernels : public DeviceTest {};
JULESZ_TEST_ON_EVERY_DEVICE(CanvasKernels);

TEST_P(CanvasKernels, NoiseIsWhiteWithTheGivenDeviations) {
  const TestCanvas blank({101, 99}, 3, 9);
  const std::array<double, 4> deviations = {5000, 300, 40, 0};
  const auto noise = same_as_scalar([&](Context& context) {
    const DeviceCanvas out = blank.upload(context);
    context.scheduler().enqueue(FillNoise{out.canvas, {5000, 300, 40, 0}, {.seed = 5}});
    return context.scheduler().download(out.buffer);
  });
  const auto pixels = static_cast<double>(blank.size.area());
  for (int lane = 0; lane < 4; ++lane) {
    double sum = 0;
    double squares = 0;
    double neighbours = 0;
    for (std::size_t i = lane; i < noise.size(); i += 4) {
      sum += noise[i];
      squares += noise[i] * noise[i];
      neighbours += noise[i] * noise[(i + 4) % noise.size()];
    }
    EXPECT_NEAR(sum / pixels, 0, 0.04 * deviations[lane]);
    EXPECT_NEAR(std::sqrt(squares / pixels), deviations[lane], 0.03 * deviations[lane]);
    EXPECT_LE(std::abs(neighbours), 0.04 * squares);
  }
}

double keys_cubic(double distance) {
  constexpr double kA = -0.75;
  const double t = std::abs(distance);
  if (t <= 1) return (kA + 2) * t * t * t - (kA + 3) * t * t + 1;
  return t < 2 ? kA * (t * t * t - 5 * t * t + 8 * t - 4) : 0;
}

/// Where a fine pixel lies among the coarse ones. An odd side gains its missing half over the last sixteen.
double coarse_place(int x, int length) { return x / 2.0 - 0.25 + length % 2 * std::max(0, x + 16 - length) / 32.0; }

std::vector<double> interpolate(const TestCanvas& coarse, const TestCanvas& fine) {
  std::vector<double> values(fine.values.size());
  for (int i = 0; i < std::ssize(values); ++i) {
    const int x = i / fine.lanes() % fine.size.width;
    const int y = i / fine.lanes() / fine.size.width;
    for (int v = y / 2 - 2; v <= y / 2 + 3; ++v) {
      for (int u = x / 2 - 2; u <= x / 2 + 3; ++u) {
        values[i] += keys_cubic(coarse_place(x, fine.size.width) - u) *
                     keys_cubic(coarse_place(y, fine.size.height) - v) * coarse.at(u, v, i % fine.lanes());
      }
    }
  }
  return values;
}

TEST_P(CanvasKernels, UpsamplingIsPeriodicBicubicInterpolation) {
  for (const Size size : {Size{1, 1}, Size{2, 2}, Size{37, 10}, Size{530, 6}, Size{257, 21}}) {
    for (const int channels : {1, 3}) {
      const TestCanvas coarse({(size.width + 1) / 2, (size.height + 1) / 2}, channels, 18000);
      const TestCanvas fine(size, channels);
      const auto found = same_as_scalar([&](Context& context) {
        const DeviceCanvas in = coarse.upload(context);
        const DeviceCanvas out = fine.upload(context);
        context.scheduler().enqueue(Upsample{in.canvas, out.canvas});
        return context.scheduler().download(out.buffer);
      });
      // The weights are exact but for the squeezed pixels, where they are rounded to 256ths.
      const double tolerance = size.width % 2 == 0 ? 1.2 : 0.015 * 18000;
      EXPECT_LE(largest_error(found, interpolate(coarse, fine)), tolerance) << fine.name();
    }
  }
}

template <class Sample>
std::vector<Sample> write_pixels(Context& context, const TestCanvas& canvas, const ColourMap& map, int channels) {
  const DeviceCanvas in = canvas.upload(context);
  const auto out = context.scheduler().allocate<Sample>(canvas.size.area() * channels);
  context.scheduler().enqueue(WritePixels{in.canvas, map, {channels, 8 * sizeof(Sample)}, out.data()});
  return context.scheduler().download(out);
}

std::vector<double> map_colours(const TestCanvas& canvas, const ColourMap& map, int channels, double white) {
  std::vector<double> samples(canvas.size.area() * channels);
  for (int i = 0; i < std::ssize(samples); ++i) {
    double sum = map.offset[i % channels];
    for (int lane = 0; lane < canvas.lanes(); ++lane) {
      sum += double{map.matrix[i % channels][lane]} * canvas.values[i / channels * canvas.lanes() + lane];
    }
    samples[i] = std::clamp(sum, 0.0, white);
  }
  return samples;
}

TEST_P(CanvasKernels, PixelsAreMappedRoundedAndClamped) {
  const ColourMap map{{{1.5F, 0.25F, 0, -1}, {0.1F, -2, 0.3F, 0}, {-0.7F, 0, 1, 0.2F}, {0.01F, 0, 0, 0}},
                      {100, 65500, 30.3F, 200}};
  for (const int lanes : {1, 4}) {
    const TestCanvas canvas({47, 23}, lanes, 300);
    for (int channels = 1; channels <= 4; ++channels) {
      const auto bytes =
          same_as_scalar([&](Context& on) { return write_pixels<std::uint8_t>(on, canvas, map, channels); });
      const auto words =
          same_as_scalar([&](Context& on) { return write_pixels<std::uint16_t>(on, canvas, map, channels); });
      EXPECT_LE(largest_error(bytes, map_colours(canvas, map, channels, 255)), 0.501);
      EXPECT_LE(largest_error(words, map_colours(canvas, map, channels, 65535)), 0.52);
    }
  }
}

TEST_P(CanvasKernels, OnlyTheGivenLanesOfTheGivenPixelsAreImposed) {
  for (const int channels : {1, 4}) {
    const TestCanvas canvas({261, 3}, channels, 30000);
    const TestCanvas given({264, 5}, channels, 30000, 2);
    const auto marks = random_values<std::uint8_t>(given.size.area(), 1, 3);
    const auto [first, end] = channels == 1 ? std::pair{0, 1} : std::pair{1, 3};
    for (const bool everywhere : {false, true}) {
      std::vector<std::int16_t> expected = canvas.values;
      for (int pixel = 0; pixel < canvas.size.area(); ++pixel) {
        const int x = pixel % 261;
        const int y = pixel / 261;
        for (int lane = first; lane < end && (everywhere || marks[y * 264 + x] != 0); ++lane)
          expected[canvas.index(x, y, lane)] = given.values[given.index(x, y, lane)];
      }
      Scheduler& scheduler = context().scheduler();
      const DeviceCanvas out = canvas.upload(context());
      const DeviceCanvas in = given.upload(context());
      const auto is_given = scheduler.upload(marks);
      scheduler.enqueue(ImposeValues{out.canvas, in.canvas, everywhere ? nullptr : is_given.data(), first, end});
      EXPECT_EQ(largest_error(scheduler.download(out.buffer), expected), 0) << canvas.name();
    }
  }
}

}  // namespace
}  // namespace julesz::testing
