#pragma once

#include <cmath>

namespace julesz {

/// A value with its first two derivatives, which arithmetic carries along. Finite differences would lose most digits.
struct Jet {
  using Real = long double;

  Jet(Real at, Real first = 0, Real second = 0) : value(at), slope(first), curvature(second) {}

  /// A function of this, given that function's value and derivatives at `value`.
  [[nodiscard]] Jet chain(Real at, Real first, Real second) const {
    return {at, first * slope, first * curvature + second * slope * slope};
  }

  friend Jet operator+(const Jet& a, const Jet& b) {
    return {a.value + b.value, a.slope + b.slope, a.curvature + b.curvature};
  }
  friend Jet operator-(const Jet& a, const Jet& b) {
    return {a.value - b.value, a.slope - b.slope, a.curvature - b.curvature};
  }
  friend Jet operator*(const Jet& a, const Jet& b) {
    return {a.value * b.value, a.slope * b.value + a.value * b.slope,
            a.curvature * b.value + 2 * a.slope * b.slope + a.value * b.curvature};
  }
  friend Jet operator/(const Jet& a, const Jet& b) {
    const Real inverse = 1 / b.value;
    return a * b.chain(inverse, -inverse * inverse, 2 * inverse * inverse * inverse);
  }
  friend Jet exp(const Jet& a) {
    const Real power = std::exp(a.value);
    return a.chain(power, power, power);
  }
  friend Jet log(const Jet& a) { return a.chain(std::log(a.value), 1 / a.value, -1 / (a.value * a.value)); }
  friend Jet sqrt(const Jet& a) {
    const Real root = std::sqrt(a.value);
    return a.chain(root, 1 / (2 * root), -1 / (4 * root * a.value));
  }
  /// For an exponent of 1 or more. The value may be zero.
  friend Jet pow(const Jet& a, int exponent) {
    if (exponent == 1) return a;
    const Real lower = std::pow(a.value, exponent - 2);
    return a.chain(lower * a.value * a.value, lower * a.value * exponent, lower * exponent * (exponent - 1));
  }

  Real value;
  Real slope;
  Real curvature;
};

}  // namespace julesz
