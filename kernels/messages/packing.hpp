// Moving one site's values into and out of the layout, by way of rows with no gaps. A `Team` shares out the labels:
// one thread on the CPU, and a few on a GPU.
#pragma once

#include "kernels/messages/operations.hpp"

namespace julesz {

/// `cost - least` without overflow.
template <class Cost>
JULESZ_RULE float cost_above(Cost cost, Cost least) {
  if constexpr (std::is_integral_v<Cost>) {
    const auto above = static_cast<std::uint32_t>(cost) - static_cast<std::uint32_t>(least);
    return cost == kForbidden<Cost> ? kForbidden<float> : static_cast<float>(above);
  } else {
    return cost - least;
  }
}

/// Slots off the grid get a site that can take only its first label, and so adds nothing to any sum.
template <class Cost, class Value, class Team>
JULESZ_RULE void pack_site(const PackGrid<Cost, Value>& job, int x, int y, std::int64_t slot, Value* __restrict row,
                           const Team& team) {
  const GridCosts<Cost>& costs = job.costs;
  const int labels = costs.labels;
  const CostScaling scaling = job.scaling;
  const auto packed = [&](float cost) {
    return static_cast<Value>((cost == kForbidden<float> ? scaling.forbidden : smaller(cost, scaling.unary_limit)) *
                              scaling.scale);
  };
  Cost least = 0;
  if (costs.contains(x, y)) {
    const Cost* unary = costs.unary_at(y * costs.width + x);
    std::int32_t key = order_key(std::numeric_limits<Cost>::max());
    for (int label = team.rank; label < labels; label += Team::kSize) key = smaller(key, order_key(unary[label]));
    least = from_order_key<Cost>(team.least(key));
    for (int label = team.rank; label < labels; label += Team::kSize)
      row[label] = packed(cost_above(unary[label], least));
  } else {
    for (int label = team.rank; label < labels; label += Team::kSize)
      row[label] = packed(label == 0 ? 0 : kForbidden<float>);
  }
  if (team.rank != 0) return;
  double weights = 0;
  JULESZ_UNROLL
  for (int axis = 0; axis < 2; ++axis) {
    const Cost weight = costs.weight(axis, x, y);
    job.grid.weights[axis][slot] = static_cast<Value>(smaller(static_cast<float>(weight), scaling.weight_limit));
    weights += weight;
  }
  job.grid.choices[slot] = 0;
  if (job.offsets != nullptr && costs.contains(x, y))
    job.offsets[y * costs.width + x] = least + weights * job.least_pair;
}

/// (x, y) is a coarse site.
template <class Cost, class Team>
JULESZ_RULE void coarsen_site(const CoarsenGrid<Cost>& job, int x, int y, const Team& team) {
  const GridCosts<Cost>& fine = job.costs;
  const int width = ceil_div(fine.width, 2);
  // Along an odd side the last site stands for its missing neighbour too.
  const int right = smaller(2 * x + 1, fine.width - 1);
  const int below = smaller(2 * y + 1, fine.height - 1);
  const Cost* upper[] = {fine.unary_at(2 * y * fine.width + 2 * x), fine.unary_at(2 * y * fine.width + right)};
  const Cost* lower[] = {fine.unary_at(below * fine.width + 2 * x), fine.unary_at(below * fine.width + right)};
  float* __restrict unary = job.unary + (std::int64_t{y} * width + x) * fine.labels;
  for (int label = team.rank; label < fine.labels; label += Team::kSize) {
    unary[label] = 0.5F * (as_real<float>(upper[0][label]) + as_real<float>(upper[1][label]) +
                           as_real<float>(lower[0][label]) + as_real<float>(lower[1][label]));
  }
  if (team.rank != 0) return;
  const auto mean = [](Cost a, Cost b) { return 0.5F * (static_cast<float>(a) + static_cast<float>(b)); };
  if (x + 1 < width) {
    job.weights[kRight][y * (width - 1) + x] =
        mean(fine.weight(kRight, right, 2 * y), fine.weight(kRight, right, below));
  }
  if (below + 1 < fine.height) {
    job.weights[kDown][y * width + x] = mean(fine.weight(kDown, 2 * x, below), fine.weight(kDown, right, below));
  }
}

/// An edge that is absent starts, and stays, at 0.
template <class Value, class Team>
JULESZ_RULE void inherit_message(const Value* parent, Value weight, int labels, Value* __restrict row,
                                 const Team& team) {
  for (int label = team.rank; label < labels; label += Team::kSize) row[label] = weight != 0 ? parent[label] : 0;
}

template <class Value>
JULESZ_RULE ReportSums collect_site(const CollectReport<Value>& job, int site, const Place& place) {
  const MessageGrid<Value>& grid = job.grid;
  job.labels[site] = static_cast<std::int32_t>(grid.choices[place.slot]);
  return {job.offsets[site], static_cast<double>(grid.terms[place.slot]),
          grid.beliefs == nullptr ? 0.0 : grid.changes[place.slot]};
}

}  // namespace julesz
