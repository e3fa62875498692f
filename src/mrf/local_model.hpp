#pragma once

#include "inference/search.hpp"
#include "kernels/local/operations.hpp"
#include "mrf/grid.hpp"

namespace julesz {

/// The bytes that a method holds beside its `LocalModel`.
struct LocalNeeds {
  int per_cell_label = 0;
  int per_site = 0;
};

/// A grid model in planes, with a labelling to improve or to sample.
template <class Cost>
class LocalModel {
 public:
  /// Throws InvalidArgument for a bad start, or OutOfMemory.
  LocalModel(const Grid<Cost>& grid, std::span<const std::int32_t> start, LocalNeeds needs = {});

  [[nodiscard]] const PlaneCosts& costs() const { return update_.costs; }

  void set_labels(const LabelBuffer& labels);
  [[nodiscard]] LabelBuffer labels() const;

  /// A sweep of ICM. It waits for the device, and returns whether any label changed.
  bool descend();
  /// A sweep of Gibbs sampling, which shares out `votes` in `tallies` if there are any.
  void sample(double temperature, const Draws& draws, std::int32_t* tallies = nullptr, int votes = 0);

  /// Runs an operation on each colour in turn.
  template <class Operation>
  void sweep(Operation operation) const {
    constexpr Colour kCheckerboard[] = {{0, 2, 3}, {1, 2, 1}};
    const bool diagonals = costs().directions == kDirections;
    for (int colour = 0; colour < (diagonals ? kPlanes : 2); ++colour) {
      operation.colour = diagonals ? Colour{colour, 1, 0} : kCheckerboard[colour];
      scheduler_.enqueue(operation);
    }
  }

  /// The same, and then waits to tell whether it set its `changed`.
  template <class Operation>
  bool sweep_changes(Operation operation) const {
    const Buffer<std::int32_t> changed = scheduler_.allocate_zeroed<std::int32_t>(1);
    operation.changed = changed.data();
    sweep(operation);
    return scheduler_.download(changed)[0] != 0;
  }

  template <class Step>
  void convert(const Step& step) const {
    scheduler_.enqueue(ForEachSite<Step>{costs().planes, step});
  }

  /// Uploads the tables of `costs`, with `forbidden` for a forbidden cost. The buffer must outlive their use.
  [[nodiscard]] Buffer<float> place_tables(float forbidden, PlaneCosts& costs) const;

 private:
  const Grid<Cost>& grid_;
  Scheduler& scheduler_;
  Buffer<float> unary_;
  Buffer<float> weights_;
  Buffer<float> tables_;
  LabelBuffer labels_;
  UpdateLabels update_{};
};

/// Keeps the best labelling that it has offered to a search.
template <class Cost>
class BestLabels {
 public:
  BestLabels(const Grid<Cost>& grid, Search& search) : grid_(grid), search_(search) {}

  /// Of equally good ones it keeps the last.
  void offer(LabelBuffer labels) {
    const double energy = grid_.energy(labels);
    if (search_.offer(energy) || energy == search_.so_far().energy) best_ = std::move(labels);
  }

  /// An energy can cost more than a sweep, so most runs offer only often enough to draw their trace.
  bool is_due() {
    const std::int64_t iteration = search_.iteration();
    if (iteration < next_due_) return false;
    next_due_ = iteration + std::min(iteration / 2, search_.iteration_limit() / 16) + 1;
    return true;
  }

  [[nodiscard]] LabelBuffer& labels() { return best_; }

 private:
  const Grid<Cost>& grid_;
  Search& search_;
  LabelBuffer best_;
  std::int64_t next_due_ = 0;
};

}  // namespace julesz
