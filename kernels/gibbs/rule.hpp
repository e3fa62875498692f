#pragma once

#include "kernels/gibbs/operations.hpp"
#include "kernels/spins/rule.hpp"

namespace julesz {

template <class Word>
struct Neighbours {
  Word partner;  ///< The other site of the same pair of rows.
  Word outer;    ///< Above the upper row, or below the lower.
  Word west;
  Word east;
};

/// Each bit sides with its neighbours' majority unless its coin dissents. A tie gets a fair coin.
template <class Word>
JULESZ_RULE Toss<2, Word> ising_labels(const Odds<2>& dissent, const Neighbours<Word>& n,
                                       const PhiloxBlock<Word>& first, const PhiloxBlock<Word>& second) {
  const Word split = (n.partner ^ n.outer) | (n.partner ^ n.west);
  const Word unanimous = ~(split | (n.partner ^ n.east));
  const Word decided = (n.partner ^ n.outer ^ n.west ^ n.east) | unanimous;
  // Unless there is a tie, any three have the majority of all four.
  const Word majority = select_bits(n.partner ^ n.outer, n.west, n.partner);
  const Toss<2, Word> coins = toss(dissent, {{unanimous}}, first, second);
  return {select_bits(decided, majority ^ coins.outcome, first.words[0]), coins.open & decided, coins.classes};
}

/// Each bit is a coin whose class is the number of its neighbours that are set.
template <class Word>
JULESZ_RULE Toss<5, Word> ising_labels(const Odds<5>& label_one, const Neighbours<Word>& n,
                                       const PhiloxBlock<Word>& first, const PhiloxBlock<Word>& second) {
  const Word ones = n.partner ^ n.outer ^ n.west;
  const Word twos = select_bits(n.partner ^ n.outer, n.west, n.partner);
  const Word carry = ones & n.east;
  return toss(label_one, {{ones ^ n.east, twos ^ carry, twos & carry}}, first, second);
}

template <HeatBath kRule>
inline constexpr int kRuleBits = kRule == HeatBath::kIsing || kRule == HeatBath::kIsingInField ? 1 : 8;
template <HeatBath kRule>
inline constexpr int kRuleClasses = kRule == HeatBath::kIsing ? 2 : 5;

template <HeatBath kRule>
JULESZ_RULE const Odds<kRuleClasses<kRule>>& odds_for(const GibbsWeights& weights) {
  if constexpr (kRule == HeatBath::kIsing) {
    return weights.dissent;
  } else {
    return weights.label_one;
  }
}

template <class Body>
void with_rule(HeatBath rule, const Body& body) {
  with_constant<0, 1, 2, 3>(static_cast<int>(rule), [&](auto index) {
    body(std::integral_constant<HeatBath, static_cast<HeatBath>(decltype(index)::value)>{});
  });
}

/// In each byte, a number below 16 that tells how many earlier neighbours each one agrees with.
template <class Word>
JULESZ_RULE Word agreement_patterns(const Neighbours<Word>& n) {
  const Word third = equal_slots<8>(n.west, n.partner) + equal_slots<8>(n.west, n.outer);
  const Word fourth =
      equal_slots<8>(n.east, n.partner) + equal_slots<8>(n.east, n.outer) + equal_slots<8>(n.east, n.west);
  const Word second = equal_slots<8>(n.outer, n.partner);
  return (second << 2) + second + third + third + fourth;
}

/// A label with k neighbours weighs bond^k = 1 + (bond - 1) + (bond^2 - bond) + ..., a term for each of them. So a
/// site copies one neighbour, with the chance of that term, or else takes any label; the cost is the same for any q.
template <class Word>
JULESZ_RULE Word ferromagnetic_labels(const NeighbourShares& shares, int states, const Neighbours<Word>& n,
                                      const PhiloxBlock<Word>& random) {
  // Multiples of the golden ratio spread any range of draws evenly over the labels, to within 2^-27.
  const Word golden(0x9E3779B9U);
  const Word patterns = agreement_patterns(n);
  Word labels(0U);
  JULESZ_UNROLL
  for (int i = 0; i < 4; ++i) {
    const Word& draw = random.words[i];
    const Word pattern = patterns >> (8 * i) & Word(0xffU);
    Word label = multiply_high(draw * golden, states) << (8 * i);
    label = choose_below(draw, look_up(shares.totals[3], pattern), n.east, label);
    label = choose_below(draw, look_up(shares.totals[2], pattern), n.west, label);
    label = choose_below(draw, look_up(shares.totals[1], pattern), n.outer, label);
    label = choose_below(draw, look_up(shares.totals[0], pattern), n.partner, label);
    labels = labels | (label & Word(0xffU << (8 * i)));
  }
  return labels;
}

inline constexpr int kNoNeighbour = -1;

/// Any site with two states.
JULESZ_RULE int draw_spin(const GibbsWeights& weights, const int (&neighbours)[4], std::uint32_t random) {
  int lead = 0;
  JULESZ_UNROLL
  for (const int label : neighbours) lead += label == kNoNeighbour ? 0 : 2 * label - 1;
  return random < weights.label_one_by_lead[lead + 4] ? 1 : 0;
}

/// Any site of any model. Only label 0 and the neighbours' labels can weigh other than 1.
JULESZ_RULE int draw_label(double bond, double field, int states, const int (&neighbours)[4], std::uint32_t random) {
  double zero_weight = field;
  double weights[4];
  int distinct[4];  // A neighbour's label, or `states` if it is absent, zero or a repeat.
  int plain = states - 1;
  JULESZ_UNROLL
  for (int i = 0; i < 4; ++i) {
    zero_weight *= neighbours[i] == 0 ? bond : 1.0;
    bool counts = neighbours[i] > 0;
    JULESZ_UNROLL
    for (int j = 0; j < i; ++j) counts &= neighbours[j] != neighbours[i];
    weights[i] = counts ? bond : 0.0;
    JULESZ_UNROLL
    for (int j = i + 1; j < 4; ++j) weights[i] *= neighbours[j] == neighbours[i] ? bond : 1.0;
    distinct[i] = counts ? neighbours[i] : states;
    plain -= counts ? 1 : 0;
  }
  double totals[5] = {static_cast<double>(plain)};
  JULESZ_UNROLL
  for (int i = 0; i < 4; ++i) totals[i + 1] = totals[i] + weights[i];
  const double place = uniform_between(random, 0, 1) * (totals[4] + zero_weight);

  // The plain label of this rank lies past each neighbour's label that is not above it.
  const int rank = static_cast<int>(smaller(place, totals[0])) + 1;
  int label = rank;
  JULESZ_UNROLL
  for (int round = 0; round < 4; ++round) {
    int passed = 0;
    JULESZ_UNROLL
    for (const int taken : distinct) passed += taken <= label ? 1 : 0;
    label = rank + passed;
  }
  JULESZ_UNROLL
  for (int i = 0; i < 4; ++i) label = place >= totals[i] ? distinct[i] : label;
  return place >= totals[4] ? 0 : label;
}

/// The same for slot `i` of a word of bytes, in its place.
JULESZ_RULE std::uint32_t general_label(double bond, double field, int states, const Neighbours<std::uint32_t>& n,
                                        int i, std::uint32_t random) {
  const int shift = 8 * i;
  const int neighbours[4] = {static_cast<int>(n.partner >> shift & 0xffU), static_cast<int>(n.outer >> shift & 0xffU),
                             static_cast<int>(n.west >> shift & 0xffU), static_cast<int>(n.east >> shift & 0xffU)};
  return static_cast<std::uint32_t>(draw_label(bond, field, states, neighbours, random)) << shift;
}

}  // namespace julesz
