#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/patchwork/operations.hpp"
#include "kernels/responses/operations.hpp"
#include "kernels/test_canvas.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

/// A torus repeated over a larger exemplar, in which any of its patches can be found unwrapped.
TestCanvas repeat(const TestCanvas& torus, Size size) {
  TestCanvas exemplar(size, torus.channels);
  for (int i = 0; i < std::ssize(exemplar.values); ++i) {
    const int pixel = i / torus.lanes();
    exemplar.values[i] = static_cast<std::int16_t>(torus.at(pixel % size.width, pixel / size.width, i % torus.lanes()));
  }
  return exemplar;
}

class PatchworkKernels : public DeviceTest {
 protected:
  auto paste(const PatchGrid& grid, const std::vector<Label>& labels, const TestCanvas& exemplar,
             const TestCanvas* onto = nullptr) {
    return same_as_scalar([&](Context& context) {
      const auto device_labels = context.scheduler().upload(labels);
      const DeviceCanvas in = exemplar.upload(context);
      const TestCanvas stale({grid.across.length, grid.down.length}, exemplar.channels, 99);
      const DeviceCanvas out = (onto != nullptr ? *onto : stale).upload(context);
      context.scheduler().enqueue(PastePatches{{grid, device_labels.data()}, in.canvas, out.canvas, onto != nullptr});
      return context.scheduler().download(out.buffer);
    });
  }

  auto inherit(const PatchGrid& parents, const std::vector<Label>& labels, const PatchGrid& children, int zoom,
               const TestCanvas& canvas, const TestCanvas& exemplar, const std::vector<Label>& nearest = {},
               const LabelSearch& search = {}) {
    return same_as_scalar([&](Context& context) {
      const auto old_labels = context.scheduler().upload(labels);
      const auto new_labels = context.scheduler().allocate<Label>(children.patches());
      const DeviceCanvas present = canvas.upload(context);
      const DeviceCanvas source = exemplar.upload(context);
      const auto table = nearest.empty() ? Buffer<Label>() : context.scheduler().upload(nearest);
      const Point last{(exemplar.size.width << zoom) - 8, (exemplar.size.height << zoom) - 8};
      context.scheduler().enqueue(InheritLabels{{parents, old_labels.data()},
                                                {children, new_labels.data()},
                                                zoom,
                                                {last, table.data()},
                                                present.canvas,
                                                source.canvas,
                                                search});
      return context.scheduler().download(new_labels);
    });
  }
};
JULESZ_TEST_ON_EVERY_DEVICE(PatchworkKernels);

TEST_P(PatchworkKernels, PastingIsOverlapAddWithAHannWindow) {
  const auto hann = [](int t) { return std::pow(std::sin(std::numbers::pi * (t + 0.5) / 8), 2); };
  for (const int channels : {1, 3}) {
    for (const int stride : {2, 4}) {
      const TestCanvas exemplar({21, 17}, channels, 28000);
      const TestCanvas canvas({36, 20}, channels);
      const auto grid = PatchGrid::over(canvas.shape(), stride, {3, 7});
      const std::vector<Label> labels = random_labels(grid, exemplar.size);
      std::vector<double> expected(canvas.values.size());
      for (int patch = 0; patch < grid.patches(); ++patch) {
        const Point corner{3 + patch % (36 / stride) * stride, 7 + patch / (36 / stride) * stride};
        for (int i = 0; i < 64 * channels; ++i) {
          const int x = i % 8;
          const int y = i / 8 % 8;
          expected[canvas.index(corner.x + x, corner.y + y, i / 64)] +=
              hann(x) * hann(y) * stride * stride / 16 * exemplar.at(labels[patch].x + x, labels[patch].y + y, i / 64);
        }
      }
      // The integer window is within 0.007 of the true one on each axis.
      EXPECT_LE(largest_error(paste(grid, labels, exemplar), expected), 0.028 * 28000);
    }
  }
}

TEST_P(PatchworkKernels, PastingItsOwnPatchesRebuildsATorusOfAnySize) {
  for (const Size size : {Size{1, 2}, Size{5, 3}, Size{33, 70}, Size{263, 9}}) {
    for (const int channels : {1, 4}) {
      for (const int stride : {2, 4}) {
        const TestCanvas torus(size, channels, 28000);
        const auto grid = PatchGrid::over(torus.shape(), stride, {6, 1});
        const auto labels = label_each(grid, [](Point corner) { return label_at(corner.x, corner.y); });
        const auto found = paste(grid, labels, repeat(torus, {size.width + 7, size.height + 7}));
        EXPECT_LE(largest_error(found, torus.values), 8) << torus.name() << ", stride " << stride;
      }
    }
  }
}

TEST_P(PatchworkKernels, ChildrenContinueTheParentsThatMatchTheCanvas) {
  for (const Size size : {Size{1, 2}, Size{23, 18}, Size{141, 11}}) {
    for (const int channels : {1, 3}) {
      for (const int zoom : {0, 1}) {
        const TestCanvas torus(size, channels, 28000);
        const TestCanvas exemplar = repeat(torus, {size.width + 40, size.height + 40});
        const auto parents = PatchGrid::over(torus.shape(), channels == 1 ? 4 : 2, {5, 2});
        const Size fine{size.width << zoom, size.height << zoom};
        const auto children = PatchGrid::over({.width = fine.width, .height = fine.height}, 4 >> zoom, {1, 7});
        // Parents point at their own pixels, well inside the exemplar, but for scattered ones that are a pixel off.
        const auto inside = [](int at, int period) { return 16 + modulo(at - 16, period); };
        auto labels = label_each(
            parents, [&](Point at) { return label_at(inside(at.x, size.width), inside(at.y, size.height)); });
        for (int row = 1; row < parents.down.cells; row += 2) {
          for (int column = 0; column < parents.across.cells; column += 2)
            ++labels[row * parents.across.cells + column].x;
        }

        const std::vector<Label> found = inherit(parents, labels, children, zoom, torus, exemplar);
        for (int patch = 0; patch < children.patches(); ++patch) {
          const Point corner = PatchSample::all(children).corner(patch);
          ASSERT_EQ(found[patch].x % fine.width, corner.x) << torus.name() << ", zoom " << zoom;
          ASSERT_EQ(found[patch].y % fine.height, corner.y) << torus.name() << ", zoom " << zoom;
        }
      }
    }
  }
}

TEST_P(PatchworkKernels, InheritedLabelsStayInsideTheExemplar) {
  for (const int channels : {1, 4}) {
    for (const int zoom : {0, 1}) {
      const TestCanvas canvas({19, 14}, channels, 32767);
      const TestCanvas exemplar({11, 9}, channels, 30000, 2);
      const auto parents = PatchGrid::over(canvas.shape(), 4, {2, 3});
      const auto children = PatchGrid::over({.width = 19 + 18 * zoom, .height = 14 + 13 * zoom}, 2, {7, 0});
      for (const Label label :
           inherit(parents, random_labels(parents, exemplar.size), children, zoom, canvas, exemplar)) {
        ASSERT_LE(label.x + 8, 11 << zoom);
        ASSERT_LE(label.y + 8, 9 << zoom);
      }
    }
  }
}

TEST_P(PatchworkKernels, PastingCanAddToTheCanvasAndSaturates) {
  for (const int channels : {1, 3}) {
    for (const int stride : {2, 4}) {
      const TestCanvas band({21, 17}, channels, 28000);
      const TestCanvas canvas({37, 11}, channels, 32767, 2);
      const auto grid = PatchGrid::over(canvas.shape(), stride, {3, 7});
      const std::vector<Label> labels = random_labels(grid, band.size);
      const auto alone = paste(grid, labels, band);
      std::vector<int> expected(alone.size());
      std::ranges::transform(alone, canvas.values, expected.begin(),
                             [](int a, int b) { return std::clamp(a + b, -32767, 32767); });
      EXPECT_EQ(largest_error(paste(grid, labels, band, &canvas), expected), 0) << canvas.name();
    }
  }
}

TEST_P(PatchworkKernels, ProposalsMoveToTheNearestAllowedCorner) {
  for (const int zoom : {0, 1}) {
    // Flat pictures leave the choice to the order of the proposals, which the table does not change.
    const TestCanvas canvas({19, 14}, 1 + 2 * zoom);
    const TestCanvas exemplar({23, 17}, 1 + 2 * zoom);
    const auto parents = PatchGrid::over(canvas.shape(), 4, {2, 3});
    const auto children = PatchGrid::over({.width = 19 + 18 * zoom, .height = 14 + 13 * zoom}, 2, {7, 0});
    const auto allowed = [](auto corner) { return label_at(corner.x / 5 * 5, corner.y / 3 * 3); };
    const auto nearest = label_each(PatchGrid::inside({.width = 23 << zoom, .height = 17 << zoom}), allowed);
    const std::vector<Label> labels = random_labels(parents, exemplar.size);
    std::vector<Label> expected = inherit(parents, labels, children, zoom, canvas, exemplar);
    std::ranges::transform(expected, expected.begin(), allowed);
    EXPECT_TRUE(inherit(parents, labels, children, zoom, canvas, exemplar, nearest) == expected) << zoom;
  }
}

TEST_P(PatchworkKernels, ASearchNeverLosesGroundAndFindsTheCanvasInTheExemplar) {
  for (const int channels : {1, 3}) {
    const TestCanvas torus({13, 10}, channels, 28000);
    const TestCanvas exemplar = repeat(torus, {41, 30});
    const auto grid = PatchGrid::over(torus.shape(), 4, {1, 2});
    // In the bits that the kernel compares.
    const auto distance = [&](int patch, Label label) {
      const Point corner = PatchSample::all(grid).corner(patch);
      std::int64_t sum = 0;
      for (int i = 0; i < 64 * channels; ++i) {
        const std::int64_t step = (torus.at(corner.x + i % 8, corner.y + i / 8 % 8, i / 64) >> 5) -
                                  (exemplar.at(label.x + i % 8, label.y + i / 8 % 8, i / 64) >> 5);
        sum += step * step;
      }
      return sum;
    };
    std::vector<Label> labels = random_labels(grid, exemplar.size);
    // Most of the rivals from a patch's home are within a pixel of it, so one in a dozen is exact.
    for (unsigned round = 0; round < 80; ++round) {
      const auto found = inherit(grid, labels, grid, 0, torus, exemplar, {}, {3, {13, 10}, {.seed = 1, .step = round}});
      for (int patch = 0; patch < grid.patches(); ++patch)
        ASSERT_LE(distance(patch, found[patch]), distance(patch, labels[patch]));
      labels = found;
    }
    for (int patch = 0; patch < grid.patches(); ++patch) EXPECT_EQ(distance(patch, labels[patch]), 0) << patch;
  }
}

TEST_P(PatchworkKernels, ASampleOfAListTakesOneCornerFromEachRun) {
  // Each pixel holds its own place, which two filters read back.
  TestCanvas places({40, 30}, 2);
  for (int i = 0; i < 40 * 30; ++i) {
    places.values[places.index(i % 40, i / 40, 0)] = static_cast<std::int16_t>(i % 40);
    places.values[places.index(i % 40, i / 40, 1)] = static_cast<std::int16_t>(i / 40);
  }
  std::vector<std::int8_t> taps(std::int64_t{kFilterGroup} * 256);
  taps[0] = taps[256 + 1] = 1;
  const std::vector<Label> list = random_labels({GridAxis::over(111, 1), GridAxis::over(1, 1)}, places.size);
  for (const int limit : {32, 128}) {
    const int count = std::min(limit, 111);
    const auto codes = same_as_scalar([&](Context& context) {
      Scheduler& scheduler = context.scheduler();
      const DeviceCanvas in = places.upload(context);
      const auto listed = scheduler.upload(list);
      const auto filters = scheduler.upload(taps);
      const auto out = scheduler.allocate<std::int8_t>(count * 16L);
      const auto sample = PatchSample::at_most(limit, listed.data(), 111, {.seed = 2});
      scheduler.enqueue(ProjectPatches{{in.canvas, sample, filters.data(), 16}, 1, out.data()});
      return scheduler.download(out);
    });
    for (std::int64_t item = 0; item < count; ++item) {
      EXPECT_TRUE(std::ranges::contains(list.begin() + item * 111 / count, list.begin() + (item + 1) * 111 / count,
                                        label_at(codes[item * 16], codes[item * 16 + 1])))
          << item << " of " << count;
    }
  }
}

}  // namespace
}  // namespace julesz::testing
