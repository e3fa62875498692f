// The shape of a labels x labels table of pairwise costs.
#pragma once

#include <algorithm>
#include <cstdlib>

namespace julesz {

/// Whether each cost is that of |a - b| in the first row.
bool depends_on_distance(const auto& table, int labels) {
  for (int a = 0; a < labels; ++a) {
    for (int b = 0; b < labels; ++b) {
      if (table[a * labels + b] != table[std::abs(a - b)]) return false;
    }
  }
  return true;
}

/// The distance between labels beyond which every cost is that of the table's corner.
int find_reach(const auto& table, int labels) {
  int reach = 0;
  for (int a = 0; a < labels; ++a) {
    for (int b = 0; b < labels; ++b) {
      if (table[a * labels + b] != table[labels - 1]) reach = std::max(reach, std::abs(a - b));
    }
  }
  return reach;
}

}  // namespace julesz
