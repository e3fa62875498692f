#include <algorithm>
#include <cmath>

#include "estimates/ising_solutions.hpp"
#include "julesz/lattice_statistics.hpp"

namespace julesz {
namespace {

/// Longer than the shorter side of any lattice that can be run.
constexpr int kMaxSolvedSide = 1 << 19;

bool is_solved_torus(const LatticeOptions& options) {
  const auto [shorter, longer] = std::minmax(options.size.width, options.size.height);
  if (options.edges != Edges::kPeriodic || shorter < 1 || shorter > kMaxSolvedSide) return false;
  // Flipping every other spin undoes a negative coupling, unless a ring of odd length frustrates it.
  const auto alternates = [](int side) { return side == 1 || side % 2 == 0; };
  return options.coupling >= 0 || (alternates(shorter) && alternates(longer));
}

}  // namespace

double critical_beta(SpinModel model, int states, double coupling) {
  const bool ising = model == SpinModel::kIsing;
  if (coupling == 0 || (!ising && (states < 2 || (states > 2 && coupling < 0)))) {
    return std::numeric_limits<double>::quiet_NaN();
  }
  return (ising ? std::log1p(std::sqrt(2.0)) / 2 : std::log1p(std::sqrt(states))) / std::abs(coupling);
}

std::optional<ExactValues> exact_values(const LatticeOptions& options, double beta) {
  // Two equal labels are (1 + s s') / 2, so Potts is Ising with half the coupling and a constant for each bond.
  const bool potts = options.model == SpinModel::kPotts;
  const double coupling = potts ? options.coupling / 2 : options.coupling;
  const double strength = beta * std::abs(coupling);
  if (options.states != 2 || options.field != 0 || beta < 0 || !std::isfinite(strength)) return std::nullopt;

  const ExactValues infinite = solve_infinite_lattice(strength);
  ExactValues values = is_solved_torus(options) ? solve_torus(options.size, strength) : infinite;
  values.magnetisation = coupling < 0 ? 0 : infinite.magnetisation;
  // Kaufman's torus has a bond, always satisfied, from each site to itself along a side of one.
  const int loops = values.finite_size ? int{options.size.width == 1} + int{options.size.height == 1} : 0;
  values.energy = std::abs(coupling) * (*values.energy + loops) - (potts ? coupling * (2 - loops) : 0);
  return values;
}

}  // namespace julesz
