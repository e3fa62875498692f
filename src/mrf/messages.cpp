// BP and TRW-S on a grid: the coarse-to-fine start, the iterations, and when to stop.
#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "julesz/errors.hpp"
#include "mrf/fusion.hpp"
#include "mrf/message_units.hpp"
#include "mrf/solvers.hpp"

namespace julesz {
namespace {

/// One grid of the pyramid, laid out.
template <class Value>
class Level {
 public:
  Level(Scheduler& scheduler, const SiteLayout& layout, int labels, bool has_beliefs) : view_{layout, labels} {
    const auto take = [&](std::int64_t count) {
      return buffers_.emplace_back(scheduler.allocate<Value>(count)).data();
    };
    for (Value** rows : {&view_.messages[0], &view_.messages[1], &view_.unary}) *rows = take(layout.values());
    for (Value** plane : {&view_.weights[0], &view_.weights[1], &view_.choices, &view_.terms, &view_.changes}) {
      *plane = take(layout.slots());
    }
    if (has_beliefs) view_.beliefs = buffers_.emplace_back(scheduler.allocate_zeroed<Value>(layout.values())).data();
  }

  static std::int64_t bytes(const SiteLayout& layout, bool has_beliefs) {
    return ((has_beliefs ? 4 : 3) * layout.values() + 5 * layout.slots()) * std::int64_t{sizeof(Value)};
  }

  void clear_messages(Scheduler& scheduler) const {
    for (int axis = 0; axis < 2; ++axis) scheduler.zero(buffers_[axis], buffers_[axis].size());
  }

  [[nodiscard]] const MessageGrid<Value>& view() const { return view_; }

 private:
  std::vector<Buffer<Value>> buffers_;
  MessageGrid<Value> view_;
};

template <class Cost, class Value>
class MessageSolver {
 public:
  MessageSolver(const Grid<Cost>& grid, Search& search, MessageRule rule, const MessageUnits& units)
      : grid_(grid),
        scheduler_(grid.scheduler()),
        search_(search),
        units_(units),
        rule_(rule),
        checkerboard_(rule != MessageRule::kReweighted && search.options().schedule == Schedule::kCheckerboard) {
    const GridCosts<Cost>& costs = grid.costs();
    grid.reserve(bytes_needed());
    table_ = scheduler_.upload(std::vector<Value>(units.table.begin(), units.table.end()));
    pair_ = {units.shape, units.radius, costs.labels, static_cast<Value>(units.table[costs.labels - 1]),
             {},          table_.data()};
    for (int distance = 0; distance <= pair_.kNear; ++distance) {
      pair_.near[distance] = static_cast<Value>(units.table[std::min(distance, costs.labels - 1)]);
    }
    counters_ = scheduler_.allocate<int>(costs.height + 1);
    offsets_ = scheduler_.allocate<double>(costs.sites());
  }

  GridResult run() {
    const Level<Value> level = start(grid_.costs(), 0);
    GridResult result{scheduler_.allocate<std::int32_t>(grid_.costs().sites())};
    LabelBuffer labels = scheduler_.allocate<std::int32_t>(grid_.costs().sites());
    std::int64_t next_report = 1;
    double energy = 0;
    while (search_.next_iteration()) {
      const std::int64_t iteration = search_.iteration();
      const bool reports = iteration >= next_report || iteration == search_.iteration_limit() || search_.out_of_time();
      iterate(level, reports);
      if (!reports) continue;
      const ReportSums sums = collect(level, labels);
      // Decoded labels waver from place to place long after the bound has settled.
      if (rule_ != MessageRule::kSumProduct && iteration > 1) fuse(grid_, result.labels, labels, units_.typical_cost);
      energy = grid_.energy(labels);
      if (rule_ == MessageRule::kSumProduct || search_.offer(energy)) std::swap(result.labels, labels);
      const bool is_calm = rule_ == MessageRule::kReweighted ? judge_bound(sums) : judge_beliefs(sums);
      next_report = iteration + (is_calm ? 1 : std::min<std::int64_t>(3 + iteration / 8, 10));
    }
    if constexpr (std::is_same_v<Value, float>) {
      if (rule_ == MessageRule::kSumProduct) {
        search_.offer(energy);
        result.marginals = scheduler_.allocate<float>(std::int64_t{grid_.costs().sites()} * grid_.costs().labels);
        scheduler_.enqueue(UnpackBeliefs{level.view(), result.marginals.data()});
      }
    }
    return result;
  }

 private:
  [[nodiscard]] SiteLayout layout_of(int width, int height) const {
    return scheduler_.ask(WhichLayout{width, height, grid_.costs().labels, sizeof(Value), checkerboard_});
  }

  [[nodiscard]] bool has_beliefs(int depth) const { return depth == 0 && rule_ != MessageRule::kReweighted; }

  /// Merging sites makes sense only where neighbours like to agree.
  [[nodiscard]] bool has_coarser(int width, int height, int depth) const {
    constexpr int kLeastSide = 32;
    return units_.shape != PairShape::kTable && depth < search_.options().coarse_levels &&
           std::min(width, height) >= kLeastSide;
  }

  [[nodiscard]] std::int64_t bytes_needed() const {
    const GridCosts<Cost>& costs = grid_.costs();
    const auto floats = [&](Size size) { return size.area() * (costs.labels + 2) * std::int64_t{sizeof(float)}; };
    Size size{costs.width, costs.height};
    std::int64_t bytes =
        (16 + kFusionBytesPerSite) * size.area() + (rule_ == MessageRule::kSumProduct ? floats(size) : 0);
    for (int depth = 0;; ++depth) {
      bytes += Level<Value>::bytes(layout_of(size.width, size.height), has_beliefs(depth));
      if (!has_coarser(size.width, size.height, depth)) return bytes;
      size = {ceil_div(size.width, 2), ceil_div(size.height, 2)};
      bytes += floats(size);
    }
  }

  /// Lays out `costs`, with first messages from the coarser grids.
  template <class LevelCost>
  Level<Value> start(const GridCosts<LevelCost>& costs, int depth) {  // NOLINT(misc-no-recursion)
    Level<Value> level(scheduler_, layout_of(costs.width, costs.height), costs.labels, has_beliefs(depth));
    CostScaling scaling = units_.scaling;
    if (depth > 0) scaling.unary_limit = scaling.forbidden = units_.coarse_limit;
    scheduler_.enqueue(PackGrid<LevelCost, Value>{costs, level.view(), scaling, grid_.least_pair(),
                                                  depth == 0 ? offsets_.data() : nullptr});
    if (!has_coarser(costs.width, costs.height, depth)) {
      level.clear_messages(scheduler_);
      return level;
    }
    GridCosts<float> merged{ceil_div(costs.width, 2), ceil_div(costs.height, 2), costs.labels};
    const Buffer<float> arrays = scheduler_.allocate<float>(std::int64_t{merged.sites()} * (costs.labels + 2));
    float* weights = arrays.data() + std::int64_t{merged.sites()} * costs.labels;
    const CoarsenGrid<LevelCost> coarsen{costs, arrays.data(), {weights, weights + merged.sites()}};
    scheduler_.enqueue(coarsen);
    merged.unary = coarsen.unary;
    std::ranges::copy(coarsen.weights, merged.weights);
    const Level<Value> coarse = start(merged, depth + 1);
    // Each grid gets twice the iterations of the one below, at a quarter of the price.
    const std::int64_t iterations = std::min<std::int64_t>(search_.iteration_limit(), 8) << depth;
    for (int iteration = 0; iteration < iterations; ++iteration) iterate(coarse, false);
    scheduler_.enqueue(InheritMessages<Value>{coarse.view(), level.view()});
    return level;
  }

  void iterate(const Level<Value>& level, bool reports) {
    const auto pass = [&](Pass which, bool with_report) {
      scheduler_.enqueue(PassMessages<Value>{level.view(), pair_, rule_, which, with_report, counters_.data()});
    };
    pass(checkerboard_ ? Pass::kEven : Pass::kForward, reports);
    pass(checkerboard_ ? Pass::kOdd : Pass::kBackward, reports && checkerboard_);
  }

  ReportSums collect(const Level<Value>& level, const LabelBuffer& labels) {
    const auto parts = scheduler_.allocate<ReportSums>(ceil_div(labels.size(), CollectReport<Value>::kSitesPerPart));
    scheduler_.enqueue(CollectReport<Value>{level.view(), offsets_.data(), labels.data(), parts.data()});
    ReportSums sums;
    for (const ReportSums& part : scheduler_.download(parts)) sums.add(part);
    if (!(sums.terms < std::numeric_limits<float>::max() / 4)) {
      throw InvalidArgument("the model's infinite costs forbid every labelling");
    }
    return sums;
  }

  /// TRW-S has converged once its bound rises too slowly ever to close the gap.
  bool judge_bound(const ReportSums& sums) {
    constexpr int kFewestIterations = 10;
    const double bound = sums.offsets + sums.terms / units_.scaling.scale;
    search_.set_floor(sums.offsets);
    search_.raise_bound(units_.narrow ? std::ceil(bound - 0.5 / units_.scaling.scale) : bound);
    if (search_.iteration() < kFewestIterations || search_.iteration() < earlier_iteration_ * 3 / 2) return false;
    const double gap = search_.so_far().energy - bound;
    if (std::isfinite(gap) && bound - earlier_bound_ <= 0.01 * gap) search_.converge();
    earlier_bound_ = bound;
    earlier_iteration_ = search_.iteration();
    return false;
  }

  /// BP has converged once beliefs stay put twice running, which rules out a cycle as long as the wait for a report.
  bool judge_beliefs(const ReportSums& sums) {
    const SolveOptions& options = search_.options();
    const bool is_soft = rule_ == MessageRule::kSumProduct;
    const double usual = is_soft ? 1e-5 : 1e-5 * units_.typical_cost;
    const bool is_calm =
        sums.most_change <= (options.tolerance > 0 ? options.tolerance : usual) * (is_soft ? 1 : units_.scaling.scale);
    if (is_soft) search_.set_log_z(-sums.terms - sums.offsets / options.temperature);
    if (std::exchange(was_calm_, is_calm) && is_calm) search_.converge();
    return is_calm;
  }

  const Grid<Cost>& grid_;
  Scheduler& scheduler_;
  Search& search_;
  const MessageUnits& units_;
  MessageRule rule_;
  bool checkerboard_;
  Buffer<Value> table_;
  PairForm<Value> pair_;
  Buffer<int> counters_;
  Buffer<double> offsets_;
  double earlier_bound_ = -HUGE_VAL;
  std::int64_t earlier_iteration_ = 0;
  bool was_calm_ = false;
};

template <class Cost>
GridResult pass_messages(const Grid<Cost>& grid, Search& search, MessageRule rule) {
  if (grid.costs().has_diagonals()) {
    throw InvalidArgument(fmt::format("{} passes messages between 4 neighbours, and this model has diagonal weights",
                                      name_of(search.so_far().method)));
  }
  const MessageUnits units = choose_units(grid, rule, search.options().temperature);
  if (units.narrow) return MessageSolver<Cost, std::int16_t>(grid, search, rule, units).run();
  return MessageSolver<Cost, float>(grid, search, rule, units).run();
}

}  // namespace

template <class Cost>
GridResult solve_by_bp(const Grid<Cost>& grid, Search& search) {
  search.begin(Method::kBp, 200);
  return pass_messages(grid, search,
                       search.options().task == Task::kMap ? MessageRule::kMinSum : MessageRule::kSumProduct);
}

template <class Cost>
GridResult solve_by_trws(const Grid<Cost>& grid, Search& search) {
  search.begin(Method::kTrws, 1000);
  return pass_messages(grid, search, MessageRule::kReweighted);
}

template GridResult solve_by_bp(const Grid<std::int32_t>&, Search&);
template GridResult solve_by_bp(const Grid<float>&, Search&);
template GridResult solve_by_trws(const Grid<std::int32_t>&, Search&);
template GridResult solve_by_trws(const Grid<float>&, Search&);

}  // namespace julesz
