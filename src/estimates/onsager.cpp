#include <algorithm>
#include <cmath>
#include <numbers>

#include "estimates/ising_solutions.hpp"

namespace julesz {
namespace {

using Real = long double;

constexpr Real kPi = std::numbers::pi_v<Real>;

struct EllipticIntegrals {
  Real first = 0;
  Real first_less_second = 0;
};

/// By the arithmetic-geometric mean. The library's take the modulus alone, which rounds to 1 near the critical point.
EllipticIntegrals complete_integrals(Real modulus, Real complement) {
  constexpr int kSteps = 12;
  Real arithmetic = 1;
  Real geometric = complement;
  Real gap = modulus;
  Real sum = gap * gap / 2;
  for (int step = 0; step < kSteps; ++step) {
    const Real mean = (arithmetic + geometric) / 2;
    geometric = std::sqrt(arithmetic * geometric);
    arithmetic = mean;
    gap = gap * gap / (4 * mean);
    sum += std::ldexp(gap * gap, step);
  }
  const Real first = kPi / (2 * arithmetic);
  return {first, first * sum};
}

}  // namespace

ExactValues solve_infinite_lattice(double strength) {
  // The closed forms are differences of nearly equal terms here, where the series' first is good to 11 digits.
  if (strength < 1e-6) return {.energy = -2 * strength, .specific_heat = 2 * strength * strength, .magnetisation = 0};
  const Real tangent = std::tanh(Real{2} * strength);
  const Real secant = 1 / std::cosh(Real{2} * strength);
  const Real order = 2 * tangent * tangent - 1;
  // No double is the critical point itself, and the magnetisation is already 0.01 at the next one.
  if (std::abs(order) < 1e-15L) return {.energy = -std::numbers::sqrt2, .magnetisation = 0};

  const auto [first, first_less_second] = complete_integrals(2 * tangent * secant, std::abs(order));
  const Real bracket = kPi / 2 + order * first;
  const Real heat = 4 / kPi * std::pow(strength / tangent, 2) * (first_less_second - secant * secant * bracket);
  return {.energy = static_cast<double>(-2 / kPi * bracket / tangent),
          .specific_heat = std::max(0.0, static_cast<double>(heat)),
          .magnetisation = order > 0 ? static_cast<double>(std::pow(1 - std::pow(secant / tangent, 4), 0.125L)) : 0};
}

}  // namespace julesz
