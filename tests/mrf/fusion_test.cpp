#include "mrf/fusion.hpp"

#include "mrf/models.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using FusionTest = DeviceTest;

TEST_P(FusionTest, IsTheBestChoiceOfWholeRegions) {
  constexpr Size kSize{37, 9};
  std::mt19937 random(1);
  const auto model = random_model(2, kSize, random_costs<std::int32_t>(random, 9, -5, 9));
  const auto best = random_costs<std::int32_t>(random, kSize.area(), 0, 2);
  // They differ in blocks of 4 x 2 sites that touch only at their corners.
  const auto region_of = [&](int site) {
    const int column = (site % kSize.width + 2) / 4;
    const int row = site / kSize.width / 2;
    return (column + row) % 2 == 0 ? row * 10 + column : -1;
  };
  std::vector<std::int32_t> proposal = best;
  std::vector<std::int32_t> expected = best;
  for (int region = 0; region < 50; ++region) {
    std::vector<std::int32_t> trial = expected;
    for (int site = 0; site < kSize.area(); ++site) {
      if (region_of(site) == region) trial[site] = proposal[site] = (best[site] + 1) % 3;
    }
    if (model.energy(trial) < model.energy(expected)) expected = trial;
  }
  ASSERT_TRUE(expected != best && expected != proposal);

  Scheduler& scheduler = context().scheduler();
  const Grid grid(scheduler, model.view());
  const LabelBuffer fused = scheduler.upload(proposal);
  fuse(grid, scheduler.upload(best), fused, 0);
  EXPECT_EQ(scheduler.download(fused), expected);
}

JULESZ_TEST_ON_EVERY_DEVICE(FusionTest);

}  // namespace
}  // namespace julesz::testing
