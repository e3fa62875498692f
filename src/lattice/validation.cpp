#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "julesz/errors.hpp"
#include "lattice/layout.hpp"
#include "runtime/require_range.hpp"

namespace julesz {
namespace {

void validate_size(const LatticeOptions& options) {
  const Size size = options.size;
  require_range("the lattice's width", size.width, 1, kMaxLatticeSide);
  require_range("the lattice's height", size.height, 1, kMaxLatticeSide);
  const std::int64_t most = options.states == 2 ? kMaxLatticeSites : kMaxLatticeSites / 8;
  if (round_up<std::int64_t>(size.width, 32) * round_up<std::int64_t>(size.height, 2) > most) {
    throw InvalidArgument(fmt::format("a {}x{} lattice is too large; the limit for {} states is {} sites", size.width,
                                      size.height, options.states, most));
  }
}

void validate_interactions(const LatticeOptions& options) {
  if (options.betas.empty()) throw InvalidArgument("at least one beta is needed");
  require_range("replicas", options.replicas, 1, kMaxLattices);
  require_range("the number of betas times replicas", std::ssize(options.betas) * options.replicas, 1, kMaxLattices);
  for (const double beta : options.betas) {
    if (!(beta >= 0) || std::isinf(beta)) {
      throw InvalidArgument(fmt::format("beta must be finite and not negative, not {}", beta));
    }
    require_range("beta times the coupling", beta * options.coupling, -kMaxInteraction, kMaxInteraction);
    require_range("beta times the field", beta * options.field, -kMaxInteraction, kMaxInteraction);
  }
}

/// The kernels rely on labels being in range and on padding being zero.
void validate_labels(const LatticeRun& run) {
  const SpinPlanes spins = planes_of(run.options);
  with_bits(spins, [&](auto bits) {
    const std::uint32_t* row = run.packed_labels.data();
    const int words = spins.row_words();
    std::uint32_t stray = 0;
    for (int plane = 0; plane < 2 * spins.lattices; ++plane) {
      for (int pair = 0; pair < spins.pairs(); ++pair, row += words) {
        stray |= row[words - 1] & ~slots_between<bits>(words - 1, 0, spins.width);
        if (2 * pair + 1 < spins.height) continue;
        for (int word = 0; word < words; ++word) stray |= row[word] & ~slots_of_parity<bits>(plane % 2);
      }
    }
    std::uint8_t greatest = 0;
    if constexpr (bits == 8) {
      for (const std::byte label : std::as_bytes(std::span(run.packed_labels))) {
        greatest = std::max(greatest, static_cast<std::uint8_t>(label));
      }
    }
    if (stray != 0 || greatest >= spins.states) throw InvalidArgument("the run holds labels that its lattice cannot");
  });
}

}  // namespace

void require_clusters(const LatticeOptions& options) {
  if (options.field != 0) throw InvalidArgument("Swendsen-Wang clusters cannot take a field; use the Gibbs sampler");
  if (options.coupling < 0) {
    throw InvalidArgument("Swendsen-Wang clusters cannot take a negative coupling; use the Gibbs sampler");
  }
  if (options.size.area() > kMaxComponentSites) {
    throw InvalidArgument(
        fmt::format("Swendsen-Wang clusters take at most {} sites; use the Gibbs sampler", kMaxComponentSites));
  }
}

void require_lattice(const LatticeRun& run, int lattice) {
  require_range("the lattice's number", lattice, 0, run.options.lattices() - 1);
  if (run.packed_labels.empty()) throw InvalidArgument("the run has not started");
  validate_size(run.options);
  if (std::ssize(run.packed_labels) != planes_of(run.options).total_words()) {
    throw InvalidArgument("the run's labels do not fit its options");
  }
}

void validate(const LatticeOptions& options) {
  if (options.model > SpinModel::kPotts || options.sampler > LatticeSampler::kSwendsenWang ||
      options.start > LatticeStart::kOrdered || options.edges > Edges::kOpen) {
    throw InvalidArgument("unknown lattice model, sampler, start or edges");
  }
  if (options.model == SpinModel::kIsing && options.states != 2) {
    throw InvalidArgument(fmt::format("the Ising model has 2 states, not {}", options.states));
  }
  require_range("the number of states, q,", options.states, 2, kMaxStates);
  validate_size(options);
  validate_interactions(options);
  require_range("the burn-in", options.burn_in, 0, kMaxSweeps);
  require_range("sweeps", options.sweeps, 0, kMaxSweeps);
  require_range("the sweeps between measurements", options.measure_every, 0, kMaxSweeps);
  if (options.sampler == LatticeSampler::kSwendsenWang) require_clusters(options);
}

void validate(const LatticeRun& run) {
  validate(run.options);
  require_range("the sweeps done", run.sweeps_done, 0, run.options.total_sweeps());
  if (std::ssize(run.series) != run.options.measurements_after(run.sweeps_done) * run.options.lattices()) {
    throw InvalidArgument("the run's measurements do not fit its options");
  }
  if (run.packed_labels.empty() && run.sweeps_done == 0) return;
  require_lattice(run, 0);
  validate_labels(run);
}

}  // namespace julesz
