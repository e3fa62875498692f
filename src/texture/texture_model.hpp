#pragma once

#include <vector>

#include "texture/allowed_corners.hpp"
#include "texture/cues.hpp"
#include "texture/filter_bank.hpp"
#include "texture/layout.hpp"
#include "texture/marginal_matcher.hpp"
#include "texture/recipe.hpp"
#include "texture/texton_dictionary.hpp"

namespace julesz {

/// Everything that the host works out from the exemplars before the device starts.
struct TextureModel {
  struct StageModel {
    FilterStyle filter_style;
    FilterBanks banks;  ///< One for each marginal step, unless the recipe pursues its filters.
    TextonDictionary textons;
  };

  std::uint64_t seed = 0;
  Pyramid pyramid;  ///< Its lanes hold the colours, then any guide, and then any cue.
  int colours = 0;
  Layout layout;
  std::vector<AllowedCorners> allowed;
  Recipe recipe;
  std::vector<StageModel> stages;
  std::vector<Layer> bands;  ///< For the finest levels, if their stages add bands.

  /// Once all else is set, cuts the pyramid to the recipe's levels, adds the cue and fills `stages`.
  /// Enlarging a canvas keeps its lanes, so the first stage below the cue must start by inheriting.
  void learn(const Workers& workers, const Atlas& atlas, const Cue& cue = {});

  [[nodiscard]] std::int64_t bytes() const;

 private:
  [[nodiscard]] FilterStyle filter_style(int level, bool has_cue) const;
};

/// Throws OutOfMemory unless the host has room to analyse that many pixels of exemplars.
void require_room_for_analysis(std::span<const Exemplar> exemplars, std::int64_t turns);

}  // namespace julesz
