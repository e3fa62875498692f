#include <algorithm>

#include "kernels/common/pair.hpp"
#include "kernels/marginals/operations.hpp"
#include "kernels/test_canvas.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

class MarginalKernels : public DeviceTest {};
JULESZ_TEST_ON_EVERY_DEVICE(MarginalKernels);

TEST_P(MarginalKernels, ATransferMapsOneUniformLawOntoAnother) {
  // The canvas is uniform on positions [4096, 12288), and filter k's target on [64 k, 64 k + 4096).
  constexpr int kFilters = 32;
  std::vector<int> targets(std::int64_t{kFilters} * kTargetBins);
  std::vector<int> counts(std::int64_t{kFilters} * kTransferBins);
  for (int filter = 0; filter < kFilters; ++filter) {
    std::fill_n(&targets[filter * kTargetBins + filter], 64, 128);
    std::fill_n(&counts[filter * kTransferBins + 8], 16, 1024);
  }
  const auto segments = same_as_scalar([&](Context& context) {
    Scheduler& scheduler = context.scheduler();
    const auto ranges = scheduler.upload(std::vector(kFilters, ResponseRange{4000, 5999}));
    const auto device_targets = scheduler.upload(targets);
    const auto device_counts = scheduler.upload(counts);
    const auto weights = scheduler.upload(std::vector(kFilters, 3.0F));
    const auto transfers = scheduler.allocate<Transfer>(kFilters);
    scheduler.enqueue(BuildTransfers{kFilters, ranges.data(), device_targets.data(), device_counts.data(),
                                     weights.data(), transfers.data()});
    std::vector<Pair> all;
    for (const Transfer& transfer : scheduler.download(transfers)) {
      EXPECT_FLOAT_EQ(transfer.axis.origin, -5000);
      EXPECT_FLOAT_EQ(transfer.correction_scale, 3 * 12000 / 16384.0F);
      all.insert(all.end(), transfer.segments, transfer.segments + kTransferBins);
    }
    return all;
  });
  for (int i = 0; i < std::ssize(segments); ++i) {
    const auto expected = [&](int edge) { return 64 * (i / kTransferBins) + 256 * std::clamp(edge - 8, 0, 16); };
    ASSERT_NEAR(first_of(segments[i]), expected(i % kTransferBins), 1);
    ASSERT_NEAR(first_of(segments[i]) + second_of(segments[i]), expected(i % kTransferBins + 1), 1);
  }
}

/// A step with random filters, duals and transfers, and its result by scattering each patch's update in doubles.
struct Step {
  static constexpr Point kOffset{5, 2};
  static constexpr float kGain = 2e-4F;
  TestCanvas source;
  TestCanvas earlier;
  int stride;
  int filters;
  int momentum;
  std::vector<std::int8_t> taps = random_values<std::int8_t>(std::int64_t{filters} * 64 * source.lanes(), 127, 3);
  std::vector<std::int8_t> duals = random_values<std::int8_t>(std::ssize(taps), 127, 4);
  std::vector<int> knots = random_values<int>(std::int64_t{filters} * 33, 250, 5);

  Step(Size size, int channels, int cell_side, int filter_count, int drift)
      : source(size, channels, 32000),
        earlier(size, channels, 32000, 2),
        stride(cell_side),
        filters(filter_count),
        momentum(drift) {
    for (int i = 0; i < std::ssize(knots); ++i) knots[i] += 512 * (i % 33) + (i / 33 % 2 == 0 ? 0 : 2000);
  }

  /// Only where that leaves the map continuous, so that rounding across a bin's edge cannot matter.
  static bool is_crowded(const int* knot, int bin) { return knot[0] >= 512 * bin && knot[1] <= 512 * (bin + 1); }

  [[nodiscard]] double correction(Point corner, int filter) const {
    const double position = (static_cast<double>(source.response(corner, taps, filter)) + 2e7) * 4e-4;
    const double place = std::clamp(position, 0.0, 16383.0) / 512;
    const int* knot = &knots[filter * 33 + static_cast<int>(place)];
    const double wanted = is_crowded(knot, static_cast<int>(place))
                              ? std::clamp<double>(position, knot[0], knot[1])
                              : knot[0] + (knot[1] - knot[0]) * (place - static_cast<int>(place));
    return std::clamp((wanted - position) * 1.5, -16383.0, 16383.0);
  }

  void scatter(Point start, std::vector<double>& values) const {
    const Point corner{kOffset.x + start.x, kOffset.y + start.y};
    for (int filter = 0; filter < filters; ++filter) {
      const double amount = correction(corner, filter) * kGain;
      for (int value = 0; value < 64 * source.channels; ++value) {
        const int x = value % 8;
        const int y = value / 8 % 8;
        if (start.x + x < 0 || start.x + x >= source.size.width) continue;
        if (start.y + y < 0 || start.y + y >= source.size.height) continue;
        values[source.index(corner.x + x, corner.y + y, value / 64)] +=
            amount * duals[(filter * 64 + y * 8 + x) * source.lanes() + value / 64];
      }
    }
  }

  [[nodiscard]] std::vector<double> expected() const {
    std::vector<double> values(source.values.size());
    for (int y = stride - 8; y < source.size.height; y += stride) {
      for (int x = stride - 8; x < source.size.width; x += stride) scatter({x, y}, values);
    }
    for (std::size_t i = 0; i < values.size(); ++i) {
      const double drift = (source.values[i] - earlier.values[i]) * momentum / 256.0;
      values[i] = std::clamp(source.values[i] + values[i] + drift, -32767.0, 32767.0);
    }
    return values;
  }

  std::vector<std::int16_t> run(Context& context) const {
    const int lanes = source.lanes();
    std::vector<std::int8_t> ordered(duals.size());
    for (int i = 0; i < std::ssize(duals); ++i) {
      const Point pixel{i / lanes % 8, i / lanes / 8 % 8};
      if (i % lanes < source.channels)
        ordered[dual_index(pixel, i % lanes, i / lanes / 64, stride, lanes, filters)] = duals[i];
    }
    std::vector<Transfer> transfers(filters, {.axis = {-2e7F, 4e-4F}, .correction_scale = 1.5F});
    for (int i = 0; i < filters * 32; ++i) {
      const int* knot = &knots[i / 32 * 33 + i % 32];
      transfers[i / 32].segments[i % 32] = pair_of(knot[0], (knot[1] - knot[0]) * (is_crowded(knot, i % 32) ? -1 : 1));
    }
    Scheduler& scheduler = context.scheduler();
    const DeviceCanvas in = source.upload(context);
    const DeviceCanvas out = earlier.upload(context);
    const auto device_taps = scheduler.upload(taps);
    const auto device_transfers = scheduler.upload(transfers);
    const auto device_duals = scheduler.upload(ordered);
    scheduler.enqueue(MatchMarginals{in.canvas, out.canvas, PatchGrid::over(in.canvas, stride, kOffset), filters,
                                     device_taps.data(), device_transfers.data(), device_duals.data(), kGain,
                                     momentum});
    return scheduler.download(out.buffer);
  }
};

TEST_P(MarginalKernels, GatheringEqualsScatteringEachPatchsUpdate) {
  int turn = 0;
  for (const Size size : {Size{1, 1}, Size{7, 3}, Size{32, 16}, Size{263, 9}, Size{13, 71}}) {
    for (const int stride : {2, 4}) {
      for (const int channels : {1, 2 + turn % 3}) {
        // Over the sizes, each stride and layout meets both bank sizes, with and without momentum.
        const Step step(size, channels, stride, size.height % 3 == 0 ? 64 : 32, ++turn % 3 * 64);
        const auto found = same_as_scalar([&](Context& context) { return step.run(context); });
        EXPECT_LE(largest_error(found, step.expected()), 4) << step.source.name() << ", stride " << stride;
        EXPECT_GE(largest_error(found, step.source.values), 100);
      }
    }
  }
}

}  // namespace
}  // namespace julesz::testing
