#include <algorithm>
#include <numeric>

#include "kernels/responses/operations.hpp"
#include "kernels/test_canvas.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

struct Case {
  TestCanvas canvas;
  PatchSample sample;
  int filters;
  std::vector<std::int8_t> taps;

  Case(Size size, int channels, int limit, int filter_count)
      : canvas(size, channels, 32767),
        sample(PatchSample::at_most(limit, PatchGrid::over(canvas.shape(), 2, {3, 6}), {.seed = 9})),
        filters(filter_count),
        taps(random_values<std::int8_t>(std::int64_t{filters} * 64 * canvas.lanes(), 127, 2)) {}

  [[nodiscard]] int response(int item, int filter) const {
    return static_cast<int>(canvas.response(sample.corner(item), taps, filter));
  }

  /// Enqueues the operation that `make(filtering, output)` gives, and downloads its output.
  template <class T, class Make>
  std::vector<T> run(Context& context, std::int64_t outputs, const Make& make) const {
    Scheduler& scheduler = context.scheduler();
    const DeviceCanvas in = canvas.upload(context);
    const auto device_taps = scheduler.upload(taps);
    const auto out = scheduler.allocate_zeroed<T>(outputs);
    scheduler.enqueue(make(Filtering{in.canvas, sample, device_taps.data(), filters}, out.data()));
    return scheduler.download(out);
  }
};

/// Tori smaller than a patch, odd sides, a sample and a whole grid of more than one task.
std::vector<Case> cases(int filters) {
  return {{{1, 1}, 1, 64, filters},
          {{3, 5}, 4, 64, filters},
          {{45, 31}, 1, 256, filters},
          {{45, 31}, 3, 256, filters},
          {{75, 61}, 3, 2048, filters}};
}

class ResponseKernels : public DeviceTest {};
JULESZ_TEST_ON_EVERY_DEVICE(ResponseKernels);

TEST_P(ResponseKernels, RangesAreTheExactExtremes) {
  for (const Case& test : cases(64)) {
    std::vector<ResponseRange> expected(test.filters);
    for (int filter = 0; filter < test.filters; ++filter) {
      for (int item = 0; item < test.sample.count; ++item) {
        const int response = test.response(item, filter);
        expected[filter] = {std::max(expected[filter].below, -response), std::max(expected[filter].above, response)};
      }
    }
    const auto found = same_as_scalar([&](Context& context) {
      return test.run<ResponseRange>(context, test.filters, [](const Filtering& filtering, ResponseRange* out) {
        return FindResponseRanges{filtering, out};
      });
    });
    EXPECT_TRUE(found == expected) << test.canvas.name();
  }
}

TEST_P(ResponseKernels, TheLargestResponsesDoNotOverflow) {
  Case test({8, 8}, 4, 16, 32);
  std::ranges::fill(test.canvas.values, -32767);
  std::ranges::fill(test.taps, 127);
  const auto found = same_as_scalar([&](Context& context) {
    return test.run<ResponseRange>(
        context, 32, [](const Filtering& filtering, ResponseRange* out) { return FindResponseRanges{filtering, out}; });
  });
  EXPECT_EQ(found[31].below, 32767 * 127 * 256);
}

TEST_P(ResponseKernels, CountsFollowTheWidenedRange) {
  // The bins then span -24 to 36 million, which some colour responses exceed.
  const ResponseRange range{19'000'000, 31'000'000};
  for (const int bins : {32, 256}) {
    for (const Case& test : cases(64)) {
      const auto found = same_as_scalar([&](Context& context) {
        const auto ranges = context.scheduler().upload(std::vector(test.filters, range));
        return test.run<int>(context, std::int64_t{test.filters} * bins, [&](const Filtering& filtering, int* out) {
          return CountResponses{filtering, ranges.data(), bins, out};
        });
      });
      for (int filter = 0; filter < test.filters; ++filter) {
        std::vector<double> shares(test.sample.count);
        for (int item = 0; item < test.sample.count; ++item) shares[item] = (test.response(item, filter) + 24e6) / 60e6;
        std::ranges::sort(shares);
        const auto below = [&](double share) { return std::ranges::lower_bound(shares, share) - shares.begin(); };
        int total = 0;
        for (int bin = 0; bin < bins - 1; ++bin) {
          total += found[filter * bins + bin];
          ASSERT_GE(total, below((bin + 1.0) / bins - 1e-4)) << test.canvas.name();
          ASSERT_LE(total, below((bin + 1.0) / bins + 1e-4)) << test.canvas.name();
        }
        ASSERT_EQ(total + found[filter * bins + bins - 1], test.sample.count);
      }
    }
  }
}

TEST_P(ResponseKernels, CodesAreScaledAndClampedResponses) {
  constexpr float kScale = 4e-6F;
  for (const int filters : {16, 32}) {
    for (const Case& test : cases(filters)) {
      std::vector<double> expected(std::int64_t{test.sample.count} * filters);
      for (int i = 0; i < std::ssize(expected); ++i) {
        expected[i] = std::clamp(test.response(i / filters, i % filters) * double{kScale}, -127.0, 127.0);
      }
      const auto found = same_as_scalar([&](Context& context) {
        return test.run<std::int8_t>(context, std::ssize(expected), [](const Filtering& filtering, std::int8_t* out) {
          return ProjectPatches{filtering, kScale, out};
        });
      });
      EXPECT_LE(largest_error(found, expected), 0.501) << test.canvas.name();
    }
  }
}

}  // namespace
}  // namespace julesz::testing
