#include "mrf/grid.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

constexpr std::array<std::string_view, kDirections> kWeightNames = {"weight_right", "weight_down", "weight_down_right",
                                                                    "weight_down_left"};
// Leaves room for the solvers' sums, at the lowest temperature.
constexpr double kLargestFloatCost = 1e30F;

std::string describe(int width, int height, int labels) {
  return fmt::format("a {}x{} grid with {} labels", width, height, labels);
}

template <class Cost>
std::array<std::span<const Cost>, kDirections> weights_of(const GridModel<Cost>& model) {
  return {model.weight_right, model.weight_down, model.weight_down_right, model.weight_down_left};
}

template <class Cost>
void check_shapes(const GridModel<Cost>& model) {
  const auto [width, height] = model.size;
  if (width < 1 || height < 1 || model.size.area() > kMaxGridSites) {
    throw InvalidArgument(fmt::format("a grid must have 1 to {} sites, not {}x{}", kMaxGridSites, width, height));
  }
  if (model.labels < 1 || model.labels > kMaxGridLabels) {
    throw InvalidArgument(fmt::format("a grid must have 1 to {} labels, not {}", kMaxGridLabels, model.labels));
  }
  const auto require = [&](std::string_view name, std::span<const Cost> array, std::int64_t count) {
    if (std::ssize(array) == count) return;
    throw InvalidArgument(fmt::format("{} has {} values, but {} needs {}", name, array.size(),
                                      describe(width, height, model.labels), count));
  };
  require("unary", model.unary, model.size.area() * model.labels);
  require("pairwise", model.pairwise, std::int64_t{model.labels} * model.labels);
  for (int direction = 0; const std::span<const Cost> weights : weights_of(model)) {
    if (!weights.empty()) require(kWeightNames[direction], weights, GridCosts<Cost>{width, height}.edges(direction));
    ++direction;
  }
}

}  // namespace

template <class Cost>
Grid<Cost>::Grid(Scheduler& scheduler, const GridModel<Cost>& model)
    : scheduler_(scheduler), costs_{model.size.width, model.size.height, model.labels} {
  check_shapes(model);
  pairwise_.assign_range(model.pairwise);
  std::size_t bytes =
      (scheduler.on_gpu(model.unary.data()) ? 0 : model.unary.size_bytes()) + model.pairwise.size_bytes();
  for (const std::span<const Cost> weights : weights_of(model)) bytes += weights.size_bytes();
  const std::int64_t label_bytes = model.size.area() * std::int64_t{sizeof(std::int32_t)};
  scheduler.begin_job(describe(costs_.width, costs_.height, costs_.labels),
                      {.device = label_bytes, .host = label_bytes, .shared = static_cast<std::int64_t>(bytes)});

  const auto place = [this](std::span<const Cost> array) {
    return array.empty() ? nullptr : arrays_.emplace_back(scheduler_.share(array)).data();
  };
  costs_.unary = place(model.unary);
  costs_.pairwise = place(model.pairwise);
  std::ranges::transform(weights_of(model), costs_.weights, place);
  survey_all();
}

template <class Cost>
Grid<Cost>::Grid(Scheduler& scheduler, const GridCosts<Cost>& costs, std::vector<Cost> pairwise)
    : scheduler_(scheduler), costs_(costs), pairwise_(std::move(pairwise)) {
  costs_.pairwise = arrays_.emplace_back(scheduler.share(std::span<const Cost>(pairwise_))).data();
  survey_all();
}

template <class Cost>
void Grid<Cost>::survey_all() {
  unary_range_ = survey(costs_.unary, std::int64_t{costs_.sites()} * costs_.labels, "unary");
  pairwise_range_ = survey(costs_.pairwise, std::ssize(pairwise_), "pairwise");
  for (int direction = 0; direction < kDirections; ++direction) {
    const std::int64_t edges = costs_.edges(direction);
    if (edges == 0) continue;
    if (costs_.weights[direction] != nullptr) {
      weight_range_.add(survey(costs_.weights[direction], edges, kWeightNames[direction]));
      if (weight_range_.forbids) throw InvalidArgument(fmt::format("{} must be finite", kWeightNames[direction]));
    } else if (direction <= kDown) {
      weight_range_.add({.lowest = 1, .highest = 1});
    }
  }
  if (costs_.sites() == 1) weight_range_ = {.lowest = 0, .highest = 0};

  if (pairwise_range_.forbids && weight_range_.lowest < 0) {
    throw InvalidArgument("weights cannot be negative while pairwise holds infinite costs");
  }
  const double product = pairwise_range_.magnitude() * weight_range_.magnitude();
  if (product >= (std::is_integral_v<Cost> ? kForbidden<std::int32_t> : kLargestFloatCost)) {
    throw InvalidArgument(
        fmt::format("a weight times a pairwise cost reaches {:g}, which overflows; scale the costs down", product));
  }
  if (unary_range_.forbids) require_a_label_everywhere();
}

template <class Cost>
CostRange<Cost> Grid<Cost>::survey(const Cost* costs, std::int64_t count, std::string_view name) const {
  const auto parts = scheduler_.allocate<CostRange<Cost>>(ceil_div(count, SurveyCosts<Cost>::kCostsPerPart));
  scheduler_.enqueue(SurveyCosts<Cost>{costs, count, parts.data()});
  CostRange<Cost> range;
  for (std::int64_t begin = 0; const CostRange<Cost>& part : scheduler_.download(parts)) {
    if (part.has_nan) {
      const auto near =
          scheduler_.download(costs + begin, std::min<std::int64_t>(count - begin, SurveyCosts<Cost>::kCostsPerPart));
      const auto index = std::ranges::find_if(near, [](Cost cost) { return std::isnan(cost); }) - near.begin();
      throw InvalidArgument(fmt::format("{} holds NaN, at flat index {}", name, begin + index));
    }
    range.add(part);
    begin += SurveyCosts<Cost>::kCostsPerPart;
  }
  if (range.magnitude() > kLargestFloatCost) {
    throw InvalidArgument(fmt::format("{} holds {}, which overflows; costs lie within {:g} of 0, or are +infinity",
                                      name, range.lowest < -kLargestFloatCost ? range.lowest : range.highest,
                                      kLargestFloatCost));
  }
  return range;
}

template <class Cost>
void Grid<Cost>::require_a_label_everywhere() const {
  GridCosts<Cost> alone = costs_;
  const Buffer<Cost> free_pairs = scheduler_.allocate_zeroed<Cost>(std::ssize(pairwise_));
  alone.pairwise = free_pairs.data();
  const std::vector<double> parts = energy_parts(alone, first_labels());
  const auto part = std::ranges::find(parts, std::numeric_limits<double>::infinity());
  if (part == parts.end()) return;
  for (auto site = static_cast<int>(part - parts.begin()) * SumEnergy<Cost>::kSitesPerPart;; ++site) {
    if (std::ranges::min(scheduler_.download(costs_.unary_at(site), costs_.labels)) != kForbidden<Cost>) continue;
    throw InvalidArgument(
        fmt::format("unary forbids every label at x = {}, y = {}", site % costs_.width, site / costs_.width));
  }
}

template <class Cost>
double Grid<Cost>::total_weight() const {
  const LabelBuffer labels = first_labels();
  const auto energy_with = [&](Cost pair) {
    const Buffer<Cost> table = scheduler_.upload(std::vector<Cost>(pairwise_.size(), pair));
    GridCosts<Cost> flat = costs_;
    flat.pairwise = table.data();
    const std::vector<double> parts = energy_parts(flat, labels);
    return std::accumulate(parts.begin(), parts.end(), 0.0);
  };
  return energy_with(1) - energy_with(0);
}

template <class Cost>
void Grid<Cost>::reserve(std::int64_t bytes) const {
  scheduler_.extend_job(describe(costs_.width, costs_.height, costs_.labels), bytes);
}

template <class Cost>
LabelBuffer Grid<Cost>::first_labels(std::span<const std::int32_t> start) const {
  if (start.empty()) {
    LabelBuffer labels = scheduler_.allocate<std::int32_t>(costs_.sites());
    scheduler_.enqueue(CheapestLabels<Cost>{costs_, labels.data()});
    return labels;
  }
  if (std::ssize(start) != costs_.sites()) {
    throw InvalidArgument(fmt::format("the labelling has {} labels, for {} sites", start.size(), costs_.sites()));
  }
  if (const auto [low, high] = std::ranges::minmax(start); low < 0 || high >= costs_.labels) {
    throw InvalidArgument(fmt::format("labels must be from 0 to {}, not {}", costs_.labels - 1, low < 0 ? low : high));
  }
  return scheduler_.upload(start);
}

template <class Cost>
std::vector<double> Grid<Cost>::energy_parts(const GridCosts<Cost>& costs, const LabelBuffer& labels) const {
  const auto parts = scheduler_.allocate<double>(ceil_div(costs.sites(), SumEnergy<Cost>::kSitesPerPart));
  scheduler_.enqueue(SumEnergy<Cost>{costs, labels.data(), parts.data()});
  return scheduler_.download(parts);
}

template <class Cost>
double Grid<Cost>::energy(const LabelBuffer& labels) const {
  const std::vector<double> parts = energy_parts(costs_, labels);
  return std::accumulate(parts.begin(), parts.end(), 0.0);
}

template class Grid<std::int32_t>;
template class Grid<float>;

}  // namespace julesz
