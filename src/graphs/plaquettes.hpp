// The regions of Kikuchi's free energy on a pairwise graph.
#pragma once

#include <vector>

#include "graphs/model.hpp"

namespace julesz::graphs {

/// A plaquette's table grows as the fourth power of its labels.
inline constexpr int kMaxPlaquetteLabels = 8;

/// One variable or two that several outer regions share.
struct Overlap {
  std::vector<int> variables;
  std::vector<int> regions;
  int counting_number;
};

struct Regions {
  /// The scopes of the plaquettes, and of the edges and variables in none. Each rises.
  std::vector<std::vector<int>> outer;
  std::vector<Overlap> overlaps;
  /// Each variable's outer regions.
  std::vector<std::vector<int>> holders;
};

/// The plaquettes are cycles of four, chosen so that no two share three variables and no three share an edge.
/// On a grid of four or eight neighbours, or a torus of side 5 or more, they are its 2 x 2 blocks.
Regions find_regions(const Model& model);

}  // namespace julesz::graphs
