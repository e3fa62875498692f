#pragma once

#include "kernels/fusion/operations.hpp"

namespace julesz {

JULESZ_RULE bool differs(const Fusion& job, int site) { return job.best[site] != job.proposal[site]; }

/// Sets one word of each plane of bonds.
JULESZ_RULE void bond_word(const Fusion& job, int word, int y) {
  const BondPlanes& bonds = job.regions.bonds;
  std::uint32_t right = 0;
  std::uint32_t down = 0;
  for (int x = 32 * word, end = smaller(x + 32, bonds.width); x < end; ++x) {
    const int site = y * bonds.width + x;
    if (!differs(job, site)) continue;
    job.losses[site] = 0;
    if (x + 1 < bonds.width && differs(job, site + 1)) right |= 1U << (x % 32);
    if (y + 1 < bonds.height && differs(job, site + bonds.width)) down |= 1U << (x % 32);
  }
  bonds.right(0, y)[word] = right;
  bonds.down(0, y)[word] = down;
}

/// Of a site where the labellings differ. An edge inside a region is shared by its ends.
template <class Cost>
JULESZ_RULE std::int64_t site_loss(const ChooseRegions<Cost>& job, int site) {
  constexpr double kMostUnits = 0x1p33;
  const GridCosts<Cost>& costs = job.costs;
  const int x = site % costs.width;
  const int y = site / costs.width;
  const auto energy = [&](const std::int32_t* labels) {
    double sum = as_real<double>(costs.unary_at(site)[labels[site]]);
    JULESZ_UNROLL
    for (int side = 0; side < 4; ++side) {
      const int axis = side % 2;
      const int back = side / 2;
      const Cost weight = costs.weight(axis, x - back * step_x(axis), y - back * step_y(axis));
      if (weight == 0) continue;
      const int step = axis == kRight ? 1 : costs.width;
      const int first = site - back * step;
      const bool is_inside = differs(job, back == 0 ? site + step : first);
      sum += (is_inside ? 0.5 : 1.0) * weight *
             as_real<double>(costs.pairwise[labels[first] * costs.labels + labels[first + step]]);
    }
    return sum;
  };
  const double before = energy(job.best);
  const double after = energy(job.proposal);
  return after == before
             ? 0
             : static_cast<std::int64_t>(clamped((after - before) * job.units_per_cost, -kMostUnits, kMostUnits));
}

JULESZ_RULE void keep_better(const Fusion& job, int site) {
  if (differs(job, site) && job.losses[job.regions.parents[site]] >= 0) job.proposal[site] = job.best[site];
}

}  // namespace julesz
