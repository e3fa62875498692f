// Steps of `ForEachSite`, which go between a grid's arrays and its planes.
#pragma once

#include "kernels/local/planes.hpp"

namespace julesz {

template <class Cost>
JULESZ_RULE Cost least_unary(const GridCosts<Cost>& costs, int site) {
  const Cost* unary = costs.unary_at(site);
  Cost least = unary[0];
  for (int label = 1; label < costs.labels; ++label) least = smaller(unary[label], least);
  return least;
}

template <class Cost>
struct PackCosts {
  GridCosts<Cost> costs;
  int directions;
  float* unary;
  float* weights;

  JULESZ_RULE void operator()(const Planes& planes, int site, int x, int y) const {
    const std::int64_t cell = planes.cell(x, y);
    const Cost* from = costs.unary_at(site);
    const Cost least = least_unary(costs, site);
    float* to = unary + planes.in_tiles(cell);
    for (int label = 0; label < costs.labels; ++label) {
      if constexpr (std::is_integral_v<Cost>) {
        const std::uint32_t excess = static_cast<std::uint32_t>(from[label]) - static_cast<std::uint32_t>(least);
        to[label * kTileCells] = from[label] == kForbidden<Cost> ? kForbidden<float> : static_cast<float>(excess);
      } else {
        to[label * kTileCells] = from[label] - least;
      }
    }
    JULESZ_UNROLL
    for (int direction = 0; direction < kDirections; ++direction) {
      if (direction == directions) break;
      weights[direction * planes.cells() + cell] = static_cast<float>(costs.weight(direction, x, y));
    }
  }
};

struct PackLabels {
  const std::int32_t* of_sites;
  std::int32_t* of_cells;

  JULESZ_RULE void operator()(const Planes& planes, int site, int x, int y) const {
    of_cells[planes.cell(x, y)] = of_sites[site];
  }
};

struct UnpackLabels {
  const std::int32_t* of_cells;
  std::int32_t* of_sites;

  JULESZ_RULE void operator()(const Planes& planes, int site, int x, int y) const {
    of_sites[site] = of_cells[planes.cell(x, y)];
  }
};

/// Makes beliefs that were zero certain of the labels.
struct BelieveLabels {
  const std::int32_t* labels;
  float* beliefs;

  JULESZ_RULE void operator()(const Planes& planes, int site, int x, int y) const {
    beliefs[planes.in_tiles(planes.cell(x, y)) + labels[site] * kTileCells] = 1;
  }
};

/// Adds the early tallies to the late ones, and sets `disagree` if any two differ as shares by more than the tolerance.
struct JoinTallies {
  const std::int32_t* early;
  std::int32_t* late;
  double early_scale;
  double late_scale;
  double tolerance;
  std::int32_t* disagree;

  JULESZ_RULE void operator()(const Planes& planes, int /*site*/, int x, int y) const {
    double most = 0;
    for (int label = 0; label < planes.labels; ++label) {
      const std::int64_t at = planes.in_tiles(planes.cell(x, y)) + label * kTileCells;
      most = larger(most, __builtin_fabs(early[at] * early_scale - late[at] * late_scale));
      late[at] += early[at];
    }
    if (most > tolerance) raise_flag(disagree);
  }
};

/// Each site's likeliest label and, unless `marginals` is null, its shares times `scale`.
template <class Share>
struct UnpackShares {
  const Share* shares;
  double scale;
  std::int32_t* labels;
  float* marginals;

  JULESZ_RULE void operator()(const Planes& planes, int site, int x, int y) const {
    const Share* from = shares + planes.in_tiles(planes.cell(x, y));
    Share most = from[0];
    int best = 0;
    for (int label = 0; label < planes.labels; ++label) {
      const Share share = from[label * kTileCells];
      best = share > most ? label : best;
      most = larger(share, most);
      if (marginals != nullptr)
        marginals[std::int64_t{site} * planes.labels + label] = static_cast<float>(share * scale);
    }
    labels[site] = best;
  }
};

/// Puts back what `PackCosts` took from each site.
template <class Cost>
struct UnpackFreeEnergies {
  GridCosts<Cost> costs;
  const float* of_cells;
  double* of_sites;

  JULESZ_RULE void operator()(const Planes& planes, int site, int x, int y) const {
    of_sites[site] = static_cast<double>(least_unary(costs, site)) + of_cells[planes.cell(x, y)];
  }
};

}  // namespace julesz

/// For the explicit instances of each device.
#define JULESZ_FOR_EACH_CONVERSION(action)                                                                     \
  action(PackCosts<std::int32_t>) action(PackCosts<float>) action(PackLabels) action(UnpackLabels)             \
      action(BelieveLabels) action(JoinTallies) action(UnpackShares<std::int32_t>) action(UnpackShares<float>) \
          action(UnpackFreeEnergies<std::int32_t>) action(UnpackFreeEnergies<float>)
