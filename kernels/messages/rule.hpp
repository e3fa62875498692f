// The arithmetic of messages, which are costs. A `Word` is a vector of sites on the CPU, and one number on a GPU.
#pragma once

#include "kernels/common/exponential.hpp"
#include "kernels/messages/operations.hpp"

namespace julesz {

/// A site's edges go right, down, left and up. Each pass sends along the first two, or all four, counting from here.
JULESZ_RULE int first_side(Pass pass) { return pass == Pass::kBackward ? 2 : 0; }
/// The neighbours from this one on have chosen their labels earlier in the same iteration.
JULESZ_RULE int first_decided(Pass pass) { return pass == Pass::kEven ? 4 : pass == Pass::kOdd ? 0 : 2; }

template <class Value, class Word>
struct MessageRules {
  static constexpr bool kExact = std::is_integral_v<Value>;

  JULESZ_RULE static Word word(int value) { return Word(static_cast<Value>(value)); }
  /// At least any sum of costs and messages.
  JULESZ_RULE static Word most() { return Word(Value{kForbidden<Value>}); }
  /// A cost that never wins a minimum, and to which an edge's cost can be added.
  JULESZ_RULE static Word absent() { return kExact ? word(INT16_MAX - INT16_MAX / 5) : most(); }

  /// What is safe to subtract: infinity less this is still infinite, so a label once ruled out stays so.
  JULESZ_RULE static Word finite(const Word& cost) {
    if constexpr (kExact) return cost;
    return smaller(cost, Word(std::numeric_limits<Value>::max()));
  }

  /// What a site believes apart from what came along one edge. TRW-S gives half of the belief to the site's row and
  /// half to its column. Whole halves sum to the belief and keep its order, so the bound is exact and never falls.
  JULESZ_RULE static Word cavity(const Word& belief, const Word& message, int halvings, int axis) {
    if constexpr (kExact) {
      return ((axis == 0 ? belief : belief + word(halvings)) >> halvings) - message;
    } else {
      return belief * Word(halvings == 0 ? 1.0F : 0.5F) - finite(message);
    }
  }

  /// A cost's weight beside the least.
  JULESZ_RULE static Word share(const Word& cost, const Word& least) { return exp_of_negative(cost - finite(least)); }
  /// For sum-product, -ln of the sum of e^-cost, from the least cost and the sum of the shares.
  template <bool kSoft>
  JULESZ_RULE static Word softened(const Word& least, const Word& shares) {
    if constexpr (kSoft) return least - logarithm(shares);
    return least;
  }

  /// A label's entry in a message. `near(d)` is the cavity d labels away, and `floor` its least, which is taken off.
  /// The sum-product form sums over all labels at the cap, and adds what the band saves.
  /// A negative `kRadius` means the pair's own.
  template <bool kSoft, int kRadius, class Near>
  JULESZ_RULE static Word band_entry(const PairForm<Value>& pair, const Word& weight, const Word& floor,
                                     const Near& near) {
    const int radius = kRadius < 0 ? pair.radius : kRadius;
    const auto cost = [&](int distance) {
      return weight * Word(kRadius < 0 ? pair.table[distance] : pair.near[distance]);
    };
    const Word cap = weight * Word(pair.cap);
    Word least = smaller(near(0), floor + cap);
    for (int d = 1; d <= radius; ++d) least = smaller(least, smaller(near(-d), near(d)) + cost(d));
    if constexpr (kSoft) {
      const auto saving = [&](const Word& within) { return word(1) - exp_of_negative(cap - within); };
      Word shares = share(floor + cap, least) + share(near(0), least) * saving(word(0));
      for (int d = 1; d <= radius; ++d) {
        shares = shares + (share(near(-d) + cost(d), least) + share(near(d) + cost(d), least)) * saving(cost(d));
      }
      least = softened<true>(least, shares);
    }
    return least - floor;
  }

  /// The entry, once the cavity has been spread by the slope in both directions.
  JULESZ_RULE static Word linear_entry(const PairForm<Value>& pair, const Word& weight, const Word& floor,
                                       const Word& spread) {
    return smaller(spread, floor + weight * Word(pair.cap)) - floor;
  }

  template <bool kSoft, class Cavity>
  JULESZ_RULE static Word table_entry(const PairForm<Value>& pair, const Word& weight, const Word& floor, int side,
                                      int theirs, const Cavity& cavity_at) {
    const auto term = [&](int mine) { return cavity_at(mine) + weight * Word(table_cost(pair, side, mine, theirs)); };
    Word least = term(0);
    for (int mine = 1; mine < pair.labels; ++mine) least = smaller(least, term(mine));
    if constexpr (kSoft) {
      Word shares = word(0);
      for (int mine = 0; mine < pair.labels; ++mine) shares = shares + share(term(mine), least);
      least = softened<true>(least, shares);
    }
    return unless_absent(weight, least - floor);
  }

  JULESZ_RULE static Value table_cost(const PairForm<Value>& pair, int side, int mine, int theirs) {
    return pair.table[side < 2 ? mine * pair.labels + theirs : theirs * pair.labels + mine];
  }

  /// An edge of weight 0 costs nothing, even where its table forbids.
  JULESZ_RULE static Word unless_absent(const Word& weight, const Word& cost) {
    return if_equal(weight, word(0), word(0), cost);
  }

  JULESZ_RULE static Word distance(const Word& a, const Word& b) { return larger(a - b, b - a); }

  /// The unweighted cost of two labels under a band.
  JULESZ_RULE static Word band_cost(const PairForm<Value>& pair, const Word& mine, const Word& theirs) {
    if (pair.radius == 0) return if_equal(mine, theirs, word(0), Word(pair.cap));
    const Word apart = distance(mine, theirs);
    Word cost = smaller(smaller(apart, word(pair.radius + 1)) * Word(pair.near[1]), Word(pair.cap));
    if (pair.shape == PairShape::kLinear) return cost;
    cost = if_less(word(pair.radius), apart, Word(pair.cap), cost);
    for (int d = 2; d <= pair.radius; ++d) cost = if_equal(apart, word(d), Word(pair.table[d]), cost);
    return cost;
  }

  /// What is stored of a belief: its probability, or its cost above the least. `least` is never the soft one, in
  /// which large costs leave no room for the logarithm.
  template <bool kSoft>
  JULESZ_RULE static Word normalised(const Word& belief, const Word& least, const Word& shares) {
    if constexpr (kSoft) return share(belief, least) * (word(1) / larger(shares, word(1)));
    return finite(belief - finite(least));
  }

  /// Rounding grows with the floors, so each is lowered by as much. The bound then holds even where floats fail.
  template <bool kSoft>
  JULESZ_RULE static Word safe_floor(const Word& floor) {
    if constexpr (kExact || kSoft) {
      return floor;
    } else {
      return floor - distance(floor, word(0)) * Word(0x1p-22F);
    }
  }

  /// Summed over the sites that report, this is TRW-S's bound, or at a fixed point the Bethe free energy.
  /// `floors` is what the site took off the messages that it sent, and `least` the soft least of its belief.
  template <bool kSoft>
  JULESZ_RULE static Word site_term(int sends, const Word& floors, const Word& least) {
    if constexpr (kSoft) return (sends == 2 ? floors : floors * Word(0.5F)) - finite(least);
    return floors;
  }
};

}  // namespace julesz
