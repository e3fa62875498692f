#pragma once

#include "kernels/random/draws.hpp"
#include "kernels/spins/spin_planes.hpp"
#include "runtime/stream.hpp"
#include "runtime/workers.hpp"

namespace julesz {

/// Gives every site an independent, uniform label.
struct StartSpins {
  static constexpr const char* kName = "spins.start";
  SpinPlanes spins;
  bool is_random;
  std::uint64_t seed;
  int label;  ///< Of every site, otherwise.

  void run(const Workers& workers) const;
  void run(Stream stream) const;
};

/// Exact counts from one measurement of one lattice: first the bonds with equal labels, and then the sites with each
/// label from 1 on.
using Tally = unsigned long long;  // The type that CUDA's atomics take.

/// A batch of sweeps, whichever the sampler. Lattices are independent, so a device may take them in any order.
struct Sweeps {
  SpinPlanes spins;
  int replicas;  ///< Lattices for each entry of a sampler's weights.
  std::uint64_t seed;
  std::int64_t step;  ///< The first sweep's number in the run, which keys its draws.
  int count;
  int next_measured;  ///< The first sweep of the batch that is followed by a measurement.
  int measure_every;
  Tally* tallies;  ///< [measurement][lattice][state], all zero.

  [[nodiscard]] JULESZ_RULE Draws draws(Purpose purpose, int lattice) const {
    return {seed, purpose, static_cast<std::uint64_t>(step), static_cast<std::uint32_t>(lattice)};
  }
  [[nodiscard]] JULESZ_RULE bool is_measured() const { return next_measured == 0; }
  [[nodiscard]] JULESZ_RULE Tally* tally(int lattice) const { return tallies + lattice * spins.states; }

  /// Drops the first sweep.
  JULESZ_RULE void pop() {
    if (is_measured()) {
      tallies += spins.lattices * spins.states;
      next_measured = measure_every;
    }
    --next_measured;
    --count;
    ++step;
  }
};

/// Adds one lattice's counts to `tally`, on the CPU.
void take_census(const Workers& workers, const SpinPlanes& spins, int lattice, Tally* tally);

/// The CPU's way through a batch: lattices side by side, each calling `sweep(rest, lattice)` to the batch's end.
template <class Sweep>
void run_sweeps(const Workers& workers, const Sweeps& batch, const Sweep& sweep) {
  workers.for_each_range(batch.spins.lattices, 1, [&](std::int64_t index, std::int64_t /*end*/) {
    const auto lattice = static_cast<int>(index);
    for (Sweeps rest = batch; rest.count > 0; rest.pop()) {
      sweep(rest, lattice);
      if (rest.is_measured()) take_census(workers, rest.spins, lattice, rest.tally(lattice));
    }
  });
}

}  // namespace julesz
