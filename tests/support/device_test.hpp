#pragma once

#include <gtest/gtest.h>

#include <optional>
#include <string>

#include "julesz/errors.hpp"
#include "runtime/scheduler.hpp"

namespace julesz::testing {

/// Runs a suite with each of the CPU's instruction sets, and on the GPU. See JULESZ_TEST_ON_EVERY_DEVICE.
class DeviceTest : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    try {
      context_.emplace(GetParam() == "cuda" ? ContextOptions{.device = "cuda"}
                                            : ContextOptions{.device = "cpu", .instruction_set = GetParam()});
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  Context& context() { return context_.value(); }

  /// What `compute(context)` returns on this device, which must be what it returns on one scalar CPU thread.
  template <class Compute>
  auto same_as_scalar(const Compute& compute) {
    auto result = compute(context_.value());
    EXPECT_TRUE(result == compute(scalar_)) << "the result differs from the scalar CPU's";
    return result;
  }

 private:
  std::optional<Context> context_;
  Context scalar_{{.device = "cpu", .threads = 1, .instruction_set = "scalar"}};
};

inline std::string name_of_device(const ::testing::TestParamInfo<std::string>& device) { return device.param; }

}  // namespace julesz::testing

#define JULESZ_TEST_ON_EVERY_DEVICE(suite)                                                     \
  INSTANTIATE_TEST_SUITE_P(Cpu, suite, ::testing::ValuesIn(::julesz::list_instruction_sets()), \
                           ::julesz::testing::name_of_device);                                 \
  INSTANTIATE_TEST_SUITE_P(Gpu, suite, ::testing::Values("cuda"), ::julesz::testing::name_of_device)
