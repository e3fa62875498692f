#include "runtime/scheduler.hpp"

#include <gmock/gmock.h>

#include "julesz/errors.hpp"
#include "support/gpu_test.hpp"

namespace julesz {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::HasSubstr;
using ::testing::ThrowsMessage;
using ::testing::UnorderedElementsAre;

constexpr std::int64_t kPebibyte = std::int64_t{1} << 50;

/// Notes which side ran it.
struct Note {
  static constexpr const char* kName = "note";
  std::string* log;

  void run(const Workers& /*workers*/) const { *log += "cpu "; }
  void run(Stream /*stream*/) const { *log += "gpu "; }
};

struct Nothing {
  static constexpr const char* kName = "nothing";

  void run(const Workers& /*workers*/) const {}
  void run(Stream /*stream*/) const {}
};

auto called(const char* name, std::int64_t calls) {
  return AllOf(Field(&OperationTime::name, name), Field(&OperationTime::calls, calls));
}

void expect_profile(const char* device, const char* expected_log) {
  Context context({.device = device, .profile = true});
  std::string log;
  context.scheduler().enqueue(Note{&log});
  context.scheduler().enqueue(Nothing{});
  context.scheduler().enqueue(Note{&log});

  const std::vector<OperationTime> profile = context.take_profile();

  EXPECT_EQ(log, expected_log);
  ASSERT_THAT(profile, UnorderedElementsAre(called("note", 2), called("nothing", 1)));
  EXPECT_GE(profile[0].elapsed, profile[1].elapsed);
  EXPECT_TRUE(context.take_profile().empty());
}

TEST(Scheduler, ProfileCountsOperationsByName) { expect_profile("cpu", "cpu cpu "); }

TEST(Scheduler, ProfileIsEmptyUnlessAskedFor) {
  Context context({.device = "cpu"});
  context.scheduler().enqueue(Nothing{});
  EXPECT_TRUE(context.take_profile().empty());
}

TEST(Scheduler, OnTheCpuTheWholePlanCountsAgainstTheLimit) {
  Scheduler scheduler({.device = "cpu", .memory_limit = 600});
  EXPECT_NO_THROW(scheduler.begin_job("the job", {.device = 100, .host = 200, .mirrored = 300}));
  const auto begin = [&] { scheduler.begin_job("the job", {.device = 100, .host = 200, .mirrored = 301}); };
  EXPECT_THAT(begin, ThrowsMessage<OutOfMemory>(HasSubstr("the job needs 601 bytes on cpu, and 600 bytes")));
}

TEST(Scheduler, RefusesMoreThanTheMachineHas) {
  Scheduler scheduler({.device = "cpu"});
  EXPECT_THAT([&] { scheduler.begin_job("the job", {.device = kPebibyte}); },
              ThrowsMessage<OutOfMemory>(HasSubstr("needs 1.0 PiB")));
}

TEST(Scheduler, ARepeatedJobGetsItsBuffersBack) {
  Scheduler scheduler({.device = "cpu"});
  scheduler.begin_job("the job", {.device = 4000});
  const int* first = scheduler.upload(std::vector<int>(1000, 7)).data();

  scheduler.begin_job("the job", {.device = 4000});
  const Buffer<int> second = scheduler.allocate_zeroed<int>(1000);

  EXPECT_EQ(second.data(), first);
  EXPECT_EQ(scheduler.download(second), std::vector<int>(1000, 0));
}

TEST(Scheduler, CheckpointsReportProgressUntilCancelled) {
  std::atomic<bool> cancel = false;
  std::vector<double> shares;
  Scheduler scheduler({.device = "cpu", .progress = [&](double share) { shares.push_back(share); }, .cancel = &cancel});

  scheduler.checkpoint(0.25);
  cancel = true;
  EXPECT_THROW(scheduler.checkpoint(0.5), Cancelled);
  cancel = false;
  scheduler.checkpoint(1);

  EXPECT_THAT(shares, ElementsAre(0.25, 1));
}

TEST(Scheduler, AProgressCallbackCanStopTheJob) {
  Scheduler scheduler({.device = "cpu", .progress = [](double /*share*/) { throw std::domain_error("enough"); }});
  EXPECT_THROW(scheduler.checkpoint(0), std::domain_error);
}

using SchedulerGpu = testing::GpuTest;

TEST_F(SchedulerGpu, ProfileCountsOperationsByName) { expect_profile("cuda", "gpu gpu "); }

TEST_F(SchedulerGpu, HostScratchIsCheckedApartFromTheDevice) {
  Scheduler scheduler({.device = "cuda", .memory_limit = 400});
  EXPECT_NO_THROW(scheduler.begin_job("the job", {.device = 100, .host = 200, .mirrored = 300}));
  EXPECT_THAT([&] { scheduler.begin_job("the job", {.mirrored = 401}); },
              ThrowsMessage<OutOfMemory>(HasSubstr("401 bytes on cuda")));
  EXPECT_THAT([&] { scheduler.begin_job("the job", {.host = kPebibyte}); },
              ThrowsMessage<OutOfMemory>(HasSubstr("1.0 PiB on the host")));
}

TEST_F(SchedulerGpu, StaysUsableAfterRunningOutOfMemory) {
  Scheduler& scheduler = gpu().scheduler();
  EXPECT_THROW(scheduler.begin_job("the job", {.device = kPebibyte}), OutOfMemory);
  EXPECT_THROW(scheduler.allocate<char>(kPebibyte), OutOfMemory);
  EXPECT_THAT(scheduler.download(scheduler.allocate_zeroed<int>(3)), ElementsAre(0, 0, 0));
}

TEST_F(SchedulerGpu, ReportsEveryCheckpoint) {
  int reports = 0;
  Scheduler scheduler({.device = "cuda", .progress = [&](double /*share*/) { ++reports; }});
  for (int step = 1; step <= 20; ++step) scheduler.checkpoint(step / 20.0);
  EXPECT_EQ(reports, 20);
}

}  // namespace
}  // namespace julesz
