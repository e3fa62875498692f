// Small lattices by brute force, from the definitions in the public header alone.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "julesz/lattice.hpp"

namespace julesz {

inline double bond_energy(const LatticeOptions& options, int label, int other) {
  return label == other ? -options.coupling : options.model == SpinModel::kIsing ? options.coupling : 0;
}

inline double site_energy(const LatticeOptions& options, int label) {
  return label == 0 ? -options.field : options.model == SpinModel::kIsing ? options.field : 0;
}

/// Whether a bond leads from this place along a side to the next.
inline bool has_bond(const LatticeOptions& options, int place, int side) {
  return place + 1 < side || (options.edges == Edges::kPeriodic && side > 1);
}

inline double total_energy(const LatticeOptions& options, std::span<const std::uint8_t> labels) {
  const auto [width, height] = options.size;
  double energy = 0;
  for (int y = 0; y < height; ++y) {
    for (int x = 0; x < width; ++x) {
      const int label = labels[y * width + x];
      energy += site_energy(options, label);
      if (has_bond(options, x, width)) energy += bond_energy(options, label, labels[y * width + (x + 1) % width]);
      if (has_bond(options, y, height)) energy += bond_energy(options, label, labels[(y + 1) % height * width + x]);
    }
  }
  return energy;
}

inline Observation observe(const LatticeOptions& options, std::span<const std::uint8_t> labels) {
  const auto sites = static_cast<double>(labels.size());
  const double energy = total_energy(options, labels) / sites;
  std::array<std::uint16_t, kMaxStates> counts{};
  int commonest = 0;
  for (const int label : labels) commonest = std::max<int>(commonest, ++counts[label]);
  if (options.model == SpinModel::kIsing) return {energy, 2 * counts[0] / sites - 1};
  return {energy, (options.states * commonest / sites - 1) / (options.states - 1)};
}

/// Calls `visit(labels)` for every state, counting up with the first site as the lowest digit.
template <class Visit>
void for_each_state(const LatticeOptions& options, const Visit& visit) {
  std::vector<std::uint8_t> labels(options.size.area());
  for (std::size_t site = 0; site < labels.size();) {
    visit(std::span<const std::uint8_t>(labels));
    for (site = 0; site < labels.size() && labels[site] == options.states - 1; ++site) labels[site] = 0;
    if (site < labels.size()) ++labels[site];
  }
}

}  // namespace julesz
