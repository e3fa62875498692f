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
  kBand = 'B',       ///< Enlarge the canvas, carry the labels over, and add what their patches gain on this level.
  kLabel = 'L',      ///< Find the textons, and leave the canvas as it is.
  kPropagate = 'P',  ///< Carry the last labels over, and leave the canvas as it is.
  kSearch = 'S',     ///< Try random rivals to the last labels, and leave the canvas as it is.
};

/// A run of steps on one level of the pyramid.
struct Stage {
  std::string steps;
  int marginal_stride = 0;
  int label_stride = 0;
  int level = 0;  ///< How many times the full size is halved.

  [[nodiscard]] int count(Step step) const;
  [[nodiscard]] int texton_steps() const { return count(Step::kTextons) + count(Step::kLabel); }
  /// The share of its update that the marginal step at `index` applies. It tapers over a closing run of them.
  [[nodiscard]] float gain(int index) const;
  /// The last step that lays a new grid of labels, or -1.
  [[nodiscard]] int last_labelling() const;
};

struct Recipe {
  std::vector<Stage> stages;  ///< Coarsest first; each is on the level of the one before or on the next.
  int filters = 0;
  int candidate_filters = 0;  ///< If not zero, each bank is the worst-matched of this many.
  int filter_side = 8;
  float momentum = 0;
  int textons = 0;
  int texton_dimensions = 0;
  /// Whether filters are matched to the patches that the labels name, and not to the whole exemplar.
  bool follows_labels = false;
  /// How much of a period a patch may be out of step with regular rows. Each needless shift would blur a line.
  double row_slack = 1.0 / 40;

  [[nodiscard]] int levels() const { return stages.front().level + 1; }
};

inline constexpr int kFullNovelty = 4;

struct RecipeNeeds {
  int levels = 1;
  bool has_sketch = false;  ///< Whether the coarsest level only sketches the layout, for the next to settle.
  double row_period = 0;    ///< In pixels, if there are rows.
  bool is_pattern = false;  ///< As in `Layout`.
  bool is_guided = false;
  bool ends_with_labels = false;
};

/// The quarter nearest to the options' novelty, or the preset's own: 0 to 4.
/// Throws InvalidArgument for a value that is not a preset, or a novelty that it cannot have.
int novelty_in_quarters(const SynthesisOptions& options);

Recipe make_recipe(const SynthesisOptions& options, const RecipeNeeds& needs);
/// A search alone would fill a hole of many patches with the blandest one. `matches_histograms` keeps it varied.
Recipe make_inpainting_recipe(int levels, bool matches_histograms);

/// The texture's size on a level. Odd sides round up, so that every fine pixel has a coarse one.
Size texture_size_at(Size full, int level);

}  // namespace julesz
