// Heat-bath sweeps for Potts models. Ising is the one with two states.
#pragma once

#include "kernels/random/coins.hpp"
#include "kernels/spins/operations.hpp"

namespace julesz {

/// Which rule updates whole words.
enum class HeatBath : std::uint8_t {
  kIsing,  ///< Two states and no field.
  kIsingInField,
  kFerromagnetic,  ///< More states, no field, and a coupling that is not negative.
  kGeneral,
};

/// Four running totals out of 2^32 for each way in which four neighbours can agree; see `ferromagnetic_labels`.
struct NeighbourShares {
  WordTable totals[4];
};

/// What each rule needs at one temperature. A site's weight for a label is bond^(neighbours with it), times
/// `field` for label 0.
struct GibbsWeights {
  double bond;
  double field;
  Odds<2> dissent;    ///< Of going against three neighbours, and against four.
  Odds<5> label_one;  ///< By the number of neighbours with it.
  /// Out of 2^32, by the neighbours with label 1 less those with label 0, from -4.
  std::uint32_t label_one_by_lead[9];
  NeighbourShares shares;

  static GibbsWeights from_logarithms(double log_bond, double log_field, int states);
};

/// A sweep updates whole words of one colour and then of the other. It leaves out the rim, whose sites lie on an open
/// edge or where an odd side wraps, and then updates those one by one in three colours.
struct GibbsSweeps {
  static constexpr const char* kName = "gibbs.sweeps";
  Sweeps sweeps;
  HeatBath rule;
  const GibbsWeights* weights;
  PhiloxKeys keys{sweeps.seed};

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
