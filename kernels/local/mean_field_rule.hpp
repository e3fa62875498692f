// A site's new beliefs. Here `Cells` also has a `Reader` of tiles, for cells that may lie across two of them.
#pragma once

#include "kernels/local/rule.hpp"

namespace julesz {

/// Adds the weighted beliefs of the neighbours on one side, in two directions, to `sums`.
template <class Cells, class Real = typename Cells::Real>
JULESZ_RULE void add_beliefs(const MeanField& job, int plane, std::int64_t cell, int direction, int side, Column sums) {
  const Planes& planes = job.costs.planes;
  const std::int64_t first = planes.offset(plane, direction, side);
  const std::int64_t second = planes.offset(plane, direction + 1, side);
  const Real first_weight = Cells::load(job.costs.weight(cell, direction, side, first));
  const Real second_weight = Cells::load(job.costs.weight(cell, direction + 1, side, second));
  const typename Cells::Reader first_beliefs(job.beliefs, planes, cell + first);
  const typename Cells::Reader second_beliefs(job.beliefs, planes, cell + second);
  for (int label = 0; label < planes.labels; ++label) {
    const Real sum = first_weight * first_beliefs[label] + second_weight * second_beliefs[label];
    Cells::store(Cells::load(sums[label]) + sum, sums[label]);
  }
}

/// Adds the table times `sums` to `fields`. What lies outside the band is summed from each end, and not taken from a
/// total, since it may be tiny beside the total and have a huge cost.
template <class Cells, class Real = typename Cells::Real>
JULESZ_RULE void add_product(const MeanField& job, const float* table, Column sums, Column fields) {
  const int labels = job.costs.planes.labels;
  const Real far_cost(job.far_cost);
  Real above(0.0F);
  for (int label = labels - job.reach - 2; label >= 0; --label) {
    above = above + Cells::load(sums[label + job.reach + 1]);
    Cells::store(Cells::load(fields[label]) + far_cost * above, fields[label]);
  }
  Real below(0.0F);
  for (int label = 0; label < labels; ++label) {
    if (label > job.reach) below = below + Cells::load(sums[label - job.reach - 1]);
    Real field = Cells::load(fields[label]) + far_cost * below;
    const int last = smaller(label + job.reach, labels - 1);
    for (int other = larger(label - job.reach, 0); other <= last; ++other) {
      field = field + Real(table[label * labels + other]) * Cells::load(sums[other]);
    }
    Cells::store(field, fields[label]);
  }
}

template <class Cells>
JULESZ_RULE void clear(Column column, int labels) {
  for (int label = 0; label < labels; ++label) Cells::store(typename Cells::Real(0.0F), column[label]);
}

/// Each label's expected pairwise cost, over the edges of the first `sides` sides.
template <class Cells>
JULESZ_RULE void find_fields(const MeanField& job, int plane, std::int64_t cell, int sides, Column sums,
                             Column fields) {
  const PlaneCosts& costs = job.costs;
  const bool symmetric = costs.tables[0] == costs.tables[1];
  clear<Cells>(fields, costs.planes.labels);
  JULESZ_UNROLL
  for (int side = 0; side < 2; ++side) {
    if (side == sides) break;
    if (side == 0 || !symmetric) clear<Cells>(sums, costs.planes.labels);
    add_beliefs<Cells>(job, plane, cell, kRight, side, sums);
    if (costs.directions == kDirections) add_beliefs<Cells>(job, plane, cell, kDownRight, side, sums);
    if (side + 1 == sides || !symmetric)
      add_product<Cells>(job, side == 0 ? costs.tables[0] : costs.tables[1], sums, fields);
  }
}

/// Returns whether any belief moved by more than the tolerance.
template <class Cells, class Real = typename Cells::Real>
JULESZ_RULE bool update_beliefs(const MeanField& job, std::int64_t cell, Column fields) {
  const int labels = job.costs.planes.labels;
  const float* unary = job.costs.unary + job.costs.planes.in_tiles(cell);
  float* beliefs = job.beliefs + job.costs.planes.in_tiles(cell);
  Real least(kForbidden<float>);
  for (int label = 0; label < labels; ++label) {
    const Real energy = Cells::load(unary + label * kTileCells) + smaller(Cells::load(fields[label]), Real(kConflict));
    Cells::store(energy, fields[label]);
    least = smaller(least, energy);
  }
  const Real inverse_temperature(1 / job.temperature);
  Real total(0.0F);
  for (int label = 0; label < labels; ++label) {
    fetch_next_tile(unary, labels, label);
    fetch_next_tile(beliefs, labels, label);
    const Real weight = boltzmann_weight((Cells::load(fields[label]) - least) * inverse_temperature);
    Cells::store(weight, fields[label]);
    total = total + weight;
  }
  const Real scale = Real(1.0F) / total;
  Real moved(0.0F);
  for (int label = 0; label < labels; ++label) {
    const Real belief = Cells::load(fields[label]) * scale;
    const Real old = Cells::load(beliefs + label * kTileCells);
    moved = larger(moved, larger(belief - old, old - belief));
    Cells::store(belief, beliefs + label * kTileCells);
  }
  return Cells::any_positive(moved - Real(job.tolerance));
}

template <class Cells, class Real = typename Cells::Real>
JULESZ_RULE void measure_free_energy(const MeanField& job, std::int64_t cell, Column fields) {
  const std::int64_t first = job.costs.planes.in_tiles(cell);
  const Real zero(0.0F);
  Real sum = zero;
  for (int label = 0; label < job.costs.planes.labels; ++label) {
    const Real belief = Cells::load(job.beliefs + first + label * kTileCells);
    const Real energy = Cells::load(job.costs.unary + first + label * kTileCells) + Cells::load(fields[label]);
    sum = sum + if_equal(belief, zero, zero, belief * (energy + Real(job.temperature) * logarithm(belief)));
  }
  Cells::store(sum, job.free_energies + cell);
}

/// Returns whether any belief moved by more than the tolerance.
template <class Cells>
JULESZ_RULE bool mean_field_step(const MeanField& job, int plane, int index, Column sums, Column fields) {
  const std::int64_t cell = job.costs.planes.first_cell(plane) + index;
  find_fields<Cells>(job, plane, cell, job.free_energies == nullptr ? 2 : 1, sums, fields);
  if (job.free_energies == nullptr) return update_beliefs<Cells>(job, cell, fields);
  measure_free_energy<Cells>(job, cell, fields);
  return false;
}

}  // namespace julesz
