#pragma once

#include "kernels/fusion/operations.hpp"
#include "mrf/grid.hpp"

namespace julesz {

inline constexpr int kFusionBytesPerSite = 13;

/// In each connected region where they differ, gives `proposal` the labels of `best` unless its own cost less.
/// The grid has four neighbours. `typical_cost` sets the precision for floats, and is 0 if costs are whole.
template <class Cost>
void fuse(const Grid<Cost>& grid, const LabelBuffer& best, const LabelBuffer& proposal, double typical_cost) {
  Scheduler& scheduler = grid.scheduler();
  const GridCosts<Cost>& costs = grid.costs();
  BondPlanes bonds{nullptr, costs.width, costs.height};
  const auto words = scheduler.allocate<std::uint32_t>(2 * bonds.plane_words() + costs.sites());
  const auto losses = scheduler.allocate<std::int64_t>(costs.sites());
  bonds.words = words.data();
  const Fusion fusion{best.data(), proposal.data(), {bonds, words.data() + 2 * bonds.plane_words()}, losses.data()};
  // Whole costs are exact in halves.
  const double units_per_cost = std::is_integral_v<Cost> || typical_cost == 0 ? 2 : 0x1p14 / typical_cost;
  scheduler.enqueue(BondDifferences{fusion});
  scheduler.enqueue(LabelComponents{fusion.regions});
  scheduler.enqueue(ChooseRegions<Cost>{fusion, costs, units_per_cost});
}

}  // namespace julesz
