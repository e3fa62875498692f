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

  struct Site {
    int x;
    int y;
  };

  /// Site number `item` takes word `item % 4` of the draw at position `item / 4`.
  [[nodiscard]] JULESZ_RULE Site site(std::int64_t item) const {
    const bool in_rows = item < row_sites();
    const std::int64_t along = in_rows ? item : item - row_sites();
    const int length = in_rows ? spins_.width : inner_height();
    const bool far_side = along >= length;
    const auto place = static_cast<int>(far_side ? along - length : along);
    if (in_rows) return {place, far_side ? spins_.height - 1 : 0};
    return {far_side ? spins_.width - 1 : 0, place + margin_y_};
  }

  [[nodiscard]] JULESZ_RULE int colour(Site site) const {
    const int sum = ring_colour(site.x, spins_.width) + ring_colour(site.y, spins_.height);
    return sum < kRimColours ? sum : sum - kRimColours;
  }

  /// The bits to turn over in one word of a lattice.
  struct Change {
    std::int64_t word;
    std::uint32_t bits;
  };

  template <int kBits>
  [[nodiscard]] JULESZ_RULE Change draw(const GibbsWeights& weights, const std::uint32_t* labels, Site site,
                                        std::uint32_t random) const {
    const auto [x, y] = site;
    const auto label_if = [&](bool exists, int column, int row) {
      return exists ? label_in<kBits>(labels, spins_.slot<kBits>(column, row)) : kNoNeighbour;
    };
    const int width = spins_.width;
    const int height = spins_.height;
    const int neighbours[4] = {label_if(x > 0 || spins_.wraps_across(), previous_on_circle(x, width), y),
                               label_if(x + 1 < width || spins_.wraps_across(), next_on_circle(x, width), y),
                               label_if(y > 0 || spins_.wraps_down(), x, previous_on_circle(y, height)),
                               label_if(y + 1 < height || spins_.wraps_down(), x, next_on_circle(y, height))};
    const int label = kBits == 1 ? draw_spin(weights, neighbours, random)
                                 : draw_label(weights.bond, weights.field, spins_.states, neighbours, random);
    const Slot slot = spins_.slot<kBits>(x, y);
    return {slot.word, static_cast<std::uint32_t>(label ^ label_in<kBits>(labels, slot)) << slot.shift};
  }

 private:
  /// Neighbours on a ring differ in this, even if its length is odd; so the sum over both axes colours a torus.
  JULESZ_RULE static int ring_colour(int place, int length) {
    return place == length - 1 && (place & 1) == 0 ? 2 : place & 1;
  }

  [[nodiscard]] JULESZ_RULE int inner_height() const { return larger(spins_.height - 2 * margin_y_, 0); }
  [[nodiscard]] JULESZ_RULE std::int64_t row_sites() const {
    return std::int64_t{spins_.height - inner_height()} * spins_.width;
  }

  const SpinPlanes& spins_;
  int margin_x_;
  int margin_y_;
};

}  // namespace julesz
