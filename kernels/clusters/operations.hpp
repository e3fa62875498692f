// Swendsen-Wang sweeps for Potts models. Ising is the one with two states.
#pragma once

#include "kernels/components/operations.hpp"
#include "kernels/random/coins.hpp"
#include "kernels/spins/operations.hpp"

namespace julesz {

/// Opens each bond between equal labels with its temperature's odds, as the batch's first sweep would.
struct DrawBonds {
  static constexpr const char* kName = "clusters.draw_bonds";
  Sweeps sweeps;
  const Odds<1>* odds;
  Forest forest;      ///< Only its bonds are written.
  int first_replica;  ///< The run's number for lattice 0, which keys the draws.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// A sweep draws bonds, finds their components, draws a fresh label for every site, and gives each site its root's.
struct ClusterSweeps : DrawBonds {
  static constexpr const char* kName = "clusters.sweeps";
  std::uint32_t* fresh_labels;  ///< A slot for each site, with each lattice padded to whole words.

  JULESZ_RULE static std::int64_t fresh_words(const SpinPlanes& spins) {
    return (spins.sites() * spins.bits() + 31) >> 5;
  }
  [[nodiscard]] JULESZ_RULE std::int64_t fresh_words() const { return fresh_words(sweeps.spins); }
  [[nodiscard]] JULESZ_RULE std::uint32_t* fresh_in(int lattice) const {
    return fresh_labels + lattice * fresh_words();
  }

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

}  // namespace julesz
