// A run's options as the kernels see them: every model is a Potts model.
#pragma once

#include "julesz/lattice.hpp"
#include "kernels/spins/operations.hpp"

namespace julesz {

inline SpinPlanes planes_of(const LatticeOptions& options, std::uint32_t* words = nullptr) {
  return {words,          options.size.width, options.size.height,
          options.states, options.lattices(), options.edges == Edges::kPeriodic};
}

/// s s' is 2 delta - 1, so Ising is the two-state Potts model with twice the coupling and field.
inline double potts_scale(const LatticeOptions& options) { return options.model == SpinModel::kIsing ? 2 : 1; }

Observation observe(const LatticeOptions& options, const Tally* tally);

/// Throws InvalidArgument unless Swendsen-Wang can sample the model.
void require_clusters(const LatticeOptions& options);

/// Throws InvalidArgument unless `lattice` is one of a valid, started run's.
void require_lattice(const LatticeRun& run, int lattice);

}  // namespace julesz
