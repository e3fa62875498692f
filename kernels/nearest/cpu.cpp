// A tile of points visits the panels: first each point's nearest, and then those that this leaves in reach.
// While it pays, they are scored by coarse codes, and only the contenders by fine ones.
#include <algorithm>
#include <cstring>
#include <span>

#include "kernels/common/dispatch.hpp"
#include "kernels/nearest/panels.hpp"
#include "kernels/nearest/rule.hpp"
#include "kernels/nearest/short_codes.hpp"
#include "runtime/host_memory.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/nearest/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/nearest/scores-inl.hpp"
#include "kernels/rows/sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

using Floats = hn::ScalableTag<float>;
using FloatVector = hn::Vec<Floats>;

HWY_INLINE FloatVector load_floats(const float* values) { return hn::LoadU(Floats(), values); }
HWY_INLINE FloatVector load_floats(const std::uint8_t* values) {
  return hn::ConvertTo(Floats(), hn::PromoteTo(Words(), hn::LoadU(hn::Rebind<std::uint8_t, Words>(), values)));
}

/// Returns the squared distance by which rounding and clamping moved the point.
template <class Value>
HWY_INLINE float encode(const Value* values, int dimensions, const float* origin, const CodeScale& unit,
                        std::int16_t* code) {
  const FloatVector scale = hn::Set(Floats(), unit.scale);
  const FloatVector limit = hn::Set(Floats(), unit.limit);
  // Beside this number floats are one apart, so a sum's low bits are the rounded value.
  const FloatVector anchor = hn::Set(Floats(), 0x1.8p23F);
  FloatVector squares = hn::Zero(Floats());
  const auto encode_vector = [&](FloatVector vector, int at) HWY_ATTR {
    const FloatVector exact = hn::Mul(hn::Sub(vector, hn::LoadU(Floats(), origin + at)), scale);
    const FloatVector sum = hn::Add(hn::Min(hn::Max(exact, hn::Neg(limit)), limit), anchor);
    const FloatVector error = hn::Sub(exact, hn::Sub(sum, anchor));
    squares = hn::MulAdd(error, error, squares);
    return hn::BitCast(Shorts(), sum);
  };
  const auto encode_two = [&](const Value* from, int at) HWY_ATTR {
    const auto low = encode_vector(load_floats(from), at);
    const auto high = encode_vector(load_floats(from + kVectorWords), at + kVectorWords);
    hn::StoreU(hn::ConcatEven(Shorts(), high, low), Shorts(), code + at);
  };
  int at = 0;
  for (; at + 2 * kVectorWords <= dimensions; at += 2 * kVectorWords) encode_two(values + at, at);
  if (at < dimensions) {
    Value rest[2 * kVectorWords] = {};
    std::memcpy(rest, values + at, (dimensions - at) * sizeof(Value));
    encode_two(rest, at);
  }
  return hn::GetLane(hn::SumOfLanes(Floats(), squares));
}

/// In floats, and without the terms past the last whole pair of vectors.
template <class Value>
HWY_INLINE float rough_squared_distance(const Value* point, const float* centre, int dimensions) {
  FloatVector sums[2] = {hn::Zero(Floats()), hn::Zero(Floats())};
  for (int at = 0; at + 2 * kVectorWords <= dimensions;) {
    for (FloatVector& sum : sums) {
      const FloatVector difference = hn::Sub(load_floats(point + at), load_floats(centre + at));
      sum = hn::MulAdd(difference, difference, sum);
      at += kVectorWords;
    }
  }
  return hn::GetLane(hn::SumOfLanes(Floats(), hn::Add(sums[0], sums[1])));
}

/// The nearest centres seen so far, in order.
class Nearest {
 public:
  void clear() { count_ = 0; }
  [[nodiscard]] double distance_to_beat(int wanted) const {
    return count_ < wanted ? INFINITY : found_[count_ - 1].first;
  }

  void offer(double distance, int centre, int wanted) {
    int place = count_;
    for (; place > 0 && std::pair(distance, centre) < found_[place - 1]; --place) found_[place] = found_[place - 1];
    found_[place] = {distance, centre};
    count_ = std::min(count_ + 1, wanted);
  }

  void write(std::int32_t* winners) const {
    for (int i = 0; i < count_; ++i) winners[i] = found_[i].second;
  }

 private:
  int count_ = 0;
  std::pair<double, int> found_[FindNearest::kMostNeighbours + 1];
};

class Tile {
 public:
  explicit Tile(const FindNearest& find)
      : find_(find),
        panels_(find.centres.count, find.centres.dimensions, find.index),
        capacity_(panels_.tile_points()),
        coarse_(kHasCoarseProduct && panels_.quads > 0 && find.neighbours == 1),
        codes_(std::int64_t{capacity_} * panels_.pitch),
        coarse_codes_(coarse_ ? codes_.size() : 0),
        visitors_(std::int64_t{capacity_} * panels_.count + kVectorWords),
        scores_(std::int64_t{capacity_} * panels_.count * kPanelCentres),
        runs_(2 * std::int64_t{panels_.count}),
        hits_(std::int64_t{capacity_} * panels_.count + 1),
        nearest_(capacity_) {
    std::fill_n(codes_.data(), codes_.size(), 0);
  }

  /// The first tile is a small trial. Later ones are sized so that their scores leave the centres in the cache.
  [[nodiscard]] int next_count() const {
    constexpr int kVisitsWanted = 512;
    return std::min(count_ == 0 ? 16 : round_up(std::max(kVisitsWanted * count_ / visits_, 32), 16), capacity_);
  }

  template <class Value>
  void search(int first, int count) {
    count_ = count;
    const Value* values = find_.points.row<Value>(first);
    for (std::ptrdiff_t point = 0; point < count; ++point) {
      errors_[point] = encode(values + point * find_.points.dimensions, find_.points.dimensions, panels_.origin(),
                              panels_.scale(), codes_.data() + point * panels_.pitch);
    }
    screen();
    find_hits();
    if (is_coarse()) refine();
    settle(values, find_.winners + std::int64_t{first} * find_.neighbours);
  }

 private:
  /// Consecutive visits to one panel.
  struct Run {
    int panel;
    int end;
  };

  struct Hit {
    int point;
    int panel;
    int visit;
    std::uint64_t slots;
  };

  [[nodiscard]] bool is_coarse() const { return kHasCoarseProduct && coarse_; }
  [[nodiscard]] const std::int16_t* code(std::ptrdiff_t point) const { return codes_.data() + point * panels_.pitch; }
  [[nodiscard]] std::int32_t* scores(std::ptrdiff_t visit) const { return scores_.data() + visit * kPanelCentres; }

  void screen() {
    visits_ = run_count_ = 0;
    std::fill_n(lane_bests_, count_ * kVectorWords, kNoScore);
    if (find_.neighbours > 1) std::fill_n(slot_bests_, count_ * kPanelCentres, kNoScore);
    for (std::ptrdiff_t point = 0; is_coarse() && point < count_; ++point) {
      coarsenings_[point] = coarsen(code(point), panels_.pitch, coarse_codes_.data() + point * panels_.pitch);
    }
    locate();
    choose_homes();
    for (int panel = 0; panel < panels_.count; ++panel) {
      visit(panel, [&](int at) HWY_ATTR { return is_home(panel, at); });
    }
    bound();
    const int home_visits = visits_;
    for (int panel = 0; panel < panels_.count; ++panel) {
      visit(panel, [&](int at) HWY_ATTR {
        const auto in_reach = hn::Le(squared_gap(panels_[panel], at), hn::LoadU(Floats(), squared_reaches_ + at));
        return hn::AndNot(is_home(panel, at), hn::RebindMask(Words(), in_reach));
      });
    }
    if (visits_ > home_visits) bound();
  }

  void locate() {
    std::int32_t products[kMostTilePoints];
    for (int point = 0; point < count_; ++point) {
      squared_lengths_[point] = row_product(code(point), code(point), panels_.pitch);
      products[point] = panels_.count > 1 ? row_product(code(point), panels_.axis(), panels_.pitch) : 0;
    }
    const CodeScale unit = panels_.scale();
    // The last term covers the rounding of floats, here and in the codes.
    const float fixed = 2 * unit.centre_error + 0.1F;
    for (int point = 0; point < count_; ++point) {
      const AxisPlace place = place_of(products[point], squared_lengths_[point], unit);
      alongs_[point] = place.along;
      aways_[point] = place.away;
      margins_[point] = 2.01F * std::sqrt(errors_[point]) + fixed;
    }
  }

  /// From the places of a vector of points to the box around a panel's.
  HWY_INLINE FloatVector squared_gap(const Panel& panel, int at) const {
    const auto gap = [&](const float* values, float low, float high) HWY_ATTR {
      const FloatVector value = hn::LoadU(Floats(), values + at);
      return hn::Sub(value, hn::Min(hn::Max(value, hn::Set(Floats(), low)), hn::Set(Floats(), high)));
    };
    const FloatVector along = gap(alongs_, panel.low.along, panel.high.along);
    const FloatVector away = gap(aways_, panel.low.away, panel.high.away);
    return hn::MulAdd(along, along, hn::Mul(away, away));
  }

  HWY_INLINE hn::Mask<Words> is_home(int panel, int at) const {
    return hn::Eq(hn::LoadU(Words(), homes_ + at), hn::Set(Words(), panel));
  }

  void choose_homes() {
    for (int at = 0; at < count_; at += kVectorWords) {
      FloatVector least = squared_gap(panels_[0], at);
      WordVector home = hn::Zero(Words());
      for (int panel = 1; panel < panels_.count; ++panel) {
        const FloatVector gap = squared_gap(panels_[panel], at);
        home = hn::IfThenElse(hn::RebindMask(Words(), hn::Lt(gap, least)), hn::Set(Words(), panel), home);
        least = hn::Min(least, gap);
      }
      hn::StoreU(home, Words(), homes_ + at);
    }
  }

  /// Scores a panel for the points that `chosen` marks.
  template <class Chosen>
  HWY_INLINE void visit(int panel, const Chosen& chosen) {
    std::int32_t* points = visitors_.data() + visits_;
    int count = 0;
    for (int at = 0; at < count_; at += kVectorWords) {
      const auto mask = hn::And(chosen(at), hn::FirstN(Words(), count_ - at));
      hn::StoreU(hn::Compress(hn::Iota(Words(), at), mask), Words(), points + count);
      count += static_cast<int>(hn::CountTrue(Words(), mask));
    }
    if (count == 0) return;
    const std::int32_t* found = scores(visits_);
    if (is_coarse()) {
      score_visits<CoarseProduct>({panels_[panel], panels_.coarse_codes(panel), panels_.quads,
                                   reinterpret_cast<const Pair*>(coarse_codes_.data()), panels_.pitch / 4, coarsenings_,
                                   points, count, scores(visits_), lane_bests_});
    } else {
      score_visits<FineProduct>({panels_[panel], panels_.codes(panel), panels_.pairs,
                                 reinterpret_cast<const Pair*>(codes_.data()), panels_.pitch / 2, coarsenings_, points,
                                 count, scores(visits_), lane_bests_});
    }
    runs_.data()[run_count_++] = {panel, visits_ += count};
    for (int i = 0; find_.neighbours > 1 && i < count; ++i, found += kPanelCentres) {
      std::int32_t* HWY_RESTRICT bests = slot_bests_ + points[i] * kPanelCentres;
      for (int slot = 0; slot < kPanelCentres; ++slot) bests[slot] = std::max(bests[slot], found[slot]);
    }
  }

  /// A score that as many centres reach as there are neighbours to find.
  HWY_INLINE std::int32_t score_to_beat(std::ptrdiff_t point) const {
    if (find_.neighbours == 1) {
      return hn::GetLane(hn::MaxOfLanes(Words(), hn::LoadU(Words(), lane_bests_ + point * kVectorWords)));
    }
    std::uint32_t found = 0;
    for (std::uint32_t bit = 1U << 31U; bit != 0; bit >>= 1U) {
      const auto floor = static_cast<std::int32_t>((found | bit) + INT32_MAX);
      if (std::popcount(scores_above(slot_bests_ + point * kPanelCentres, floor)) >= find_.neighbours) found |= bit;
    }
    return static_cast<std::int32_t>(found ^ (1U << 31U));
  }

  /// Works out how far from each point's code the codes of its true neighbours can be.
  void bound() {
    std::int32_t bests[kMostTilePoints];
    for (int point = 0; point < count_; ++point) bests[point] = score_to_beat(point);
    for (int point = 0; point < count_; ++point) {
      const double length = squared_lengths_[point];
      const float reach = std::sqrt(static_cast<float>(length - 2.0 * bests[point] + 1)) + margins_[point];
      squared_reaches_[point] = bests[point] == kNoScore ? INFINITY : reach * reach;
      floors_[point] = static_cast<std::int32_t>(std::max((length - squared_reaches_[point]) / 2 - 2, 1.0 * kNoScore));
    }
  }

  void find_hits() {
    Hit* next = hits_.data();
    for (int visit = 0; const auto [panel, end] : std::span(runs_.data(), run_count_)) {
      for (; visit < end; ++visit) {
        const int point = visitors_.data()[visit];
        const std::uint64_t slots = scores_above(scores(visit), floors_[point]);
        *next = {point, panel, visit, slots};
        next += static_cast<int>(slots != 0);
      }
    }
    found_ = {hits_.data(), next};
  }

  /// Gives the hits their fine scores, and drops those that then fall short.
  void refine() {
    int refined = 0;
    for (auto [point, panel, visit, slots] : found_) {
      std::int32_t& best = lane_bests_[point * kVectorWords];
      for (; slots != 0; slots &= slots - 1, ++refined) {
        const int slot = std::countr_zero(slots);
        scores(visit)[slot] =
            panels_[panel].biases[slot] + row_product(code(point), panels_.row(panel, slot), panels_.pitch);
        best = std::max(best, scores(visit)[slot]);
      }
    }
    bound();
    Hit* next = hits_.data();
    for (Hit hit : found_) {
      hit.slots = scores_above(scores(hit.visit), floors_[hit.point]);
      *next = hit;
      next += static_cast<int>(hit.slots != 0);
    }
    found_ = {hits_.data(), next};

    // In rough cycles.
    const std::int64_t terms = panels_.pitch;
    coarse_ = visits_ * (terms - 16) * 8 / kVectorWords > refined * (terms / 8 + 24) + count_ * (terms / 2 + 80);
  }

  template <class Value>
  void settle(const Value* values, std::int32_t* winners) {
    constexpr int kEveryCentre = 1 << 30;
    int candidates[kMostTilePoints] = {};
    for (const auto [point, panel, visit, slots] : found_) {
      candidates[point] += std::popcount(slots);
      if ((slots & panels_[panel].clamped) != 0) candidates[point] |= kEveryCentre;
      winners[point * find_.neighbours] = panels_[panel].owners[std::countr_zero(slots)];
      nearest_.data()[point].clear();
    }
    const int dimensions = find_.points.dimensions;
    const auto offer = [&](std::ptrdiff_t point, int centre) HWY_ATTR {
      const Value* own = values + point * dimensions;
      const float* other = find_.centres.row<float>(centre);
      Nearest& nearest = nearest_.data()[point];
      // With few candidates, a rough distance would save less than it costs.
      if (candidates[point] > 3 && surely_beyond(rough_squared_distance(own, other, dimensions), dimensions,
                                                 nearest.distance_to_beat(find_.neighbours))) {
        return;
      }
      nearest.offer(squared_distance(own, other, dimensions), centre, find_.neighbours);
    };
    for (auto [point, panel, visit, slots] : found_) {
      if (candidates[point] == 1 || candidates[point] >= kEveryCentre) continue;
      for (; slots != 0; slots &= slots - 1) offer(point, panels_[panel].owners[std::countr_zero(slots)]);
    }
    for (std::ptrdiff_t point = 0; point < count_; ++point) {
      if (candidates[point] == 1) continue;
      for (int centre = 0; candidates[point] >= kEveryCentre && centre < find_.centres.count; ++centre) {
        offer(point, centre);
      }
      nearest_.data()[point].write(winners + point * find_.neighbours);
    }
  }

  const FindNearest find_;
  const Panels panels_;
  const int capacity_;
  bool coarse_;
  int count_ = 0;
  int visits_ = 0;
  int run_count_ = 0;
  HostArray<std::int16_t> codes_;
  HostArray<std::int8_t> coarse_codes_;
  HostArray<std::int32_t> visitors_;
  HostArray<std::int32_t> scores_;
  HostArray<Run> runs_;
  HostArray<Hit> hits_;
  HostArray<Nearest> nearest_;
  std::span<Hit> found_;
  CoarsePoint coarsenings_[kMostTilePoints];
  alignas(64) std::int32_t lane_bests_[kMostTilePoints * kVectorWords];
  alignas(64) std::int32_t slot_bests_[kMostTilePoints * kPanelCentres];
  float errors_[kMostTilePoints];
  float margins_[kMostTilePoints];
  float alongs_[kMostTilePoints] = {};
  float aways_[kMostTilePoints] = {};
  float squared_reaches_[kMostTilePoints] = {};
  std::int32_t squared_lengths_[kMostTilePoints];
  std::int32_t homes_[kMostTilePoints];
  std::int32_t floors_[kMostTilePoints];
};

void search_tiles(const FindNearest& find, int begin, int end) {
  Tile tile(find);
  for (int first = begin; first < end;) {
    const int count = std::min(tile.next_count(), end - first);
    with_value_type(find.points, [&](auto value) { tile.search<decltype(value)>(first, count); });
    first += count;
  }
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(search_tiles);

void FindNearest::run(const Workers& workers) const {
  if (points.type == RowType::kCode) return search_short_codes(*this, workers);
  const int grain = std::clamp(points.count / workers.count() / 8 / 128 * 128, 128, 2048);
  workers.for_each_range(points.count, grain, std::bind_front(JULESZ_DISPATCH(search_tiles, workers), *this));
}

}  // namespace julesz
#endif
