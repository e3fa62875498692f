// Takes the better of two labellings of a grid with four neighbours, in each connected region where they differ.
#pragma once

#include "kernels/components/operations.hpp"
#include "kernels/grid/costs.hpp"

namespace julesz {

struct Fusion {
  const std::int32_t* best;
  std::int32_t* proposal;  ///< Becomes the result.
  Forest regions;
  /// At each region's root, what the proposal adds to the energy. It is in whole units, so that order cannot matter.
  std::int64_t* losses;
};

/// Bonds neighbours at both of which the labellings differ, and clears the losses.
struct BondDifferences : Fusion {
  static constexpr const char* kName = "fusion.bond";

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Follows `LabelComponents`.
template <class Cost>
struct ChooseRegions : Fusion {
  static constexpr const char* kName = "fusion.choose";
  GridCosts<Cost> costs;
  double units_per_cost;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
