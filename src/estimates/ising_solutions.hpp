// The solved cases of H = -sum s s', for each site. A strength is beta times the coupling, and is not negative.
#pragma once

#include "julesz/lattice_statistics.hpp"

namespace julesz {

/// Onsager's energy and specific heat, and Yang's magnetisation.
ExactValues solve_infinite_lattice(double strength);

/// Kaufman's energy and specific heat. On a side of one site, that site is its own neighbour.
/// The time is proportional to the shorter side.
ExactValues solve_torus(Size size, double strength);

}  // namespace julesz
