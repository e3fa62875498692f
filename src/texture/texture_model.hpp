#pragma once

#include <vector>

#include "texture/filter_bank.hpp"
#include "texture/marginal_matcher.hpp"
#include "texture/pyramid.hpp"
#include "texture/recipe.hpp"
#include "texture/texton_dictionary.hpp"

namespace julesz {

/// Everything that the host works out from an exemplar before the device starts.
struct TextureModel {
  struct StageModel {
    FilterBanks banks;  ///< One for each marginal step, unless the recipe pursues its filters.
    TextonDictionary textons;
  };

  Recipe recipe;
  std::uint64_t seed;
  Pyramid pyramid;
  FilterStyle filter_style;
  std::vector<StageModel> stages;

  TextureModel(const Workers& workers, const ImageView& exemplar, const ColourSpace& colours, Recipe steps,
               std::uint64_t random_seed);
};

}  // namespace julesz
