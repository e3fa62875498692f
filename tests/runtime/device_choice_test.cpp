#include <gmock/gmock.h>

#include <algorithm>

#include "julesz/context.hpp"
#include "julesz/errors.hpp"
#include "support/gpu_test.hpp"

namespace julesz {
namespace {

using ::testing::HasSubstr;
using ::testing::StartsWith;
using ::testing::ThrowsMessage;

bool has_usable_gpu() {
  return std::ranges::any_of(list_devices(), [](const auto& info) { return info.id != "cpu" && info.problem.empty(); });
}

TEST(DeviceChoice, ListsTheCpuAndThenGpusOrWhyThereAreNone) {
  const std::vector<DeviceInfo> devices = list_devices();
  ASSERT_GE(devices.size(), 2U);
  EXPECT_EQ(devices[0].id, "cpu");
  EXPECT_EQ(devices[0].problem, "");
  EXPECT_GE(devices[0].processors, 1);
  EXPECT_GT(devices[0].memory, 0);
  EXPECT_TRUE(devices[1].id == "cuda:0" || (devices[1].id == "cuda" && !devices[1].problem.empty()));
}

TEST(DeviceChoice, CpuIsAlwaysThere) { EXPECT_EQ(Context({.device = "cpu"}).device().id, "cpu"); }

TEST(DeviceChoice, AutoTakesTheCpuOnlyWithoutAGpu) {
  EXPECT_THAT(Context().device().id, StartsWith(has_usable_gpu() ? "cuda:" : "cpu"));
}

TEST(DeviceChoice, ExplicitCudaNeverFallsBack) {
  EXPECT_THAT([] { Context({.device = "cuda:999"}); }, ThrowsMessage<DeviceError>(HasSubstr("cuda:999")));
  if (has_usable_gpu()) return;
  EXPECT_THAT([] { Context({.device = "cuda"}); }, ThrowsMessage<DeviceError>(HasSubstr("cannot use cuda")));
}

TEST(DeviceChoice, RefusesUnknownNames) {
  for (const char* name : {"", "gpu", "CPU", "cuda:", "cuda:-1", "cuda:0x", "cuda0", "cuda:99999999999"}) {
    EXPECT_THAT([&] { Context({.device = name}); }, ThrowsMessage<InvalidArgument>(HasSubstr("unknown device")))
        << name;
  }
}

TEST(DeviceChoice, RefusesNegativeLimits) {
  EXPECT_THROW(Context({.device = "cpu", .threads = -1}), InvalidArgument);
  EXPECT_THROW(Context({.device = "cpu", .memory_limit = -1}), InvalidArgument);
}

TEST(DeviceChoice, TakesEveryListedInstructionSetAndNoOther) {
  const std::vector<std::string> names = list_instruction_sets();
  EXPECT_EQ(names.back(), "scalar");
  for (const std::string& name : names) EXPECT_NO_THROW(Context({.device = "cpu", .instruction_set = name}));
  EXPECT_THAT([] { Context({.instruction_set = "mmx"}); }, ThrowsMessage<InvalidArgument>(HasSubstr("scalar")));
}

using DeviceChoiceGpu = testing::GpuTest;

TEST_F(DeviceChoiceGpu, AutoPrefersTheGpuAndCpuStillMeansCpu) {
  EXPECT_THAT(gpu().device().id, StartsWith("cuda:"));
  EXPECT_THAT(gpu().device().architecture, StartsWith("sm_"));
  EXPECT_EQ(Context().device().id, gpu().device().id);
  EXPECT_EQ(Context({.device = "cpu"}).device().id, "cpu");
}

TEST_F(DeviceChoiceGpu, AMissingIndexSaysHowManyThereAre) {
  EXPECT_THAT([] { Context({.device = "cuda:999"}); }, ThrowsMessage<DeviceError>(HasSubstr("this machine has")));
}

}  // namespace
}  // namespace julesz
