#include "patches/principal_axes.hpp"

#include <Eigen/Eigenvalues>

namespace julesz {
namespace {

PrincipalAxes decompose(std::span<const double> covariance, int size, Eigen::DecompositionOptions wanted) {
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::Map<const Eigen::MatrixXd>(covariance.data(), size, size), wanted);
  PrincipalAxes found;
  for (int i = size - 1; i >= 0; --i) {
    found.variances.push_back(solver.eigenvalues()[i]);
    if (wanted == Eigen::EigenvaluesOnly) continue;
    found.axes.append_range(std::span(solver.eigenvectors().col(i).data(), size));
  }
  return found;
}

}  // namespace

PrincipalAxes principal_axes(std::span<const double> covariance, int size) {
  return decompose(covariance, size, Eigen::ComputeEigenvectors);
}

std::vector<double> principal_variances(std::span<const double> covariance, int size) {
  return decompose(covariance, size, Eigen::EigenvaluesOnly).variances;
}

}  // namespace julesz
