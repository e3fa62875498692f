#include "kernels/common/exponential.hpp"

#include <gtest/gtest.h>

#include <cmath>

namespace julesz {
namespace {

TEST(Exponential, MatchesTheLibrary) {
  for (int step = -8000; step < 8700; ++step) {
    const float x = static_cast<float>(step) * 0.00999F;
    ASSERT_NEAR(exp_of_negative(x) / std::exp(-double{x}), 1, 2e-7) << x;
    const float y = std::exp(x);
    ASSERT_NEAR(logarithm(y), std::log(double{y}), 2e-7 * std::fmax(1, std::abs(x))) << y;
  }
  EXPECT_EQ(exp_of_negative(0.0F), 1);
  EXPECT_EQ(exp_of_negative(HUGE_VALF), 0);
  EXPECT_EQ(logarithm(1.0F), 0);
}

}  // namespace
}  // namespace julesz
