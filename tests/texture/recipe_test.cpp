#include "texture/recipe.hpp"

#include <gmock/gmock.h>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

using ::testing::ElementsAre;

std::vector<int> stage_levels(Size exemplar, Size texture = {4096, 4096}) {
  std::vector<int> levels;
  for (const Stage& stage : make_recipe(SynthesisPreset::kFast, exemplar, texture).stages)
    levels.push_back(stage.level);
  return levels;
}

TEST(Recipe, DepthFollowsTheExemplarsShorterSide) {
  EXPECT_THAT(stage_levels({16, 4000}), ElementsAre(0, 0));
  EXPECT_THAT(stage_levels({48, 48}), ElementsAre(1, 0));
  EXPECT_THAT(stage_levels({191, 191}), ElementsAre(2, 1, 0));
  EXPECT_THAT(stage_levels({192, 192}), ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(stage_levels({767, 767}), ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(stage_levels({2048, 1536}), ElementsAre(5, 4, 3, 2, 1, 0));
}

TEST(Recipe, TheCoarsestTextureHoldsAWholePatch) {
  EXPECT_THAT(stage_levels({2048, 2048}, {32, 500}), ElementsAre(2, 1, 0));
  EXPECT_THAT(stage_levels({2048, 2048}, {1, 1}), ElementsAre(0, 0));
}

TEST(Recipe, GainTapersOverTheClosingMarginalSteps) {
  const Stage stage{"MMTMMMMMM"};
  EXPECT_EQ(stage.gain(0), 1);
  EXPECT_EQ(stage.gain(7), 1);
  EXPECT_EQ(stage.gain(8), 0.5F);
  EXPECT_FLOAT_EQ(Stage{"MMMMMMMMMMMM"}.gain(11), 1 / 3.5F);
}

TEST(Recipe, RefusesAValueThatIsNoPreset) {
  EXPECT_THROW(make_recipe(static_cast<SynthesisPreset>(9), {64, 64}, {64, 64}), InvalidArgument);
}

}  // namespace
}  // namespace julesz
