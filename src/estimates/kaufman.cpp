// Kaufman's partition function for a torus of m rows and n columns, at strength K, is
//
//   Z = (2 sinh 2K)^(mn/2) / 2 * (sum of the four products of 2 cosh(m g_l / 2) or 2 sinh(m g_l / 2),
//                                 over the odd or the even l below 2n),
//
// where cosh g_l = cosh 2K coth 2K - cos(pi l / n), and g_0 is negative above the critical temperature.
// Here it is written in t = exp(-2K) with each product's growth taken out, so that nothing overflows or is singular.
#include <algorithm>
#include <cmath>
#include <numbers>

#include "estimates/ising_solutions.hpp"
#include "estimates/jet.hpp"

namespace julesz {
namespace {

using Real = Jet::Real;

/// The two products over the odd l, or over the even.
struct Sector {
  Jet growth = 0;  ///< The sum of log(4 t^2 sinh 2K) + |g_l|.
  Jet cosines = 1;
  Jet sines = 1;
};

Sector multiply_modes(const Jet& t, int rows, int columns, int parity) {
  const Jet scale = 2 * t * (1 - t * t);  // 4 t^2 sinh 2K
  const Jet order = 1 - t * t - 2 * t;    // Has the sign of g_0.
  const Real sign = order.value < 0 ? -1 : 1;
  Sector sector;
  for (int mode = parity; mode < 2 * columns; mode += 2) {
    const Real sine = std::sin(std::numbers::pi_v<Real> * mode / (2 * columns));
    const Jet gap = order * order + 2 * sine * sine * scale;  // scale (cosh g_l - 1)
    // The first mode's root is taken by hand, since its argument vanishes at the critical point.
    const Jet root = mode == 0 ? sign * order * (1 + t * t) : sqrt(gap * (gap + 2 * scale));
    const Jet eigenvalue = gap + scale + root;
    const Jet decay = pow(scale / eigenvalue, rows);
    sector.growth = sector.growth + log(eigenvalue);
    sector.cosines = sector.cosines * (1 + decay);
    sector.sines = sector.sines * (1 - decay) * (mode == 0 ? sign : 1);
  }
  return sector;
}

}  // namespace

ExactValues solve_torus(Size size, double strength) {
  const auto [columns, rows] = std::minmax(size.width, size.height);
  const Jet t = exp(-2 * Jet(strength, 1));
  const Sector odd = multiply_modes(t, rows, columns, 1);
  const Sector even = multiply_modes(t, rows, columns, 0);
  const Real half_rows = Real{0.5} * rows;
  const Jet even_weight = exp(half_rows * (even.growth - odd.growth));
  // log Z, less 2 K m n and a constant.
  const Jet logarithm =
      half_rows * odd.growth + log(odd.cosines + odd.sines + even_weight * (even.cosines + even.sines));
  const auto sites = static_cast<Real>(size.area());
  return {.finite_size = true,
          .energy = static_cast<double>(-2 - logarithm.slope / sites),
          .specific_heat = std::max(0.0, static_cast<double>(logarithm.curvature / sites * strength * strength))};
}

}  // namespace julesz
