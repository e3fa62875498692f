// The eigenvalues and eigenvectors of a covariance.
#pragma once

#include <span>
#include <vector>

namespace julesz {

struct PrincipalAxes {
  std::vector<double> variances;  ///< Largest first.
  std::vector<double> axes;       ///< A row of unit length for each variance.
};

/// `covariance` is a symmetric matrix of `size` rows.
PrincipalAxes principal_axes(std::span<const double> covariance, int size);

/// The variances alone, which is several times faster.
std::vector<double> principal_variances(std::span<const double> covariance, int size);

}  // namespace julesz
