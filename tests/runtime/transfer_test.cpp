#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <random>

#include "runtime/scheduler.hpp"
#include "support/gpu_test.hpp"

namespace julesz {
namespace {

using Bytes = std::vector<std::uint8_t>;

constexpr std::int64_t kMebibyte = 1 << 20;
// Around the largest direct copy, around one staging slot, and enough to use a slot twice.
constexpr std::array<std::int64_t, 10> kSizes = {0,
                                                 1,
                                                 kMebibyte - 1,
                                                 kMebibyte,
                                                 kMebibyte + 1,
                                                 4 * kMebibyte - 1,
                                                 4 * kMebibyte,
                                                 4 * kMebibyte + 1,
                                                 12 * kMebibyte,
                                                 17 * kMebibyte + 3};

Bytes noise(std::int64_t size, int seed) {
  Bytes bytes(size);
  std::ranges::generate(bytes, std::minstd_rand(seed));
  return bytes;
}

void expect_round_trips(Scheduler& scheduler) {
  for (const std::int64_t size : kSizes) {
    // Both uploads come from temporaries, and share the staging slots before anything waits.
    const Buffer<std::uint8_t> first = scheduler.upload(noise(size, 1));
    const Buffer<std::uint8_t> second = scheduler.upload(noise(size, 2));
    EXPECT_TRUE(scheduler.download(first) == noise(size, 1)) << size << " bytes";
    EXPECT_TRUE(scheduler.download(second) == noise(size, 2)) << size << " bytes";
  }
}

TEST(Transfer, RoundTrips) { expect_round_trips(Context({.device = "cpu"}).scheduler()); }

TEST(Transfer, OnTheCpuAMirrorIsTheHostsMemory) {
  Scheduler scheduler({.device = "cpu"});
  Bytes host = {1, 2, 3};
  EXPECT_EQ(scheduler.mirror(std::span(host)).data(), host.data());
  EXPECT_NE(scheduler.allocate<std::uint8_t>(3).data(), host.data()) << "borrowed memory entered the pool";
}

using TransferGpu = testing::GpuTest;

TEST_F(TransferGpu, RoundTrips) { expect_round_trips(gpu().scheduler()); }

TEST_F(TransferGpu, ADownloadFillsOnlyItsSpan) {
  Scheduler& scheduler = gpu().scheduler();
  const Buffer<std::uint8_t> zeros = scheduler.allocate_zeroed<std::uint8_t>(6 * kMebibyte);
  Bytes host(6 * kMebibyte, 9);
  scheduler.download(zeros, std::span(host).first(5 * kMebibyte + 1));
  EXPECT_EQ(std::ranges::count(host, 0), 5 * kMebibyte + 1);
}

TEST_F(TransferGpu, ACancelledDownloadLeavesTheContextUsable) {
  std::atomic<bool> cancel = false;
  Scheduler scheduler({.device = "cuda", .cancel = &cancel});
  const Buffer<std::uint8_t> buffer = scheduler.upload(noise(17 * kMebibyte, 1));
  cancel = true;
  EXPECT_THROW(scheduler.download(buffer), Cancelled);
  cancel = false;
  EXPECT_TRUE(scheduler.download(scheduler.upload(noise(9 * kMebibyte, 2))) == noise(9 * kMebibyte, 2));
}

}  // namespace
}  // namespace julesz
