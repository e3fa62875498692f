// What a run of a lattice model says about it, and what theory says.
#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "julesz/lattice.hpp"

namespace julesz {

/// Whatever the measurements cannot give is NaN, such as the error of one value, or of values that never changed.
struct Estimate {
  double mean = std::numeric_limits<double>::quiet_NaN();
  /// Allows for autocorrelation, and for replicas that disagree.
  double standard_error = std::numeric_limits<double>::quiet_NaN();
  /// Integrated, in sweeps. Independent measurements give half the sweeps between them.
  double autocorrelation_time = std::numeric_limits<double>::quiet_NaN();
};

/// All the replicas at one temperature, pooled. Below, e and m are an `Observation`'s, and N counts the sites.
struct LatticeSummary {
  double beta = 0;
  std::int64_t measurements = 0;  ///< Of each replica.
  Estimate energy;                ///< <e>
  Estimate magnetisation;         ///< <|m|>
  Estimate specific_heat;         ///< beta^2 N (<e^2> - <e>^2)
  Estimate susceptibility;        ///< beta N (<m^2> - <|m|>^2)
  Estimate binder_cumulant;       ///< 1 - <m^4> / (3 <m^2>^2)
  std::string warning;            ///< One sentence on why the run is too short to trust, or empty.
};

/// One summary for each of `run.options.betas`, from the measurements so far. The labels are not read.
/// Throws InvalidArgument unless the series holds the same number of measurements for every lattice.
std::vector<LatticeSummary> summarise(const LatticeRun& run);

/// Where the infinite lattice orders without a field. NaN where it never does: with no coupling, or with a negative
/// one and more than two states.
double critical_beta(SpinModel model, int states, double coupling);

/// For each site, with the conventions of `LatticeSummary`.
struct ExactValues {
  /// Whether the energy and specific heat are those of this very torus (Kaufman), or of the infinite lattice (Onsager).
  bool finite_size = false;
  std::optional<double> energy;
  std::optional<double> specific_heat;  ///< Empty where it diverges.
  std::optional<double> magnetisation;  ///< Always the infinite lattice's (Yang).
};

/// Empty unless the model has two states and no field. Reads the model, size, edges and coupling from `options`.
std::optional<ExactValues> exact_values(const LatticeOptions& options, double beta);

}  // namespace julesz
