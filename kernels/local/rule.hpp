// A site's new label. `Cells` is what works in step: one cell in a GPU thread, and a vector of them on the CPU.
// It has the types `Real` and `Whole`, with `load`, `store`, `truncated` and `any_positive` for them.
#pragma once

#include "kernels/common/exponential.hpp"
#include "kernels/local/operations.hpp"

namespace julesz {

/// What a forbidden pair costs. It swamps all other costs but is finite, so that a site with no allowed label takes one
/// with the fewest conflicts.
inline constexpr float kConflict = 0x1p110F;

/// Cell `index` of a plane takes this word of the block at this position. The plane is the draw.
JULESZ_RULE int random_position(int index) { return index / (4 * kTileCells) * kTileCells + index % kTileCells; }
JULESZ_RULE int random_word(int index) { return index / kTileCells % 4; }
inline constexpr int kSpareRandomBits = 9;

/// e^-x, with 0 in place of values below 1e-13, whose products would be slow denormal numbers.
template <class Real>
JULESZ_RULE Real boltzmann_weight(const Real& x) {
  const Real cutoff(30.0F);
  return if_less(x, cutoff, exp_of_negative(smaller(x, cutoff)), Real(0.0F));
}

/// The CPU fetches the next tile while it works out exponentials, or it would wait for memory and compute by turns.
template <class T>
JULESZ_RULE void fetch_next_tile([[maybe_unused]] const T* tile, [[maybe_unused]] int labels,
                                 [[maybe_unused]] int label) {
#ifndef __CUDA_ARCH__
  __builtin_prefetch(tile + (labels + label) * kTileCells);
#endif
}

/// Adds the edges of two directions to the energies in `from`, and returns the least sum.
template <class Cells, class Lookup, class Real = typename Cells::Real>
JULESZ_RULE Real add_edges(const UpdateLabels& job, const Lookup& lookup, int plane, std::int64_t cell,
                           int first_direction, const float* from, int from_stride, Column energies) {
  const PlaneCosts& costs = job.costs;
  Real weights[4];
  typename Cells::Whole neighbours[4];
  JULESZ_UNROLL
  for (int edge = 0; edge < 4; ++edge) {
    const int direction = first_direction + edge / 2;
    const std::int64_t offset = costs.planes.offset(plane, direction, edge % 2);
    weights[edge] = Cells::load(costs.weight(cell, direction, edge % 2, offset));
    neighbours[edge] = Cells::load(job.labels + cell + offset);
  }
  const Real zero(0.0F);
  Real least(kForbidden<float>);
  for (int label = 0; label < costs.planes.labels; ++label) {
    Real energy = Cells::load(from + label * from_stride);
    JULESZ_UNROLL
    for (int edge = 0; edge < 4; ++edge) {
      const Real cost = lookup(costs.tables[edge % 2], label, neighbours[edge]);
      energy = energy + if_equal(weights[edge], zero, zero, smaller(weights[edge] * cost, Real(kConflict)));
    }
    Cells::store(energy, energies[label]);
    least = smaller(least, energy);
  }
  return least;
}

/// Finds each label's energy given the neighbours, and returns the least.
template <class Cells, class Lookup, class Real = typename Cells::Real>
JULESZ_RULE Real local_energies(const UpdateLabels& job, const Lookup& lookup, int plane, std::int64_t cell,
                                Column energies) {
  const float* unary = job.costs.unary + job.costs.planes.in_tiles(cell);
  const Real least = add_edges<Cells>(job, lookup, plane, cell, kRight, unary, kTileCells, energies);
  if (job.costs.directions < kDirections) return least;
  return add_edges<Cells>(job, lookup, plane, cell, kDownRight, energies.first, energies.stride, energies);
}

/// The same for one cell of a model of large integers, less the least.
JULESZ_RULE void exact_local_energies(const UpdateLabels& job, int plane, int index, Column energies) {
  const GridCosts<std::int32_t>& costs = job.large;
  const Planes& planes = job.costs.planes;
  const int x = index % planes.pitch * 2 + (plane & 1);
  const int y = index / planes.pitch * 2 + (plane >> 1);
  if (!costs.contains(x, y)) {
    for (int label = 0; label < costs.labels; ++label) *energies[label] = 0;
    return;
  }
  int weights[2 * kDirections];
  int entries[2 * kDirections];
  JULESZ_UNROLL
  for (int edge = 0; edge < 2 * kDirections; ++edge) {
    const int direction = edge / 2;
    const int side = edge % 2;
    weights[edge] = costs.weight(direction, x - side * step_x(direction), y - side * step_y(direction));
    const std::int64_t other = planes.cell(x, y) + planes.offset(plane, direction, side);
    entries[edge] = weights[edge] == 0 ? 0 : job.labels[other] * (side == 0 ? 1 : costs.labels);
  }
  const std::int32_t* unary = costs.unary_at(y * costs.width + x);
  double least = kForbidden<double>;
  // The first pass finds the least, which the second takes away before it rounds.
  for (int pass = 0; pass < 2; ++pass) {
    for (int label = 0; label < costs.labels; ++label) {
      auto energy = as_real<double>(unary[label]);
      JULESZ_UNROLL
      for (int edge = 0; edge < 2 * kDirections; ++edge) {
        if (weights[edge] == 0) continue;
        const std::int32_t cost = costs.pairwise[entries[edge] + label * (edge % 2 == 0 ? costs.labels : 1)];
        energy += cost == kForbidden<std::int32_t> ? double{kConflict} : weights[edge] * cost;
      }
      least = smaller(least, energy);
      *energies[label] = static_cast<float>(energy - least);
    }
  }
}

/// A tie keeps the label that the site has. Returns whether any cell changed.
template <class Cells, class Real = typename Cells::Real>
JULESZ_RULE bool take_best_label(const UpdateLabels& job, std::int64_t cell, Column energies, const Real& least) {
  const Real kept(-1.0F);
  const Real current = to_float(Cells::load(job.labels + cell));
  Real best(float{kMaxGridLabels});
  for (int label = 0; label < job.costs.planes.labels; ++label) {
    const Real name(static_cast<float>(label));
    best = if_equal(Cells::load(energies[label]), least, smaller(best, if_equal(name, current, kept, name)), best);
  }
  Cells::store(Cells::truncated(if_equal(best, kept, current, best)), job.labels + cell);
  return Cells::any_positive(best - kept);
}

/// `random` is a random word less its spare bits.
template <class Cells, class Real = typename Cells::Real, class Whole = typename Cells::Whole>
JULESZ_RULE void draw_label(const UpdateLabels& job, std::int64_t cell, Column energies, const Real& least,
                            const Whole& random) {
  const int labels = job.costs.planes.labels;
  const std::int64_t tile = job.costs.planes.in_tiles(cell);
  Real total(0.0F);
  for (int label = 0; label < labels; ++label) {
    fetch_next_tile(job.costs.unary + tile, labels, label);
    if (job.tallies != nullptr) fetch_next_tile(job.tallies + tile, labels, label);
    total = total + boltzmann_weight((Cells::load(energies[label]) - least) * Real(job.inverse_temperature));
    Cells::store(total, energies[label]);
  }
  const Real uniform = (to_float(random) + Real(0.5F)) * Real(0x1p-23F);
  const Real target = uniform * total;
  Real passed(0.0F);
  for (int label = 0; label + 1 < labels; ++label) {
    passed = passed + if_less(target, Cells::load(energies[label]), Real(0.0F), Real(1.0F));
  }
  Cells::store(Cells::truncated(passed), job.labels + cell);
  if (job.tallies == nullptr) return;

  // Rounding at a random offset is unbiased, however few the votes.
  std::int32_t* tallies = job.tallies + tile;
  const Real votes(static_cast<float>(job.votes));
  const Real scale = votes / total;
  Whole given(0);
  for (int label = 0; label < labels; ++label) {
    const Real sum = Cells::load(energies[label]);
    const Whole due = Cells::truncated(if_equal(sum, total, votes, smaller(sum * scale + uniform, votes)));
    Cells::store(Cells::load(tallies + label * kTileCells) + (due - given), tallies + label * kTileCells);
    given = due;
  }
}

}  // namespace julesz
