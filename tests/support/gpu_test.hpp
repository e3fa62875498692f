#pragma once

#include <gtest/gtest.h>

#include <optional>

#include "julesz/context.hpp"
#include "julesz/errors.hpp"

namespace julesz::testing {

/// Base of every suite with "Gpu" in its name. With no usable GPU its tests are skipped, and say why.
class GpuTest : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      gpu_.emplace(ContextOptions{.device = "cuda"});
    } catch (const DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
  }

  Context& gpu() { return gpu_.value(); }  // NOLINT(bugprone-unchecked-optional-access): SetUp filled it.

 private:
  std::optional<Context> gpu_;
};

}  // namespace julesz::testing
