// The eigenvalues and eigenvectors of a covariance.
#pragma once

#include <span>
#include <vector>

#include "runtime/workers.hpp"

namespace julesz {

struct PrincipalAxes {
  std::vector<double> variances;  ///< Largest first.
  std::vector<double> axes;       ///< A row of unit length for each variance.
};

/// `covariance` is a symmetric matrix of `size` rows. Throws Cancelled as soon as `watched` would.
PrincipalAxes principal_axes(std::span<const double> covariance, int size, const Workers* watched = nullptr);

/// The variances alone, which is several times faster.
std::vector<double> principal_variances(std::span<const double> covariance, int size, const Workers* watched = nullptr);

}  // namespace julesz
