#include <cmath>
#include <numbers>

#include "kernels/phases/operations.hpp"
#include "kernels/test_canvas.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

/// The first wave has the phase y / 32, and the second x / 16 - y / 32.
PhaseField planted_waves(int waves) { return {waves, {0, 1U << 28U}, {1U << 27U, -(1U << 27U)}}; }
double planted_turns(int wave, Point pixel) { return wave == 0 ? pixel.y / 32.0 : pixel.x / 16.0 - pixel.y / 32.0; }

constexpr Size kStripSize{37, 27};
constexpr RowJump kStripJump{12, 21};

Point middle_in_whole(Point corner, int level) {
  const int y = (corner.y + 4) % kStripSize.height;
  return {(corner.x + 4) % kStripSize.width << level, (y < kStripJump.first ? y : y + kStripJump.rows) << level};
}

class PhaseKernels : public DeviceTest {
 protected:
  std::vector<Label> align(std::vector<Label> labels, int waves, int level, float slack,
                           const std::vector<Label>& nearest) {
    return same_as_scalar([&](Context& context) {
      Scheduler& scheduler = context.scheduler();
      const auto moved = scheduler.upload(labels);
      const auto table = scheduler.upload(nearest);
      const auto unit = static_cast<float>(16 >> level);
      const float second = waves == 2 ? unit : 0;
      scheduler.enqueue(AlignLabels{{grid, moved.data()},
                                    {planted_waves(waves), level, kStripJump},
                                    planted_waves(waves),
                                    {{second, 2 * unit}, {second, 0}},
                                    slack,
                                    {{72, 72}, table.data()}});
      return scheduler.download(moved);
    });
  }

  PatchGrid grid = PatchGrid::over({.width = kStripSize.width, .height = kStripSize.height}, 2, {5, 3});
};
JULESZ_TEST_ON_EVERY_DEVICE(PhaseKernels);

TEST_P(PhaseKernels, CodesEndWithASineAndCosineForEachWave) {
  std::vector<Drift> drifts(15);
  for (unsigned i = 0; i < 15; ++i)
    drifts[i] = {{static_cast<std::uint16_t>(i * 7001), static_cast<std::uint16_t>(i * 40503)}};
  for (const int waves : {1, 2}) {
    const int level = waves - 1;
    const int dimensions = 16 * waves;
    const auto codes = same_as_scalar([&](Context& context) {
      Scheduler& scheduler = context.scheduler();
      const auto out = scheduler.upload(std::vector<std::int8_t>(std::int64_t{grid.patches()} * dimensions, 7));
      const auto table = scheduler.upload(drifts);
      PhaseField field = planted_waves(waves);
      field.drifts = waves == 2 ? table.data() : nullptr;
      field.cell_bits = 5;
      field.columns = 5;
      scheduler.enqueue(AppendPhases{PatchSample::all(grid), {field, level, kStripJump}, 100, dimensions, out.data()});
      return scheduler.download(out);
    });
    for (int i = 0; i < std::ssize(codes); ++i) {
      const int from_end = dimensions - 1 - i % dimensions;
      const int wave = from_end / 2;
      if (wave >= waves) {
        ASSERT_EQ(codes[i], 7);
        continue;
      }
      const Point middle = middle_in_whole(PatchSample::all(grid).corner(i / dimensions), level);
      const int cell = middle.y / 32 * 5 + middle.x / 32;
      const double drift = waves == 2 ? drifts[cell].phases[wave] / 65536.0 : 0;
      const double angle = 2 * std::numbers::pi * (planted_turns(wave, middle) + drift);
      // Two parabolas are within 0.056 of a sine.
      ASSERT_NEAR(codes[i], 100 * (from_end % 2 == 0 ? std::sin(angle) : std::cos(angle)), 6.1) << i;
    }
  }
}

TEST_P(PhaseKernels, LabelsMoveToAnAllowedPlaceInPhaseAndThenStay) {
  const auto nearest = label_each(PatchGrid::inside({.width = 80, .height = 80}),
                                  [](Point corner) { return label_at(corner.x, std::max(corner.y, 9)); });
  std::vector<Label> labels = random_labels(grid, {80, 80});
  for (Label& label : labels) label = nearest[label.y * 73 + label.x];
  for (const int waves : {1, 2}) {
    for (const int level : {0, 1}) {
      const std::vector<Label> moved = align(labels, waves, level, 0, nearest);
      for (int patch = 0; patch < grid.patches(); ++patch) {
        const Label label = moved[patch];
        ASSERT_TRUE(label.x <= 72 && label.y >= 9 && label.y <= 72);
        const Point wanted = middle_in_whole(PatchSample::all(grid).corner(patch), level);
        for (int wave = 0; wave < waves; ++wave) {
          const double own = planted_turns(wave, {(label.x + 4) << level, (label.y + 4) << level});
          ASSERT_EQ(std::remainder(own - planted_turns(wave, wanted), 1), 0) << waves << " waves, patch " << patch;
        }
        // Away from the bounds, half a period is always enough.
        const Label old = labels[patch];
        if (old.y < 25 || old.y > 56 || old.x < 16 || old.x > 56) continue;
        ASSERT_LE(std::abs(label.y - old.y), 16 >> level);
        ASSERT_LE(std::abs(label.x - old.x), (waves - 1) * 16 >> level);
      }
      EXPECT_TRUE(align(moved, waves, level, 0, nearest) == moved);
      EXPECT_TRUE(align(labels, waves, level, 17, nearest) == labels);
    }
  }
}

}  // namespace
}  // namespace julesz::testing
