#include <algorithm>

#include "kernels/common/dispatch.hpp"
#include "kernels/local/mean_field_rule.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/local/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/lanes-inl.hpp"
#include "kernels/common/word-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

using Reals = Lanes<float>;
using Wholes = Lanes<std::int32_t>;
constexpr int kLanes = Reals::kCount;
static_assert(kTileCells % kLanes == 0);

struct CellVector {
  using Real = Reals;
  using Whole = Wholes;

  template <class T>
  static Lanes<T> load(const T* from) {
    return Lanes<T>::load(from);
  }
  template <class T>
  static void store(const Lanes<T>& value, T* to) {
    value.store(to);
  }
  static Whole truncated(const Real& value) { return Whole(hn::ConvertTo(Whole::Tag(), value.vector)); }
  static bool any_positive(const Real& value) {
    return !hn::AllFalse(Real::Tag(), hn::Gt(value.vector, hn::Zero(Real::Tag())));
  }

  class Reader {
   public:
    Reader(const float* tiles, const Planes& planes, std::int64_t cell)
        : first_(tiles + planes.in_tiles(cell)),
          next_(first_ + (planes.labels - 1) * kTileCells),
          in_first_(hn::FirstN(Real::Tag(), std::min<int>(kTileCells - cell % kTileCells, kLanes))) {}

    Real operator[](int label) const {
      return Real(
          hn::IfThenElse(in_first_, load(first_ + label * kTileCells).vector, load(next_ + label * kTileCells).vector));
    }

   private:
    const float* first_;
    const float* next_;
    hn::Mask<Real::Tag> in_first_;
  };
};

inline Reals pick(const float* entries, hn::Vec<Wholes::Tag> index) {
  return Reals(hn::TableLookupLanes(Reals::load(entries).vector, hn::IndicesFromVec(Reals::Tag(), index)));
}

// Gathers are slow, so the first two of these find a cost in a register.
struct ShortRowLookup {
  int labels;

  Reals operator()(const float* table, int label, const Wholes& neighbour) const {
    return pick(table + label * labels, neighbour.vector);
  }
};

struct DistanceLookup {
  int flat_from;

  Reals operator()(const float* table, int label, const Wholes& neighbour) const {
    return pick(table, hn::Min(hn::Abs((neighbour - Wholes(label)).vector), Wholes(flat_from).vector));
  }
};

struct GatherLookup {
  int labels;

  Reals operator()(const float* table, int label, const Wholes& neighbour) const {
    return Reals(hn::GatherIndex(Reals::Tag(), table + label * labels, neighbour.vector));
  }
};

struct ExactSums {};

/// Two labels get code of their own, without loops over labels.
template <bool kBinary, class Job>
Job specialised(Job job) {
  if (kBinary) job.costs.planes.labels = 2;
  return job;
}

/// `begin` starts four tiles that share their random blocks.
template <bool kBinary = false, class Lookup>
HWY_FLATTEN HWY_NOINLINE bool update_with(const UpdateLabels& shared, const Lookup lookup, int plane, int begin,
                                          int end) {
  const UpdateLabels job = specialised<kBinary>(shared);
  HWY_ALIGN float scratch[kMaxGridLabels * kLanes];
  HWY_ALIGN std::uint32_t random[4][kTileCells];
  const Column energies{scratch, kLanes};
  bool changed = false;
  for (int index = begin; index < end; index += kLanes) {
    const std::int64_t cell = job.costs.planes.first_cell(plane) + index;
    Reals least(0.0F);
    if constexpr (std::is_same_v<Lookup, ExactSums>) {
      for (int lane = 0; lane < kLanes; ++lane)
        exact_local_energies(job, plane, index + lane, {scratch + lane, kLanes});
    } else {
      least = local_energies<CellVector>(job, lookup, plane, cell, energies);
    }
    if (job.changed != nullptr) {
      changed |= take_best_label<CellVector>(job, cell, energies, least);
      continue;
    }
    const int place = index % kTileCells;
    if (random_word(index) == 0) {
      const PhiloxBlock<Word> block = draw_at(job.draws, Word::counting_from(random_position(index)), plane);
      for (int word = 0; word < 4; ++word) (block.words[word] >> kSpareRandomBits).store(random[word] + place);
    }
    const Wholes bits(hn::BitCast(Wholes::Tag(), Word::load(random[random_word(index)] + place).lanes));
    draw_label<CellVector>(job, cell, energies, least, bits);
  }
  return changed;
}

bool update_labels(const UpdateLabels& job, int plane, int begin, int end) {
  const int labels = job.costs.planes.labels;
  if (job.large.unary != nullptr) return update_with(job, ExactSums{}, plane, begin, end);
  if (labels == 2) return update_with<true>(job, ShortRowLookup{2}, plane, begin, end);
  if (labels <= kLanes) return update_with(job, ShortRowLookup{labels}, plane, begin, end);
  if (job.flat_from >= 0 && job.flat_from < kLanes)
    return update_with(job, DistanceLookup{job.flat_from}, plane, begin, end);
  return update_with(job, GatherLookup{labels}, plane, begin, end);
}

template <bool kBinary>
HWY_FLATTEN HWY_NOINLINE bool update_beliefs_with(const MeanField& shared, int plane, int begin, int end) {
  MeanField job = specialised<kBinary>(shared);
  if (kBinary) job.reach = 1;
  HWY_ALIGN float sums[kMaxGridLabels * kLanes];
  HWY_ALIGN float fields[kMaxGridLabels * kLanes];
  bool changed = false;
  for (int index = begin; index < end; index += kLanes) {
    changed |= mean_field_step<CellVector>(job, plane, index, {sums, kLanes}, {fields, kLanes});
  }
  return changed;
}

bool update_mean_field(const MeanField& job, int plane, int begin, int end) {
  return (job.costs.planes.labels == 2 ? update_beliefs_with<true> : update_beliefs_with<false>)(job, plane, begin,
                                                                                                 end);
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(update_labels);
HWY_EXPORT(update_mean_field);

namespace {

constexpr int kSiteLabelsPerTask = 1 << 15;

/// A task takes the same stretch of each plane, since they have the same neighbours.
template <class Job>
void update_colour(const Workers& workers, const Job& job, bool (*update)(const Job&, int, int, int)) {
  const int grain = round_up(kSiteLabelsPerTask / job.costs.planes.labels, 4 * kTileCells);
  workers.for_each_range(job.costs.planes.length, grain, [&](std::int64_t begin, std::int64_t end) {
    for (int index = 0; index < job.colour.planes; ++index) {
      if (update(job, job.colour.plane(index), static_cast<int>(begin), static_cast<int>(end))) raise_flag(job.changed);
    }
  });
}

}  // namespace

void UpdateLabels::run(const Workers& workers) const {
  update_colour(workers, *this, JULESZ_DISPATCH(update_labels, workers));
}

void MeanField::run(const Workers& workers) const {
  update_colour(workers, *this, JULESZ_DISPATCH(update_mean_field, workers));
}

template <class Step>
void ForEachSite<Step>::run(const Workers& workers) const {
  const auto convert = [this](std::int64_t begin, std::int64_t end) {
    const ForEachSite job = *this;
    const int width = job.planes.width;
    for (auto site = static_cast<int>(begin); site < end;) {
      const int y = site / width;
      for (int x = site % width; x < width && site < end; ++x, ++site) job.step(job.planes, site, x, y);
    }
  };
  workers.for_each_range(planes.width * planes.height, 4 * kSiteLabelsPerTask / planes.labels, convert);
}

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define JULESZ_INSTANCE(Step) template void ForEachSite<Step>::run(const Workers&) const;
JULESZ_FOR_EACH_CONVERSION(JULESZ_INSTANCE)

}  // namespace julesz
#endif
