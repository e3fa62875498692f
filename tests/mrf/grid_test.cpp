#include <gmock/gmock.h>

#include "julesz/errors.hpp"
#include "mrf/models.hpp"
#include "support/device_test.hpp"

namespace julesz::testing {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class GridTest : public DeviceTest {
 protected:
  template <class Cost>
  std::string refusal(const TestModel<Cost>& model) {
    return same_as_scalar([&](Context& context) -> std::string {
      try {
        energy_of(context, model.view(), std::vector<std::int32_t>(model.size.area()));
      } catch (const InvalidArgument& error) {
        return error.what();
      }
      return "accepted";
    });
  }
};

TEST_P(GridTest, EnergyIsTheSumOfItsTerms) {
  std::mt19937 random(1);
  for (const Size size : {Size{1, 1}, Size{1, 9}, Size{9, 1}, Size{67, 35}}) {
    for (const int neighbours : {0, 4, 8}) {
      auto model = random_model(2, size, random_costs<std::int32_t>(random, 25, -7e8, 7e8), 2e9, neighbours);
      const auto labels = random_costs<std::int32_t>(random, size.area(), 0, 4);
      const auto measure = [&](Context& context) { return energy_of(context, model.view(), labels); };
      EXPECT_EQ(same_as_scalar(measure), model.energy(labels));
      model.unary[labels[0]] = kForbidden<std::int32_t>;
      EXPECT_EQ(same_as_scalar(measure), HUGE_VAL);
    }
  }
}

TEST_P(GridTest, BadCostsAreNamed) {
  const auto good = random_model(3, {200, 120}, potts_costs(3, 1.0F));
  EXPECT_EQ(refusal(good), "accepted");
  auto model = good;
  model.unary[70001] = -NAN;
  EXPECT_EQ(refusal(model), "unary holds NaN, at flat index 70001");
  model.unary[70001] = -HUGE_VALF;
  EXPECT_THAT(refusal(model), HasSubstr("unary holds -inf"));
  model.unary[70001] = 3e38F;
  EXPECT_THAT(refusal(model), HasSubstr("overflows"));
  std::fill_n(model.unary.begin() + 69999, 3, HUGE_VALF);
  EXPECT_EQ(refusal(model), "unary forbids every label at x = 133, y = 116");

  model = good;
  model.weights[1][5] = HUGE_VALF;
  EXPECT_EQ(refusal(model), "weight_down must be finite");
  model.weights[1][5] = -1;
  model.pairwise[1] = HUGE_VALF;
  EXPECT_THAT(refusal(model), HasSubstr("cannot be negative"));
  model.weights[0].pop_back();
  EXPECT_EQ(refusal(model), "weight_right has 23879 values, but a 200x120 grid with 3 labels needs 23880");
  EXPECT_THAT(refusal(random_model(4, {9, 9}, potts_costs(2, 1 << 30))), HasSubstr("overflows"));
}

JULESZ_TEST_ON_EVERY_DEVICE(GridTest);

TEST(PairTables, FollowTheirFormulas) {
  EXPECT_THAT(potts_costs(2, -3), ElementsAre(0, -3, -3, 0));
  EXPECT_THAT(truncated_linear_costs(3, 2, 3), ElementsAre(0, 2, 3, 2, 0, 2, 3, 2, 0));
  EXPECT_THAT(truncated_quadratic_costs(3, 0.5F, 9.0F), ElementsAre(0, 0.5, 2, 0.5, 0, 0.5, 2, 0.5, 0));
}

}  // namespace
}  // namespace julesz::testing
