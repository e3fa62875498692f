// Eigen's solver cannot be interrupted, and takes minutes on the largest matrices. These are its steps, one at a time.
#include "patches/principal_axes.hpp"

#include <Eigen/Householder>
#include <Eigen/Jacobi>
#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

namespace julesz {
namespace {

class EigenProblem {
 public:
  EigenProblem(std::span<const double> covariance, int size, const Workers* watched)
      : size_(size),
        watched_(watched),
        matrix_(Eigen::Map<const Eigen::MatrixXd>(covariance.data(), size, size)),
        largest_(std::max(matrix_.cwiseAbs().maxCoeff(), std::numeric_limits<double>::min())),
        weights_(size),
        beside_(size) {
    matrix_ /= largest_;  // So that no square overflows.
  }

  PrincipalAxes solve(bool with_axes) {
    tridiagonalise();
    if (with_axes) multiply_reflections();
    diagonalise();
    std::vector<int> order(size_);
    std::ranges::iota(order, 0);
    std::ranges::stable_sort(order, std::greater(), [&](int i) { return diagonal_[i]; });
    PrincipalAxes found;
    for (const int i : order) {
      found.variances.push_back(diagonal_[i] * largest_);
      if (with_axes) found.axes.append_range(std::span(axes_.col(i).data(), size_));
    }
    return found;
  }

 private:
  void throw_if_cancelled() const {
    if (watched_ != nullptr) watched_->throw_if_cancelled();
  }

  /// Householder's method. Each reflection's vector is left below the diagonal.
  void tridiagonalise() {
    Eigen::VectorXd image;
    for (int i = 0; i + 1 < size_; ++i) {
      throw_if_cancelled();
      const int rest = size_ - i - 1;
      auto normal = matrix_.col(i).tail(rest);
      auto corner = matrix_.bottomRightCorner(rest, rest);
      normal.makeHouseholderInPlace(weights_[i], beside_[i]);
      normal[0] = 1;
      image.noalias() = corner.selfadjointView<Eigen::Lower>() * normal;
      image *= weights_[i];
      image -= weights_[i] / 2 * image.dot(normal) * normal;
      corner.selfadjointView<Eigen::Lower>().rankUpdate(normal, image, -1);
    }
    diagonal_ = matrix_.diagonal();
  }

  void multiply_reflections() {
    constexpr int kCachedColumns = 16;
    axes_.setIdentity(size_, size_);
    for (int first = 0; first < size_; first += kCachedColumns) {
      throw_if_cancelled();
      const int end = std::min(first + kCachedColumns, size_);
      for (int i = end - 2; i >= 0; --i) {
        const auto normal = matrix_.col(i).tail(size_ - i - 1);
        for (int column = std::max(first, i + 1); column < end; ++column) {
          auto axis = axes_.col(column).tail(normal.size());
          axis -= weights_[i] * normal.dot(axis) * normal;
        }
      }
    }
  }

  void diagonalise() {
    // The largest entry was 1, so the reflections have already erred by this much.
    const auto negligible = [&](int i) {
      const double near = std::abs(diagonal_[i]) + std::abs(diagonal_[i + 1]);
      return !(std::abs(beside_[i]) > kEpsilon * std::max(near, kEpsilon));
    };
    for (int last = size_ - 1; last > 0;) {
      throw_if_cancelled();
      int first = last;
      while (first > 0 && !negligible(first - 1)) --first;
      if (first > 0) beside_[first - 1] = 0;
      if (first == last) {
        --last;
      } else {
        sweep(first, last);
      }
    }
  }

  /// An implicit QR step with Wilkinson's shift, which always converges.
  void sweep(int first, int last) {
    const double half_gap = (diagonal_[last - 1] - diagonal_[last]) / 2;
    const double square = beside_[last - 1] * beside_[last - 1];
    const double shift =
        diagonal_[last] - square / (half_gap + std::copysign(std::sqrt(half_gap * half_gap + square), half_gap));
    double kept = diagonal_[first] - shift;
    double bulge = beside_[first];
    for (int i = first; i < last; ++i) {
      Eigen::JacobiRotation<double> rotation;
      rotation.makeGivens(kept, bulge);
      const double c = rotation.c();
      const double s = rotation.s();
      if (i > first) beside_[i - 1] = c * kept - s * bulge;
      const double upper = diagonal_[i];
      const double lower = diagonal_[i + 1];
      const double between = beside_[i];
      diagonal_[i] = c * c * upper - 2 * c * s * between + s * s * lower;
      diagonal_[i + 1] = s * s * upper + 2 * c * s * between + c * c * lower;
      kept = beside_[i] = c * s * (upper - lower) + (c * c - s * s) * between;
      if (i + 1 < last) {
        bulge = -s * beside_[i + 1];
        beside_[i + 1] *= c;
      }
      if (axes_.size() > 0) axes_.applyOnTheRight(i, i + 1, rotation);
    }
  }

  static constexpr double kEpsilon = std::numeric_limits<double>::epsilon();

  int size_;
  const Workers* watched_;
  Eigen::MatrixXd matrix_;
  double largest_;
  Eigen::VectorXd weights_;  ///< Of the reflections.
  Eigen::VectorXd diagonal_;
  Eigen::VectorXd beside_;  ///< The entries next to the diagonal.
  Eigen::MatrixXd axes_;
};

}  // namespace

PrincipalAxes principal_axes(std::span<const double> covariance, int size, const Workers* watched) {
  return EigenProblem(covariance, size, watched).solve(true);
}

std::vector<double> principal_variances(std::span<const double> covariance, int size, const Workers* watched) {
  return EigenProblem(covariance, size, watched).solve(false).variances;
}

}  // namespace julesz
