// The sites that whole-word updates leave out.
#pragma once

#include "kernels/gibbs/rule.hpp"

namespace julesz {

inline constexpr int kRimColours = 3;

/// The first and last rows and columns, along each axis that is open or odd.
class Rim {
 public:
  JULESZ_RULE explicit Rim(const SpinPlanes& spins)
      : spins_(spins),
        margin_x_(spins.periodic && spins.width % 2 == 0 ? 0 : 1),
        margin_y_(spins.periodic && spins.height % 2 == 0 ? 0 : 1) {}

  /// The slots of a word that hold columns inside the rim.
  template <int kBits>
  [[nodiscard]] JULESZ_RULE std::uint32_t inner_columns(int word) const {
    return slots_between<kBits>(word, margin_x_, spins_.width - margin_x_);
  }

  /// The slots of a plane's row that hold rows inside the rim. `upper` marks those of the pair's upper row.
  [[nodiscard]] JULESZ_RULE std::uint32_t inner_rows(int pair, std::uint32_t upper) const {
    const auto rows = static_cast<unsigned>(inner_height());
    return (static_cast<unsigned>(2 * pair - margin_y_) < rows ? upper : 0U) |
           (static_cast<unsigned>(2 * pair + 1 - margin_y_) < rows ? ~upper : 0U);
  }

  [[nodiscard]] JULESZ_RULE std::int64_t sites() const {
    return row_sites() + std::int64_t{smaller(2 * margin_x_, spins_.width)} * inner_height();
  }

  /// If the rim's site number `item` has this colour, draws its label. Returns the bits to turn over in `word`.
  JULESZ_RULE std::uint32_t update(const GibbsSweeps& job, int lattice, int colour, std::int64_t item,
                                   std::int64_t& word) const {
    const int width = spins_.width;
    const int height = spins_.height;
    const bool in_rows = item < row_sites();
    const std::int64_t along = in_rows ? item : item - row_sites();
    const int length = in_rows ? width : inner_height();
    const bool far_side = along >= length;
    const auto place = static_cast<int>(far_side ? along - length : along);
    const int x = in_rows ? place : far_side ? width - 1 : 0;
    const int y = !in_rows ? place + margin_y_ : far_side ? height - 1 : 0;
    if ((ring_colour(x, width) + ring_colour(y, height)) % kRimColours != colour) return 0;

    const std::uint32_t* labels = spins_.plane(lattice, 0);
    const int neighbours[4] = {label_if(x > 0 || spins_.wraps_across(), labels, previous_on_circle(x, width), y),
                               label_if(x + 1 < width || spins_.wraps_across(), labels, next_on_circle(x, width), y),
                               label_if(y > 0 || spins_.wraps_down(), labels, x, previous_on_circle(y, height)),
                               label_if(y + 1 < height || spins_.wraps_down(), labels, x, next_on_circle(y, height))};
    const GibbsWeights& weights = job.weights[lattice / job.sweeps.replicas];
    const std::uint32_t random = job.sweeps.draws(Purpose::kGibbsRim, lattice).at(item).words[0];
    const Slot slot = spins_.slot(x, y);
    word = slot.word;
    const int label = draw_label(weights.bond, weights.field, spins_.states, neighbours, random);
    return static_cast<std::uint32_t>(label ^ spins_.label_in(labels, slot)) << slot.shift;
  }

 private:
  /// Neighbours on a ring differ in this, even if its length is odd; so the sum over both axes colours a torus.
  JULESZ_RULE static int ring_colour(int place, int length) {
    return place == length - 1 && place % 2 == 0 ? 2 : place % 2;
  }

  [[nodiscard]] JULESZ_RULE int inner_height() const { return larger(spins_.height - 2 * margin_y_, 0); }
  [[nodiscard]] JULESZ_RULE std::int64_t row_sites() const {
    return std::int64_t{spins_.height - inner_height()} * spins_.width;
  }
  [[nodiscard]] JULESZ_RULE int label_if(bool exists, const std::uint32_t* labels, int x, int y) const {
    return exists ? spins_.label_in(labels, spins_.slot(x, y)) : kNoNeighbour;
  }

  const SpinPlanes& spins_;
  int margin_x_;
  int margin_y_;
};

}  // namespace julesz
