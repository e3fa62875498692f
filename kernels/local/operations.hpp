// ICM, Gibbs sampling and mean field on any grid model, one colour at a time.
#pragma once

#include "kernels/local/conversions.hpp"
#include "kernels/random/draws.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

template <class Step>
struct ForEachSite {
  static constexpr const char* kName = "local.convert";
  Planes planes;
  Step step;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

struct UpdateLabels {
  static constexpr const char* kName = "local.labels";
  PlaneCosts costs;
  /// If a cost depends only on the distance between labels, the distance from which it is constant; otherwise -1.
  int flat_from;
  /// Integers whose sums a float would round. If it has any, they are summed from here, in doubles.
  GridCosts<std::int32_t> large;
  Colour colour;
  std::int32_t* labels;  ///< Of each cell.

  /// Unless this is null, each site takes its best label, and a site that changes sets it to 1.
  std::int32_t* changed = nullptr;

  /// Otherwise each site draws a label. Each four tiles of a plane share their blocks: see `random_position`.
  float inverse_temperature = 0;
  Draws draws{};
  /// Tiles, or null. Each site shares `votes` out among its labels, by the probabilities that it drew from.
  std::int32_t* tallies = nullptr;
  int votes = 0;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

struct MeanField {
  static constexpr const char* kName = "local.mean-field";
  PlaneCosts costs;  ///< Its tables are finite, and one and the same if they are symmetric.
  /// Labels more than `reach` apart all cost `far_cost`.
  int reach;
  float far_cost;
  float temperature;
  float tolerance;
  float* beliefs;         ///< Tiles.
  std::int32_t* changed;  ///< A belief that moves by more than the tolerance sets it to 1.
  Colour colour{};
  /// Unless this is null, the beliefs stay, and it takes the free energy of each cell and the edges that start there.
  float* free_energies = nullptr;

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
