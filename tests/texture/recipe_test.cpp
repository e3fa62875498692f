#include "texture/recipe.hpp"

#include <gmock/gmock.h>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

using ::testing::ElementsAre;

std::vector<int> stage_levels(const RecipeNeeds& needs) {
  std::vector<int> levels;
  for (const Stage& stage : make_recipe({}, needs).stages) levels.push_back(stage.level);
  return levels;
}

TEST(Recipe, StagesDescendThroughEveryLevel) {
  EXPECT_THAT(stage_levels({.levels = 1}), ElementsAre(0, 0));
  EXPECT_THAT(stage_levels({.levels = 2}), ElementsAre(1, 0));
  EXPECT_THAT(stage_levels({.levels = 4}), ElementsAre(3, 2, 1, 0));
  EXPECT_THAT(stage_levels({.levels = 3, .has_sketch = true}), ElementsAre(2, 1, 0));
  EXPECT_THAT(stage_levels({.levels = 7, .has_sketch = true}), ElementsAre(6, 5, 4, 3, 2, 1, 0));
}

TEST(Recipe, GainTapersOverTheClosingMarginalSteps) {
  const Stage stage{"MMTMMMMMM"};
  EXPECT_EQ(stage.gain(0), 1);
  EXPECT_EQ(stage.gain(7), 1);
  EXPECT_EQ(stage.gain(8), 0.5F);
  EXPECT_FLOAT_EQ(Stage{"MMMMMMMMMMMM"}.gain(11), 1 / 3.5F);
}

TEST(Recipe, RefusesAValueThatIsNoPreset) {
  EXPECT_THROW(make_recipe({.preset = static_cast<SynthesisPreset>(9)}, {}), InvalidArgument);
}

}  // namespace
}  // namespace julesz
