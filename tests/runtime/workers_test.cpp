#include "runtime/workers.hpp"

#include <gmock/gmock.h>

#include <mutex>
#include <set>
#include <thread>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

using Ranges = std::multiset<std::pair<std::int64_t, std::int64_t>>;

Ranges ranges_of(const Workers& workers, std::int64_t size, std::int64_t grain) {
  Ranges ranges;
  std::mutex mutex;
  workers.for_each_range(size, grain, [&](std::int64_t begin, std::int64_t end) {
    const std::scoped_lock lock(mutex);
    ranges.emplace(begin, end);
  });
  return ranges;
}

class WorkersWithThreads : public ::testing::TestWithParam<int> {
 protected:
  std::atomic<bool> cancel_ = false;
  Workers workers_{GetParam(), 0, &cancel_};
};

INSTANTIATE_TEST_SUITE_P(OneAndAll, WorkersWithThreads, ::testing::Values(1, 0));

TEST_P(WorkersWithThreads, RangesFollowTheGrain) {
  EXPECT_EQ(ranges_of(workers_, 0, 4), Ranges{});
  EXPECT_EQ(ranges_of(workers_, 3, 4), (Ranges{{0, 3}}));
  EXPECT_EQ(ranges_of(workers_, 8, 4), (Ranges{{0, 4}, {4, 8}}));
  EXPECT_EQ(ranges_of(workers_, 9, 4), (Ranges{{0, 4}, {4, 8}, {8, 9}}));
  EXPECT_EQ(ranges_of(workers_, 5'000'000'001, 5'000'000'000),
            (Ranges{{0, 5'000'000'000}, {5'000'000'000, 5'000'000'001}}));
}

TEST_P(WorkersWithThreads, AnExceptionKeepsItsTypeAndLeavesThemUsable) {
  const auto fail_once = [](std::int64_t begin, std::int64_t /*end*/) {
    if (begin == 70) throw OutOfMemory("no room");
  };
  EXPECT_THROW(workers_.for_each_range(100, 1, fail_once), OutOfMemory);
  EXPECT_EQ(ranges_of(workers_, 100, 1).size(), 100U);
}

TEST_P(WorkersWithThreads, CancellationLetsEachThreadFinishOneRangeAtMost) {
  std::atomic<int> started = 0;
  const auto cancel = [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
    cancel_ = true;
    ++started;
  };
  EXPECT_THROW(workers_.for_each_range(100'000, 1, cancel), Cancelled);
  EXPECT_LE(started, workers_.count());

  cancel_ = false;
  EXPECT_EQ(ranges_of(workers_, 100, 1).size(), 100U);
}

TEST(Workers, CountIsCappedByTheHardware) {
  EXPECT_EQ(Workers(1, 0, nullptr).count(), 1);
  EXPECT_EQ(Workers(0, 0, nullptr).count(), hardware_threads());
  EXPECT_EQ(Workers(1'000'000, 0, nullptr).count(), hardware_threads());
}

TEST(Workers, OneThreadMeansTheCallers) {
  const std::thread::id caller = std::this_thread::get_id();
  Workers(1, 0, nullptr).for_each_range(100, 1, [&](std::int64_t /*begin*/, std::int64_t /*end*/) {
    EXPECT_EQ(std::this_thread::get_id(), caller);
  });
}

}  // namespace
}  // namespace julesz
