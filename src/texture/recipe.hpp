// What each preset does, and at which sizes.
#pragma once

#include <string>
#include <vector>

#include "julesz/synthesis.hpp"

namespace julesz {

/// A stage's steps are a string of these letters.
enum class Step : char {
  kMarginals = 'M',  ///< Match the histograms of a fresh bank of filters.
  kTextons = 'T',    ///< Match the histogram of textons, and paste the winners.
  kInherit = 'I',    ///< Carry the last labels over, and paste them.
};

/// A run of steps on one level of the pyramid.
struct Stage {
  std::string steps;
  int marginal_stride = 0;
  int label_stride = 0;
  int level = 0;  ///< How many times the full size is halved.

  [[nodiscard]] int count(Step step) const;
  /// The share of its update that the marginal step at `index` applies. It tapers over a closing run of them.
  [[nodiscard]] float gain(int index) const;
};

struct Recipe {
  std::vector<Stage> stages;  ///< Coarsest first; each is on the level of the one before or on the next.
  int filters = 0;
  int candidate_filters = 0;  ///< If not zero, each bank is the worst-matched of this many.
  int filter_side = 8;
  float momentum = 0;
  int textons = 0;
  int texton_dimensions = 0;

  [[nodiscard]] int levels() const { return stages.front().level + 1; }
};

/// Throws InvalidArgument for a value that is not a preset.
Recipe make_recipe(SynthesisPreset preset, Size exemplar, Size texture);

/// The texture's size on a level. Odd sides round up, so that every fine pixel has a coarse one.
Size texture_size_at(Size full, int level);

/// The exemplar's size on a level. Odd sides lose their last pixel.
Size exemplar_size_at(Size full, int level);

}  // namespace julesz
