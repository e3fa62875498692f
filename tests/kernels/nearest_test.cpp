#include <algorithm>

#include "kernels/nearest/short_codes.hpp"
#include "kernels/test_canvas.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

struct Search {
  int dimensions;
  std::vector<std::int8_t> points;
  std::vector<std::int8_t> centres;
  std::vector<int> biases;

  [[nodiscard]] std::vector<std::int32_t> brute_force() const {
    std::vector<std::int32_t> winners;
    for (std::size_t point = 0; point < points.size(); point += dimensions) {
      std::vector<int> scores = biases;
      for (std::size_t i = 0; i < centres.size(); ++i)
        scores[i / dimensions] += centres[i] * points[point + i % dimensions];
      winners.push_back(std::ranges::max_element(scores) - scores.begin());
    }
    return winners;
  }

  std::vector<std::int32_t> run(Context& context) const {
    const int padded = round_up(static_cast<int>(biases.size()), kCentreGroup);
    std::vector<std::int8_t> padded_centres = centres;
    padded_centres.resize(std::int64_t{padded} * dimensions);
    std::vector<int> keys(padded, kNeverWins);
    for (int i = 0; i < std::ssize(biases); ++i) keys[i] = centre_key(static_cast<float>(biases[i]), i);
    Scheduler& scheduler = context.scheduler();
    const auto device_points = scheduler.upload(points);
    const auto device_centres = scheduler.upload(padded_centres);
    const auto device_keys = scheduler.upload(keys);
    const auto winners = scheduler.allocate<std::int32_t>(std::ssize(points) / dimensions);
    scheduler.enqueue(FindNearest{{RowType::kCode, device_points.data(), static_cast<int>(winners.size()), dimensions},
                                  {RowType::kCode, device_centres.data(), padded, dimensions},
                                  device_keys.data(),
                                  winners.data()});
    return scheduler.download(winners);
  }
};

class NearestKernel : public DeviceTest {};
JULESZ_TEST_ON_EVERY_DEVICE(NearestKernel);

TEST_P(NearestKernel, AgreesWithBruteForceTiesIncluded) {
  for (const std::int64_t dimensions : {16, 32}) {
    for (const auto& [points, centres] : {std::pair{1, 1}, {333, 81}, {70, kMaxCentres}}) {
      for (const int limit : {1, 70}) {
        const Search search{static_cast<int>(dimensions), random_values<std::int8_t>(points * dimensions, limit, 1),
                            random_values<std::int8_t>(centres * dimensions, limit, 2),
                            random_values<int>(centres, limit * limit, 3)};
        EXPECT_EQ(same_as_scalar([&](Context& context) { return search.run(context); }), search.brute_force());
      }
    }
  }
}

TEST_P(NearestKernel, TheExtremeScoresDoNotOverflow) {
  // 74 in each of 32 dimensions is just within the longest centre.
  Search search{32, std::vector<std::int8_t>(64, 127), std::vector<std::int8_t>(64, 74), {-kMaxBias, kMaxBias}};
  std::fill_n(search.points.begin(), 32, -127);
  EXPECT_EQ(same_as_scalar([&](Context& context) { return search.run(context); }), (std::vector<std::int32_t>{1, 1}));
}

}  // namespace
}  // namespace julesz::testing
