// Updates one site, whose labels are spread over a group of a warp's threads.
#pragma once

#include <cstring>

#include "kernels/common/launch.cuh"
#include "kernels/messages/rule.hpp"

namespace julesz {

inline constexpr int kMessageThreads = 128;

/// The threads of a group number a power of two.
template <class Value>
struct SiteJob : PassMessages<Value> {
  int group_bits;
};

/// Each thread holds `kHeld` labels in a row. All of a warp's threads take part, even those that are off the grid.
template <class Value, bool kSoft, int kHeld>
class SiteUpdate {
 public:
  __device__ SiteUpdate(const SiteJob<Value>& job, int x, int y)
      : job_(job),
        group_(1 << job.group_bits),
        rank_(threadIdx.x & (group_ - 1)),
        held_(job.grid.labels - rank_ * kHeld),
        x_(x),
        y_(y),
        on_grid_(static_cast<unsigned>(x) < static_cast<unsigned>(job.grid.layout.width) &&
                 static_cast<unsigned>(y) < static_cast<unsigned>(job.grid.layout.height)),
        place_(job.grid.layout.row_major(x, y)) {}

  __device__ void run() {
    const Word least = job_.reports ? report() : 0;
    const int first = first_side(job_.pass);
    const Chunk unary = load(job_.grid.unary + place_.row, on_grid_);
    Chunk in[4];
    Word weights[4];
#pragma unroll
    for (int turn = 0; turn < 4; ++turn) {
      in[turn] = incoming(turn ^ first);
      weights[turn] = weight_of(turn ^ first);
    }
    Row belief;
#pragma unroll
    for (int i = 0; i < kHeld; ++i) belief[i] = unary[i] + in[0][i] + in[1][i] + in[2][i] + in[3][i];

    const int sends = job_.is_sweep() ? 2 : 4;
    const int halvings = job_.rule == MessageRule::kReweighted ? 1 : 0;
    Word floors = 0;
    // The arrays turn under the loop, since registers cannot be indexed.
#pragma unroll 1
    for (int turn = 0; turn < sends; ++turn) {
      const Chunk last = kRoomy ? in[0] : incoming(turn ^ first);
      Row row;
#pragma unroll
      for (int i = 0; i < kHeld; ++i) {
        row[i] = i < held_ ? Rules::cavity(belief[i], last[i], halvings, turn % 2) : Rules::absent();
      }
      const Word lowest = least_of(row);
      const Word floor = Rules::finite(Rules::template softened<kSoft>(lowest, shares_of(row, lowest)));
      make_message(row, weights[0], floor, turn ^ first);
      store(row, message(turn ^ first), has_edge(turn ^ first));
      floors += Rules::template safe_floor<kSoft>(floor);
#pragma unroll
      for (int next = 1; next < 4; ++next) {
        in[next - 1] = in[next];
        weights[next - 1] = weights[next];
      }
    }
    if (job_.reports) store_one(Rules::template site_term<kSoft>(sends, floors, least), job_.grid.terms);
  }

  /// Brings what a later step of a sweep will read into the second-level cache.
  __device__ void prefetch() const {
    if (!on_grid_ || held_ <= 0) return;
    const int first = first_side(job_.pass);
    const auto fetch = [this](const Value* row) {
      asm volatile("prefetch.global.L2 [%0];" ::"l"(row + rank_ * kHeld));
    };
    fetch(job_.grid.unary + place_.row);
    if (has_edge(first)) fetch(message(first));
    if (has_edge(first + 1)) fetch(message(first + 1));
  }

 private:
  using Word = std::conditional_t<std::is_integral_v<Value>, int, float>;
  using Rules = MessageRules<Value, Word>;
  using Row = Word[kHeld];
  /// Whether the registers can hold more than a few rows.
  static constexpr bool kRoomy = kHeld <= 8;

  /// A thread's part of a row, as it is in memory.
  struct alignas(smaller<std::size_t>(16, kHeld * sizeof(Value))) Chunk {
    unsigned words[kHeld * sizeof(Value) / sizeof(unsigned)];

    __device__ Word operator[](int i) const {
      if constexpr (std::is_integral_v<Value>) {
        return i % 2 == 0 ? static_cast<Value>(words[i / 2]) : static_cast<int>(words[i / 2]) >> 16;
      } else {
        return __uint_as_float(words[i]);
      }
    }
  };

  __device__ bool has_edge(int side) const { return on_grid_ && (side < 2 || (side == 2 ? x_ : y_) > 0); }
  __device__ int slots_back(int side) const { return side < 2 ? 0 : side == 2 ? 1 : job_.grid.layout.width + 1; }
  __device__ Value* message(int side) const {
    return (side % 2 == 0 ? job_.grid.messages[0] : job_.grid.messages[1]) +
           std::int64_t{static_cast<int>(place_.slot) - slots_back(side)} * job_.grid.layout.row_length;
  }

  __device__ Chunk load(const Value* row, bool present) const {
    Chunk chunk{};
    if (present && held_ > 0) chunk = reinterpret_cast<const Chunk*>(row)[rank_];
    return chunk;
  }

  __device__ Chunk incoming(int side) const { return load(message(side), has_edge(side)); }
  __device__ Word weight_of(int side) const {
    const Value* weights = side % 2 == 0 ? job_.grid.weights[0] : job_.grid.weights[1];
    return has_edge(side) ? weights[place_.slot - slots_back(side)] : 0;
  }

  __device__ void store(const Row& values, Value* row, bool present) const {
    Chunk chunk;
#pragma unroll
    for (int i = 0; i < kHeld; ++i) {
      if constexpr (!std::is_integral_v<Value>) {
        chunk.words[i] = __float_as_uint(values[i]);
      } else if (i % 2 == 1) {
        chunk.words[i / 2] = __byte_perm(values[i - 1], values[i], 0x5410);
      }
    }
    if (present && held_ > 0) reinterpret_cast<Chunk*>(row)[rank_] = chunk;
  }

  __device__ void store_one(Word value, Value* plane) const {
    if (on_grid_ && rank_ == 0) plane[place_.slot] = static_cast<Value>(value);
  }

  template <class Combine>
  __device__ Word over_group(Word value, const Combine& combine) const {
#pragma unroll
    for (int distance = 1; distance < kWarp; distance *= 2) {
      if (distance >= group_) break;
      value = combine(value, __shfl_xor_sync(kWholeWarp, value, distance));
    }
    return value;
  }

  __device__ Word least_of(const Row& row) const {
    Word least = row[0];
#pragma unroll
    for (int i = 1; i < kHeld; ++i) least = smaller(least, row[i]);
    return over_group(least, [](Word a, Word b) { return smaller(a, b); });
  }

  __device__ Word shares_of(const Row& row, Word least) const {
    Word shares = 0;
    if constexpr (kSoft) {
#pragma unroll
      for (int i = 0; i < kHeld; ++i) shares += Rules::share(row[i], least);
      shares = over_group(shares, [](Word a, Word b) { return a + b; });
    }
    return shares;
  }

  /// `value` in the thread `distance` ranks before or after, or `absent` beyond the group.
  __device__ Word from_before(Word value, int distance) const {
    value = __shfl_up_sync(kWholeWarp, value, distance);
    return rank_ >= distance ? value : Rules::absent();
  }
  __device__ Word from_after(Word value, int distance) const {
    value = __shfl_down_sync(kWholeWarp, value, distance);
    return rank_ + distance < group_ ? value : Rules::absent();
  }

  /// Turns a cavity into its message, in place.
  __device__ void make_message(Row& row, Word weight, Word floor, int side) const {
    constexpr int kNear = PairForm<Value>::kNear;
    const PairForm<Value>& pair = job_.pair;
    if ((kRoomy || !kSoft) && pair.shape != PairShape::kTable && pair.radius == 0) {
      through_registers<0>(row, weight, floor);
    } else if (kRoomy && pair.shape != PairShape::kTable && pair.radius <= kNear) {
      through_registers<kNear>(row, weight, floor);
    } else if (!kSoft && pair.shape == PairShape::kLinear) {
      through_scans(row, weight, floor);
    } else {
      through_shared_memory(row, weight, floor, side);
    }
  }

  template <int kRadius>
  __device__ void through_registers(Row& row, Word weight, Word floor) const {
    Word window[kHeld + 2 * kRadius];
#pragma unroll
    for (int i = 0; i < kHeld; ++i) window[kRadius + i] = row[i];
#pragma unroll
    for (int i = 0; i < kRadius; ++i) {
      window[i] = from_before(row[kHeld - kRadius + i], 1);
      window[kRadius + kHeld + i] = from_after(row[i], 1);
    }
#pragma unroll
    for (int i = 0; i < kHeld; ++i) {
      const auto near = [&](int distance) { return window[kRadius + i + distance]; };
      row[i] = Rules::template band_entry<kSoft, kRadius>(job_.pair, weight, floor, near);
    }
  }

  /// The distance transform: within each thread, then across the group by doubling.
  __device__ void through_scans(Row& row, Word weight, Word floor) const {
    const Word slope = weight * job_.pair.near[1];
#pragma unroll
    for (int i = 1; i < kHeld; ++i) row[i] = smaller(row[i], row[i - 1] + slope);
#pragma unroll
    for (int i = kHeld - 2; i >= 0; --i) row[i] = smaller(row[i], row[i + 1] + slope);
    Word before = from_before(row[kHeld - 1], 1);
    Word after = from_after(row[0], 1);
    for (int distance = 1; distance < group_ && distance * kHeld < job_.pair.radius; distance *= 2) {
      const Word climb = slope * static_cast<Word>(distance * kHeld);
      before = smaller(before, from_before(before, distance) + climb);
      after = smaller(after, from_after(after, distance) + climb);
    }
#pragma unroll
    for (int i = 0; i < kHeld; ++i) {
      const Word outside =
          smaller(before + slope * static_cast<Word>(i + 1), after + slope * static_cast<Word>(kHeld - i));
      row[i] = Rules::linear_entry(job_.pair, weight, floor, smaller(row[i], outside));
    }
  }

  __device__ void through_shared_memory(Row& row, Word weight, Word floor, int side) const {
    __shared__ Word cavities[kHeld][kMessageThreads];
    __shared__ Word entries[kHeld][kMessageThreads];
    const PairForm<Value>& pair = job_.pair;
#pragma unroll
    for (int i = 0; i < kHeld; ++i) cavities[i][threadIdx.x] = row[i];
    __syncwarp();
    const auto cavity_at = [&](unsigned label) { return cavities[label % kHeld][threadIdx.x - rank_ + label / kHeld]; };
#pragma unroll 1
    for (int i = 0; i < kHeld; ++i) {
      const int label = smaller(rank_ * kHeld + i, pair.labels - 1);
      const auto near = [&](int distance) {
        const unsigned other = label + distance;
        return other < static_cast<unsigned>(pair.labels) ? cavity_at(other) : Rules::absent();
      };
      entries[i][threadIdx.x] = pair.shape == PairShape::kTable
                                    ? Rules::template table_entry<kSoft>(pair, weight, floor, side, label, cavity_at)
                                    : Rules::template band_entry<kSoft, -1>(pair, weight, floor, near);
    }
    __syncwarp();
#pragma unroll
    for (int i = 0; i < kHeld; ++i) row[i] = entries[i][threadIdx.x];
  }

  /// The unary costs, and the messages from the first `sides`.
  __device__ void sum_messages(int sides, Row& sums) const {
    const Chunk unary = load(job_.grid.unary + place_.row, on_grid_);
#pragma unroll
    for (int i = 0; i < kHeld; ++i) sums[i] = unary[i];
#pragma unroll 1
    for (int side = 0; side < sides; ++side) {
      const Chunk in = incoming(side);
#pragma unroll
      for (int i = 0; i < kHeld; ++i) sums[i] += in[i];
    }
#pragma unroll
    for (int i = 0; i < kHeld; ++i) sums[i] = i < held_ ? sums[i] : Rules::most();
  }

  /// Chooses a label, stores beliefs, and returns their least.
  __device__ Word report() const {
    const int decided = kSoft ? 4 : first_decided(job_.pass);
    Row row;
    sum_messages(decided, row);
#pragma unroll 1
    for (int side = decided; side < 4; ++side) add_pair_costs(side, row);
    Word least = least_of(row);
    Word choice = Rules::most();
#pragma unroll
    for (int i = kHeld - 1; i >= 0; --i) choice = row[i] == least ? static_cast<Word>(rank_ * kHeld + i) : choice;
    store_one(over_group(choice, [](Word a, Word b) { return smaller(a, b); }), job_.grid.choices);
    if (job_.grid.beliefs == nullptr) return least;

    if (decided < 4) sum_messages(4, row);
    least = least_of(row);
    const Word shares = shares_of(row, least);
    const Chunk before = load(job_.grid.beliefs + place_.row, on_grid_);
    Word change = 0;
#pragma unroll
    for (int i = 0; i < kHeld; ++i) {
      row[i] = Rules::template normalised<kSoft>(row[i], least, shares);
      if (i < held_) change = larger(change, Rules::distance(row[i], before[i]));
    }
    store(row, job_.grid.beliefs + place_.row, on_grid_);
    store_one(over_group(change, [](Word a, Word b) { return larger(a, b); }), job_.grid.changes);
    return Rules::template softened<kSoft>(least, shares);
  }

  __device__ void add_pair_costs(int side, Row& row) const {
    const Word weight = weight_of(side);
    if (weight == 0) return;
    const PairForm<Value>& pair = job_.pair;
    const int away = slots_back(side | 2);
    const Word theirs = job_.grid.choices[place_.slot + (side < 2 ? away : -away)];
#pragma unroll
    for (int i = 0; i < kHeld; ++i) {
      if (i >= held_) break;
      const int mine = rank_ * kHeld + i;
      row[i] +=
          weight * (pair.shape == PairShape::kTable ? Rules::table_cost(pair, side, mine, static_cast<int>(theirs))
                                                    : Rules::band_cost(pair, static_cast<Word>(mine), theirs));
    }
  }

  const SiteJob<Value>& job_;
  int group_;
  int rank_;
  int held_;  ///< How many labels there are from this thread's first on.
  int x_;
  int y_;
  bool on_grid_;
  Place place_;
};

}  // namespace julesz
