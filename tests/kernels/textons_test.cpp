#include <gmock/gmock.h>

#include <cmath>

#include "kernels/test_canvas.hpp"
#include "kernels/textons/operations.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

class TextonKernels : public DeviceTest {};
JULESZ_TEST_ON_EVERY_DEVICE(TextonKernels);

TEST_P(TextonKernels, BiasesMoveByTheLogOfTheShortfall) {
  // Three textons win 1100, 900 and 1000 points, each 3 from its winner in every dimension.
  std::vector<std::int32_t> winners(1100, 0);
  winners.resize(2000, 1);
  winners.resize(3000, 2);
  for (const int dimensions : {16, 32}) {
    const auto [biases, keys] = same_as_scalar([&](Context& context) {
      Scheduler& scheduler = context.scheduler();
      const auto points = scheduler.upload(std::vector<std::int8_t>(winners.size() * dimensions, 2));
      const auto centres = scheduler.upload(std::vector<std::int8_t>(std::int64_t{8} * dimensions, -1));
      const auto device_winners = scheduler.upload(winners);
      const auto error = scheduler.allocate<float>(1);
      const auto device_biases = scheduler.upload(std::vector<float>{10, 20, 30});
      const auto device_keys = scheduler.allocate<int>(3);
      const FindNearest search{{RowType::kCode, points.data(), 3000, dimensions},
                               {RowType::kCode, centres.data(), 8, dimensions},
                               nullptr,
                               device_winners.data()};
      for (const bool first : {true, false}) {
        scheduler.enqueue(
            BalanceTextons{search, 3, first, error.data(), 0.5F, device_biases.data(), device_keys.data()});
      }
      return std::pair{scheduler.download(device_biases), scheduler.download(device_keys)};
    });
    const double error = 9.0 * dimensions;
    EXPECT_NEAR(biases[0], 10 + error * std::log(1001.0 / 1101), 0.05);
    EXPECT_NEAR(biases[1], 20 + error * std::log(1001.0 / 901), 0.05);
    EXPECT_EQ(biases[2], 30);
    EXPECT_EQ(keys[2], 30 * 4096 + 4093);
  }
}

TEST_P(TextonKernels, WinnersBecomeTheirPlaces) {
  std::vector<std::int32_t> winners(301, 1);
  winners.back() = 0;
  const auto labels = same_as_scalar([&](Context& context) {
    Scheduler& scheduler = context.scheduler();
    const auto device_winners = scheduler.upload(winners);
    const auto places = scheduler.upload(std::vector<Label>{{3, 4}, {30000, 7}});
    const auto out = scheduler.allocate<Label>(301);
    scheduler.enqueue(PlaceTextons{device_winners.data(), 301, places.data(), out.data()});
    return scheduler.download(out);
  });
  std::vector<Label> expected(300, {30000, 7});
  expected.push_back({3, 4});
  EXPECT_TRUE(labels == expected);
}

}  // namespace
}  // namespace julesz::testing
