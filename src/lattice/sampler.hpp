#pragma once

#include "kernels/clusters/operations.hpp"
#include "kernels/gibbs/operations.hpp"
#include "lattice/layout.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {

/// The chance that Swendsen-Wang opens a bond between equal labels.
Odds<1> bond_odds(const LatticeOptions& options, double beta);

/// A run's weights and scratch on the device.
class Sampler {
 public:
  Sampler(Scheduler& scheduler, const LatticeOptions& options);

  /// The most device memory that a sampler holds.
  static std::int64_t bytes(const LatticeOptions& options);

  void enqueue(const Sweeps& batch);

 private:
  Scheduler& scheduler_;
  const LatticeOptions& options_;
  Buffer<GibbsWeights> weights_;
  Buffer<Odds<1>> odds_;
  Buffer<std::uint32_t> bonds_;
  Buffer<std::uint32_t> parents_;
  Buffer<std::uint32_t> fresh_labels_;
};

}  // namespace julesz
