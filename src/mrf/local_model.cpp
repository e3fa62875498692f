#include "mrf/local_model.hpp"

#include <algorithm>
#include <cmath>

#include "mrf/pair_shape.hpp"

namespace julesz {
namespace {

template <class Cost>
int find_flat_distance(std::span<const Cost> table, int labels) {
  return depends_on_distance(table, labels) ? std::min(find_reach(table, labels) + 1, labels - 1) : -1;
}

/// Floats hold whole numbers up to 2^24, and a label whose unary excess is anywhere near that then never wins.
bool floats_are_exact(const Grid<std::int32_t>& grid, int directions) {
  return 2 * directions * grid.weight_range().magnitude() * grid.pairwise_range().magnitude() <= 0x1p22;
}

}  // namespace

template <class Cost>
LocalModel<Cost>::LocalModel(const Grid<Cost>& grid, std::span<const std::int32_t> start, LocalNeeds needs)
    : grid_(grid), scheduler_(grid.scheduler()) {
  const GridCosts<Cost>& source = grid.costs();
  const Planes planes{source.width, source.height, source.labels};
  const int directions = source.has_diagonals() ? kDirections : 2;
  const std::int64_t cells = planes.cells();
  // Each method holds its best labels, and the next to offer.
  grid.reserve(cells * (source.labels * (4 + needs.per_cell_label) + 4 * directions + 4) +
               std::int64_t{source.sites()} * (8 + needs.per_site) + 16 * std::ssize(grid.pairwise()));

  labels_ = scheduler_.allocate_zeroed<std::int32_t>(cells);
  unary_ = scheduler_.allocate_zeroed<float>(cells * source.labels);
  weights_ = scheduler_.allocate_zeroed<float>(cells * directions);
  update_ = {.costs = {planes, directions, unary_.data(), weights_.data()},
             .flat_from = find_flat_distance(grid.pairwise(), source.labels),
             .labels = labels_.data()};
  tables_ = place_tables(kForbidden<float>, update_.costs);
  if constexpr (std::is_integral_v<Cost>) {
    if (!floats_are_exact(grid, directions)) update_.large = source;
  }
  set_labels(grid.first_labels(start));
  convert(PackCosts<Cost>{source, directions, unary_.data(), weights_.data()});
}

template <class Cost>
Buffer<float> LocalModel<Cost>::place_tables(float forbidden, PlaneCosts& costs) const {
  const int labels = costs.planes.labels;
  const int entries = labels * labels;
  std::vector<float> both(2 * entries + PlaneCosts::kTablePadding);
  for (int entry = 0; entry < entries; ++entry) {
    both[entry] = std::min(static_cast<float>(grid_.pair_above_least(entry)), forbidden);
    both[entries + entry % labels * labels + entry / labels] = both[entry];
  }
  Buffer<float> tables = scheduler_.upload(both);
  const bool symmetric = std::equal(both.begin(), both.begin() + entries, both.begin() + entries);
  costs.tables[0] = tables.data();
  costs.tables[1] = tables.data() + (symmetric ? 0 : entries);
  return tables;
}

template <class Cost>
void LocalModel<Cost>::set_labels(const LabelBuffer& labels) {
  convert(PackLabels{labels.data(), labels_.data()});
}

template <class Cost>
LabelBuffer LocalModel<Cost>::labels() const {
  LabelBuffer labels = scheduler_.allocate<std::int32_t>(grid_.costs().sites());
  convert(UnpackLabels{labels_.data(), labels.data()});
  return labels;
}

template <class Cost>
bool LocalModel<Cost>::descend() {
  return sweep_changes(update_);
}

template <class Cost>
void LocalModel<Cost>::sample(double temperature, const Draws& draws, std::int32_t* tallies, int votes) {
  UpdateLabels update = update_;
  update.inverse_temperature = static_cast<float>(1 / temperature);
  update.draws = draws;
  update.tallies = tallies;
  update.votes = votes;
  sweep(update);
}

template class LocalModel<std::int32_t>;
template class LocalModel<float>;

}  // namespace julesz
