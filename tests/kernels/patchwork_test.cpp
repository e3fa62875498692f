#include <algorithm>
#include <cmath>
#include <numbers>

#include "kernels/patchwork/operations.hpp"
#include "kernels/test_canvas.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

Label label_at(int x, int y) { return {static_cast<std::uint16_t>(x), static_cast<std::uint16_t>(y)}; }

template <class Make>
std::vector<Label> label_each(const PatchGrid& grid, const Make& make) {
  std::vector<Label> labels(grid.patches());
  for (int patch = 0; patch < grid.patches(); ++patch) labels[patch] = make(PatchSample::all(grid).corner(patch));
  return labels;
}

std::vector<Label> random_labels(const PatchGrid& grid, Size exemplar) {
  std::mt19937 generator(7);
  const auto below = [&](int limit) { return static_cast<int>(generator() % limit); };
  return label_each(grid, [&](Point) {
    const int x = below(exemplar.width - 7);
    return label_at(x, below(exemplar.height - 7));
  });
}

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
  auto paste(const PatchGrid& grid, const std::vector<Label>& labels, const TestCanvas& exemplar) {
    return same_as_scalar([&](Context& context) {
      const auto device_labels = context.scheduler().upload(labels);
      const DeviceCanvas in = exemplar.upload(context);
      const DeviceCanvas out =
          TestCanvas({grid.across.length, grid.down.length}, exemplar.channels, 99).upload(context);
      context.scheduler().enqueue(PastePatches{{grid, device_labels.data()}, in.canvas, out.canvas});
      return context.scheduler().download(out.buffer);
    });
  }

  auto inherit(const PatchGrid& parents, const std::vector<Label>& labels, const PatchGrid& children, int zoom,
               const TestCanvas& canvas, const TestCanvas& exemplar) {
    return same_as_scalar([&](Context& context) {
      const auto old_labels = context.scheduler().upload(labels);
      const auto new_labels = context.scheduler().allocate<Label>(children.patches());
      const DeviceCanvas present = canvas.upload(context);
      const DeviceCanvas source = exemplar.upload(context);
      const Point last{(exemplar.size.width << zoom) - 8, (exemplar.size.height << zoom) - 8};
      context.scheduler().enqueue(InheritLabels{
          {parents, old_labels.data()}, {children, new_labels.data()}, zoom, {last}, present.canvas, source.canvas});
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

}  // namespace
}  // namespace julesz::testing
