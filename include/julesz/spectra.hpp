// How many dimensions a cluster fills: the variances along its principal axes.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "julesz/points.hpp"

namespace julesz {

struct SpectraOptions {
  Normalisation normalisation;
  /// The most members of a cluster to measure, evenly spread; 0 means a number that suits the dimensions.
  int members = 0;
};

struct Spectrum {
  std::int32_t label = 0;
  std::int64_t members = 0;  ///< Those measured.
  /// The eigenvalues of their covariance, largest first: one for each dimension, or for each member if those are
  /// fewer. Any that rounding alone could explain is 0.
  std::vector<double> eigenvalues;
  int dimensions_95 = 0;  ///< The fewest eigenvalues that hold 95% of the variance; 0 if there is none.
};

/// A spectrum for each of `wanted`, in that order, from the points that have that value in `labels`. It takes at most
/// one pass over the points. Throws InvalidArgument unless each point has a label; OutOfMemory; or Cancelled.
std::vector<Spectrum> cluster_spectra(Context& context, const Points& points, std::span<const std::int32_t> labels,
                                      std::span<const std::int32_t> wanted, const SpectraOptions& options = {});

}  // namespace julesz
