#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/messages/packing.cpp"
#include "kernels/messages/packing.hpp"

#include <hwy/foreach_target.h>

#include <algorithm>
#include <variant>
#include <vector>

#include "kernels/common/dispatch.hpp"
#include "kernels/common/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

struct Solo {
  static constexpr int kSize = 1;
  static constexpr int rank = 0;  // NOLINT(readability-identifier-naming)

  static std::int32_t least(std::int32_t value) { return value; }
};

/// A cell's values as a row for each lane.
template <class Value>
class CellRows {
 public:
  static constexpr int kLanes = Lanes<Value>::kCount;

  explicit CellRows(int labels) : labels_(labels), pitch_(round_up(labels, kLanes)), rows_(kLanes * pitch_) {}

  Value* operator[](int lane) { return &rows_[lane * pitch_]; }

  void write_to(Value* cell) {
    for (int first = 0; first < labels_; first += kLanes) {
      transpose(&rows_[first], pitch_, kLanes, cell + first * kLanes, kLanes, labels_ - first);
    }
  }

  void read_from(const Value* cell) {
    for (int first = 0; first < labels_; first += kLanes) {
      transpose(cell + first * kLanes, kLanes, labels_ - first, &rows_[first], pitch_, kLanes);
    }
  }

 private:
  /// Of a square, of which only the first `in_rows` are read and the first `out_rows` written.
  __attribute__((noinline)) HWY_FLATTEN static void transpose(const Value* in, int in_pitch, int in_rows, Value* out,
                                                              int out_pitch, int out_rows) {
    const typename Lanes<Value>::Tag tag;
    Lanes<Value> squares[2][kLanes];
    for (int row = 0; row < kLanes; ++row)
      squares[0][row] = Lanes<Value>::load(in + std::min(row, in_rows - 1) * in_pitch);
    int from = 0;
    for (int shuffled = 1; shuffled < kLanes; shuffled *= 2, from = 1 - from) {
      for (int row = 0; row < kLanes / 2; ++row) {
        const auto low = squares[from][2 * row].vector;
        const auto high = squares[from][2 * row + 1].vector;
        squares[1 - from][row].vector = hn::ConcatEven(tag, high, low);
        squares[1 - from][row + kLanes / 2].vector = hn::ConcatOdd(tag, high, low);
      }
    }
    for (int row = 0; row < std::min(out_rows, kLanes); ++row) squares[from][row].store(out + row * out_pitch);
  }

  std::ptrdiff_t labels_;
  std::ptrdiff_t pitch_;
  std::vector<Value> rows_;
};

/// One row of each lane, over some of a band's steps.
struct Stretch {
  static constexpr int kSteps = 64;
  const SiteLayout& layout;
  int band;
  int row;
  int first;
  int end;

  Stretch(const SiteLayout& of, std::int64_t index)
      : layout(of),
        band(static_cast<int>(index / of.lane_rows / per_row(of))),
        row(static_cast<int>(index % of.lane_rows)),
        first(static_cast<int>(index / of.lane_rows % per_row(of) * kSteps - 1)),
        end(std::min(first + kSteps, of.steps())) {}

  static int per_row(const SiteLayout& of) { return ceil_div(of.steps() + 1, kSteps); }
  static std::int64_t count(const SiteLayout& of) { return std::int64_t{per_row(of)} * of.bands() * of.lane_rows; }
  [[nodiscard]] int y(int lane) const { return (band * layout.lanes + lane) * layout.lane_rows + row; }
  [[nodiscard]] Place place(int step) const { return layout.place_in(layout.cell(band, step, row), 0); }
};

template <class Cost, class Value>
HWY_FLATTEN void run_stretch(const PackGrid<Cost, Value> job, const Stretch& stretch) {
  constexpr int kBytesAhead = 256;
  const GridCosts<Cost>& costs = job.costs;
  CellRows<Value> rows(costs.labels);
  for (int step = stretch.first; step < stretch.end; ++step) {
    for (int lane = 0; lane < rows.kLanes; ++lane) {
      const int x = step - lane;
      const int y = stretch.y(lane);
      // There are more lanes than the processor follows by itself.
      if (costs.contains(x, y)) {
        const auto* ahead = reinterpret_cast<const char*>(costs.unary_at(y * costs.width + x)) + kBytesAhead;
        for (std::size_t byte = 0; byte < costs.labels * sizeof(Cost); byte += 64) __builtin_prefetch(ahead + byte);
      }
      pack_site(job, x, y, stretch.place(step).slot + lane, rows[lane], Solo{});
    }
    rows.write_to(job.grid.unary + stretch.place(step).row);
  }
}

/// Turns the messages of each cell into a row for each lane, in place.
template <class Value>
HWY_FLATTEN void run_stretch(const MessageGrid<Value>& grid, const Stretch& stretch) {
  CellRows<Value> rows(grid.labels);
  for (Value* messages : grid.messages) {
    for (int step = stretch.first; step < stretch.end; ++step) {
      Value* cell = messages + stretch.place(step).row;
      rows.read_from(cell);
      for (int lane = 0; lane < rows.kLanes; ++lane) std::copy_n(rows[lane], grid.labels, cell + lane * grid.labels);
    }
  }
}

template <class Value>
HWY_FLATTEN void run_stretch(const InheritMessages<Value>& job, const Stretch& stretch) {
  const MessageGrid<Value>& grid = job.grid;
  const SiteLayout above = job.coarse.layout;
  CellRows<Value> rows(grid.labels);
  std::int64_t parents[CellRows<Value>::kLanes];
  for (int lane = 0; lane < rows.kLanes; ++lane) {
    parents[lane] = above.place(0, std::min(stretch.y(lane) / 2, above.height - 1)).slot;
  }
  for (int axis = 0; axis < 2; ++axis) {
    for (int step = stretch.first; step < stretch.end; ++step) {
      const Place place = stretch.place(step);
      for (int lane = 0; lane < rows.kLanes; ++lane) {
        const Place parent = above.moved({parents[lane]}, std::clamp((step - lane) / 2, 0, above.width - 1));
        inherit_message(job.coarse.messages[axis] + parent.slot * grid.labels, grid.weights[axis][place.slot + lane],
                        grid.labels, rows[lane], Solo{});
      }
      rows.write_to(grid.messages[axis] + place.row);
    }
  }
}

HWY_FLATTEN void run_stretch(const UnpackBeliefs& job, const Stretch& stretch) {
  const MessageGrid<float>& grid = job.grid;
  CellRows<float> rows(grid.labels);
  for (int step = stretch.first; step < stretch.end; ++step) {
    rows.read_from(grid.beliefs + stretch.place(step).row);
    for (int lane = 0; lane <= std::min(step, rows.kLanes - 1); ++lane) {
      if (step - lane >= grid.layout.width || stretch.y(lane) >= grid.layout.height) continue;
      const std::int64_t site = stretch.y(lane) * grid.layout.width + step - lane;
      std::copy_n(rows[lane], grid.labels, job.marginals + site * grid.labels);
    }
  }
}

template <class Job>
void run_stretches(const Job& job, const SiteLayout& layout, const Workers& workers) {
  workers.for_each_range(Stretch::count(layout), 1,
                         [&](std::int64_t index, std::int64_t /*end*/) { run_stretch(job, Stretch(layout, index)); });
}

template <class Job>
void run_job(const Job& job, const Workers& workers) {
  if constexpr (requires { job.coarse; }) run_stretches(job.coarse, job.coarse.layout, workers);
  run_stretches(job, job.grid.layout, workers);
}

template <class Cost>
HWY_FLATTEN void coarsen_row(const CoarsenGrid<Cost> job, int y) {
  for (int x = 0; 2 * x < job.costs.width; ++x) coarsen_site(job, x, y, Solo{});
}

template <class Cost>
void run_job(const CoarsenGrid<Cost>& job, const Workers& workers) {
  workers.for_each_range(ceil_div(job.costs.height, 2), 4, [&](std::int64_t begin, std::int64_t end) {
    for (auto y = static_cast<int>(begin); y < end; ++y) coarsen_row(job, y);
  });
}

/// Highway exports no templates.
void run_any(
    const std::variant<PackGrid<std::int32_t, std::int16_t>, PackGrid<std::int32_t, float>,
                       PackGrid<float, std::int16_t>, PackGrid<float, float>, CoarsenGrid<std::int32_t>,
                       CoarsenGrid<float>, InheritMessages<std::int16_t>, InheritMessages<float>, UnpackBeliefs>& any,
    const Workers& workers) {
  std::visit([&](const auto& job) { run_job(job, workers); }, any);
}

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(run_any);

template <class Cost, class Value>
void PackGrid<Cost, Value>::run(const Workers& workers) const {
  JULESZ_DISPATCH(run_any, workers)(*this, workers);
}

template <class Cost>
void CoarsenGrid<Cost>::run(const Workers& workers) const {
  JULESZ_DISPATCH(run_any, workers)(*this, workers);
}

template <class Value>
void InheritMessages<Value>::run(const Workers& workers) const {
  JULESZ_DISPATCH(run_any, workers)(*this, workers);
}

void UnpackBeliefs::run(const Workers& workers) const { JULESZ_DISPATCH(run_any, workers)(*this, workers); }

template <class Value>
void CollectReport<Value>::run(const Workers& workers) const {
  const SiteLayout& layout = grid.layout;
  workers.for_each_range(
      std::int64_t{layout.width} * layout.height, kSitesPerPart, [&](std::int64_t begin, std::int64_t end) {
        ReportSums sums;
        for (auto site = static_cast<int>(begin); site < end;) {
          const Place first = layout.place(site % layout.width, site / layout.width);
          const int count = smaller(layout.width - site % layout.width, static_cast<int>(end) - site);
          for (int i = 0; i < count; ++i) sums.add(collect_site(*this, site++, layout.moved(first, i)));
        }
        parts[begin / kSitesPerPart] = sums;
      });
}

template void PackGrid<std::int32_t, std::int16_t>::run(const Workers&) const;
template void PackGrid<std::int32_t, float>::run(const Workers&) const;
template void PackGrid<float, std::int16_t>::run(const Workers&) const;
template void PackGrid<float, float>::run(const Workers&) const;
template void CoarsenGrid<std::int32_t>::run(const Workers&) const;
template void CoarsenGrid<float>::run(const Workers&) const;
template void InheritMessages<std::int16_t>::run(const Workers&) const;
template void InheritMessages<float>::run(const Workers&) const;
template void CollectReport<std::int16_t>::run(const Workers&) const;
template void CollectReport<float>::run(const Workers&) const;

}  // namespace julesz
#endif
