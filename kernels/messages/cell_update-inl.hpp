// Updates a vector of sites. Highway includes this once for each instruction set.
#if defined(JULESZ_CELL_UPDATE_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef JULESZ_CELL_UPDATE_INL
#undef JULESZ_CELL_UPDATE_INL
#else
#define JULESZ_CELL_UPDATE_INL
#endif

#include <hwy/aligned_allocator.h>

#include <algorithm>
#include <cstring>

#include "kernels/common/lanes-inl.hpp"
#include "kernels/messages/rule.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {

/// One thread's part in a pass.
template <class Value, bool kSoft>
class CellUpdate {
 public:
  explicit CellUpdate(const PassMessages<Value>& job)
      : job_(job),
        labels_(job.grid.labels),
        cells_ahead_(ceil_div(24, labels_)),
        margin_(job.pair.radius),
        scratch_(hwy::AllocateAligned<Value>(scratch_size())) {
    for (int index = 0; index < scratch_size(); index += kLanes) Rules::absent().store(&scratch_[index]);
  }

  HWY_FLATTEN void operator()(int band, int step, int row) {
    const MessageGrid<Value>& grid = job_.grid;
    const SiteLayout& layout = grid.layout;
    const std::int64_t cell = layout.cell(band, step, row);
    const Place here = layout.place_in(cell, 0);
    const Place left = layout.moved(here, -1);
    const int first = first_side(job_.pass);
    const auto edge = [&](int axis, const Place& place) {
      return Edge{grid.messages[axis] + place.row, grid.weights[axis] + place.slot};
    };
    Edge edges[4];
    edges[first] = edge(kRight, here);
    edges[first + 1] = edge(kDown, here);
    edges[2 - first] = edge(kRight, left);
    edges[3 - first] = row > 0 ? edge(kDown, layout.place_in(cell - 1, 0)) : edge_from_lane_above(band, step);

    Word least = Rules::word(0);
    if (job_.reports) least = report(band, step, row, edges);
    const Word floors = job_.is_sweep() ? send<2>(here, edges) : send<4>(here, edges);
    if (job_.reports) {
      Rules::template site_term<kSoft>(job_.is_sweep() ? 2 : 4, floors, least).store(grid.terms + here.slot);
    }
    if (row == 0 && job_.pass != Pass::kForward) return_to_lane_above(band, step);
  }

 private:
  using Word = Lanes<Value>;
  using Rules = MessageRules<Value, Word>;
  static constexpr std::ptrdiff_t kLanes = Word::kCount;

  struct Edge {
    Value* message;
    const Value* weight;
  };

  /// Four cavities, each between margins, then the edge above and its weight.
  [[nodiscard]] int scratch_size() const { return (5 * (labels_ + margin_) + 1) * kLanes; }
  [[nodiscard]] Value* scratch_row(int index) const {
    return &scratch_[(margin_ + index * (labels_ + margin_)) * kLanes];
  }
  static Word at(const Value* row, int label) { return Word::load(row + label * kLanes); }

  /// The site above a lane's first row is in the lane before, or else in the last lane of the band before.
  struct Above {
    Place others;
    Place first;
    bool has_first;
  };

  [[nodiscard]] Above above(int band, int step) const {
    const SiteLayout& layout = job_.grid.layout;
    return {layout.place_in(layout.cell(band, step - 1, layout.lane_rows - 1), 0),
            layout.place_in(layout.cell(band - 1, step + kLanes - 1, layout.lane_rows - 1), kLanes - 1),
            band > 0 && step < layout.width};
  }

  static void read_shifted(const Value* others, const Value* first, Value* to) {
    std::memcpy(to + 1, others, (kLanes - 1) * sizeof(Value));
    to[0] = first == nullptr ? 0 : *first;
  }

  void read_plane_above(const Value* plane, const Above& from, Value* to) const {
    read_shifted(plane + from.others.slot, from.has_first ? plane + from.first.slot : nullptr, to);
  }

  Edge edge_from_lane_above(int band, int step) {
    const Above from = above(band, step);
    const Value* messages = job_.grid.messages[kDown];
    Value* copy = scratch_row(4);
    const std::ptrdiff_t end = labels_ * kLanes;
    for (std::ptrdiff_t index = 0; index < end; index += kLanes) {
      read_shifted(messages + from.others.row + index, from.has_first ? messages + from.first.row + index : nullptr,
                   copy + index);
    }
    read_plane_above(job_.grid.weights[kDown], from, copy + end);
    return {copy, copy + end};
  }

  void return_to_lane_above(int band, int step) {
    const Above to = above(band, step);
    Value* messages = job_.grid.messages[kDown];
    const Value* copy = scratch_row(4);
    for (std::ptrdiff_t index = 0, end = labels_ * kLanes; index < end; index += kLanes) {
      std::memcpy(messages + to.others.row + index, copy + index + 1, (kLanes - 1) * sizeof(Value));
      if (to.has_first) messages[to.first.row + index] = copy[index];
    }
  }

  /// Returns the sum of what it took off the messages.
  template <int kSends>
  Word send(const Place& here, const Edge (&edges)[4]) {
    const Value* unary = job_.grid.unary + here.row;
    const Value* in[] = {edges[0].message, edges[1].message, edges[2].message, edges[3].message};
    const int halvings = job_.rule == MessageRule::kReweighted ? 1 : 0;
    Value* cavities[kSends];
    Word floors[kSends];
    for (int side = 0; side < kSends; ++side) {
      cavities[side] = scratch_row(side);
      floors[side] = Rules::most();
    }
    // A backward pass goes down through cells and up within each, which the processor does not foresee.
    const bool backward = job_.pass == Pass::kBackward;
    const std::ptrdiff_t ahead = (backward ? -kLanes : kLanes) * labels_ * cells_ahead_;
    const Value* streams[] = {unary + ahead, in[0] + ahead,
                              job_.grid.messages[kDown] + here.row + ahead - (backward ? labels_ * kLanes : 0)};
    for (int label = 0, labels = labels_; label < labels; ++label) {
      for (const Value* stream : streams) __builtin_prefetch(stream + label * kLanes);
      const Word messages[] = {at(in[0], label), at(in[1], label), at(in[2], label), at(in[3], label)};
      const Word belief = at(unary, label) + messages[0] + messages[1] + messages[2] + messages[3];
      JULESZ_UNROLL
      for (int side = 0; side < kSends; ++side) {
        const Word cavity = Rules::cavity(belief, messages[side], halvings, side % 2);
        cavity.store(cavities[side] + label * kLanes);
        floors[side] = smaller(floors[side], cavity);
      }
    }
    Word total = Rules::word(0);
    for (int side = 0; side < kSends; ++side) {
      const Word floor =
          Rules::finite(Rules::template softened<kSoft>(floors[side], shares_of(cavities[side], floors[side])));
      write_message(cavities[side], floor, edges[side], side + first_side(job_.pass));
      total = total + Rules::template safe_floor<kSoft>(floor);
    }
    return total;
  }

  Word shares_of(const Value* costs, const Word& least) const {
    Word shares = Rules::word(0);
    if constexpr (kSoft) {
      for (int label = 0; label < labels_; ++label) shares = shares + Rules::share(at(costs, label), least);
    }
    return shares;
  }

  // Out of line, so that there is one copy for all sides.
  __attribute__((noinline)) HWY_FLATTEN void write_message(Value* cavity, const Word& cavity_floor, const Edge& edge,
                                                           int side) const {
    const PairForm<Value> pair = job_.pair;
    const Word weight = Word::load(edge.weight);
    const Word floor = cavity_floor;
    Value* message = edge.message;
    if (pair.shape == PairShape::kTable) {
      for (int label = 0; label < pair.labels; ++label) {
        const auto cavity_at = [cavity](int mine) { return at(cavity, mine); };
        Rules::template table_entry<kSoft>(pair, weight, floor, side, label, cavity_at).store(message + label * kLanes);
      }
    } else if (pair.radius == 0) {
      write_band<0>(pair, weight, floor, cavity, message);
    } else if (pair.radius == 1) {
      write_band<1>(pair, weight, floor, cavity, message);
    } else if (pair.radius == 2) {
      write_band<2>(pair, weight, floor, cavity, message);
    } else if (kSoft || pair.shape == PairShape::kBand) {
      write_band<-1>(pair, weight, floor, cavity, message);
    } else {
      const Word slope = weight * Word(pair.near[1]);
      Word spread = at(cavity, 0);
      for (int label = 1; label < pair.labels; ++label) {
        spread = smaller(at(cavity, label), spread + slope);
        spread.store(cavity + label * kLanes);
      }
      for (int label = pair.labels - 1; label >= 0; --label) {
        spread = smaller(at(cavity, label), spread + slope);
        Rules::linear_entry(pair, weight, floor, spread).store(message + label * kLanes);
      }
    }
  }

  template <int kRadius>
  static void write_band(const PairForm<Value>& pair, const Word& weight, const Word& floor, const Value* cavity,
                         Value* message) {
    for (int label = 0; label < pair.labels; ++label) {
      const auto near = [=](int distance) { return at(cavity, label + distance); };
      Rules::template band_entry<kSoft, kRadius>(pair, weight, floor, near).store(message + label * kLanes);
    }
  }

  /// Chooses labels, stores beliefs, and returns their least.
  __attribute__((noinline)) HWY_FLATTEN Word report(int band, int step, int row, const Edge (&edges)[4]) {
    const MessageGrid<Value>& grid = job_.grid;
    const Place here = grid.layout.place_in(grid.layout.cell(band, step, row), 0);
    Value* costs = scratch_row(0);
    const int decided = kSoft ? 4 : first_decided(job_.pass);
    sum_messages(here, edges, decided, costs);
    for (int side = decided; side < 4; ++side)
      add_pair_costs(choices_beside(band, step, row, side), edges[side], side, costs);
    Word least = Rules::most();
    Word choice = Rules::word(0);
    Word each = Rules::word(0);
    for (int label = 0; label < labels_; ++label, each = each + Rules::word(1)) {
      choice = if_less(at(costs, label), least, each, choice);
      least = smaller(at(costs, label), least);
    }
    choice.store(grid.choices + here.slot);
    if (grid.beliefs == nullptr) return least;

    if (decided < 4) least = sum_messages(here, edges, 4, costs);
    const Word shares = shares_of(costs, least);
    Word change = Rules::word(0);
    Value* beliefs = grid.beliefs + here.row;
    for (int label = 0, labels = labels_; label < labels; ++label) {
      const Word belief = Rules::template normalised<kSoft>(at(costs, label), least, shares);
      change = larger(change, Rules::distance(belief, at(beliefs, label)));
      belief.store(beliefs + label * kLanes);
    }
    change.store(grid.changes + here.slot);
    return Rules::template softened<kSoft>(least, shares);
  }

  /// Of the first `sides`, with the unary cost. Returns the least sum.
  Word sum_messages(const Place& here, const Edge (&edges)[4], int sides, Value* sums) const {
    const Value* unary = job_.grid.unary + here.row;
    const Value* in[] = {edges[0].message, edges[1].message, edges[2].message, edges[3].message};
    Word least = Rules::most();
    for (int label = 0, labels = labels_; label < labels; ++label) {
      Word sum = at(unary, label);
      if (sides > 0) sum = sum + at(in[0], label) + at(in[1], label);
      if (sides > 2) sum = sum + at(in[2], label) + at(in[3], label);
      sum.store(sums + label * kLanes);
      least = smaller(least, sum);
    }
    return least;
  }

  [[nodiscard]] Word choices_beside(int band, int step, int row, int side) const {
    const SiteLayout& layout = job_.grid.layout;
    const Value* choices = job_.grid.choices;
    const auto in_cell = [&](int in_band, int at_step, int at_row) {
      return choices + layout.cell(in_band, at_step, at_row) * kLanes;
    };
    const bool is_last = step + 1 == layout.steps();
    Value shifted[kLanes] = {};
    if (side == 0 && !is_last) return Word::load(in_cell(band, step + 1, row));
    if (side == 2) return Word::load(in_cell(band, step - 1, row));
    if (side == 1 && row + 1 < layout.lane_rows) return Word::load(in_cell(band, step, row + 1));
    if (side == 3 && row > 0) return Word::load(in_cell(band, step, row - 1));
    if (side == 3) read_plane_above(choices, above(band, step), shifted);
    if (side == 1 && !is_last) std::copy_n(in_cell(band, step + 1, 0) + 1, kLanes - 1, shifted);
    if (side == 1 && band + 1 < layout.bands() && step >= kLanes - 1) {
      shifted[kLanes - 1] = *in_cell(band + 1, step - (kLanes - 1), 0);
    }
    return Word::load(shifted);
  }

  void add_pair_costs(const Word& theirs, const Edge& edge, int side, Value* costs) const {
    const PairForm<Value> pair = job_.pair;
    const Word weight = Word::load(edge.weight);
    if (pair.shape != PairShape::kTable) {
      Word mine = Rules::word(0);
      for (int label = 0; label < pair.labels; ++label, mine = mine + Rules::word(1)) {
        (at(costs, label) + weight * Rules::band_cost(pair, mine, theirs)).store(costs + label * kLanes);
      }
      return;
    }
    Value choices[kLanes];
    theirs.store(choices);
    for (int label = 0; label < pair.labels; ++label) {
      Value entries[kLanes];
      for (int lane = 0; lane < kLanes; ++lane)
        entries[lane] = Rules::table_cost(pair, side, label, static_cast<int>(choices[lane]));
      (at(costs, label) + Rules::unless_absent(weight, weight * Word::load(entries))).store(costs + label * kLanes);
    }
  }

  const PassMessages<Value> job_;
  int labels_;
  int cells_ahead_;
  int margin_;
  hwy::AlignedFreeUniquePtr<Value[]> scratch_;
};

}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
