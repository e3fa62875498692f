#include <algorithm>
#include <array>
#include <atomic>
#include <span>
#include <vector>

#include "kernels/codes/rule.hpp"
#include "kernels/common/dispatch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/codes/cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "kernels/common/dot_product-inl.hpp"
#include "kernels/common/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace julesz::HWY_NAMESPACE {
namespace {

/// The product of two padded square matrices, with each sum in the order of its terms.
HWY_FLATTEN void multiply(const float* left, const float* right, int side, int pitch, float* HWY_RESTRICT out) {
  using Floats = Lanes<float>;
  constexpr int kRows = 8;
  for (int row = 0; row < side; row += kRows) {
    for (int column = 0; column < side; column += Floats::kCount) {
      Floats sums[kRows];
      for (Floats& sum : sums) sum = Floats(0.0F);
      for (int term = 0; term < side; ++term) {
        const Floats values = Floats::load(right + term * pitch + column);
        JULESZ_UNROLL
        for (int i = 0; i < kRows; ++i) sums[i] = sums[i] + Floats(left[(row + i) * pitch + term]) * values;
      }
      JULESZ_UNROLL
      for (int i = 0; i < kRows; ++i) sums[i].store(out + (row + i) * pitch + column);
    }
  }
}

template <int kChannels, class Value>
void read_luma(const TransformPatches& job, const Value* patch, int frame, float* HWY_RESTRICT luma) {
  const int area = job.side * job.side;
  const float origin = luma_origin<kChannels>(patch, job.frames * area);
  const float scale = job.scale;
  const Value* HWY_RESTRICT pixels = patch + frame * area * kChannels;
  for (int i = 0; i < area; ++i) luma[i] = coded_luma<kChannels>(pixels + i * kChannels, origin, scale);
}

void round_terms(const float* HWY_RESTRICT values, int count, std::int16_t* HWY_RESTRICT out) {
  for (int i = 0; i < count; ++i) out[i] = rounded_term(values[i]);
}

void pick_terms(const std::int16_t* HWY_RESTRICT terms, const std::int16_t* HWY_RESTRICT order, int count,
                std::int16_t* HWY_RESTRICT out) {
#pragma GCC unroll 8
  for (int i = 0; i < count; ++i) out[i] = terms[order[i]];
}

void transform(const TransformPatches& job, int begin, int end) {
  const int side = job.side;
  const int pitch = job.pitch();
  const int area = pitch * pitch;
  std::vector<float> luma(area);
  std::vector<float> half(area);
  std::vector<float> whole(area);
  // The place before the first is `kNoTerm`'s, and stays zero.
  std::vector<std::int16_t> rounded(1 + area);
  const std::int16_t* terms = rounded.data() - kNoTerm;
  for (std::int64_t patch = begin; patch < end; ++patch) {
    for (int frame = 0; frame < job.frames; ++frame) {
      with_value_type(job.rows, [&]<class Value>(Value) {
        (job.channels == 1 ? read_luma<1, Value> : read_luma<3, Value>)(job, job.rows.row<Value>(patch), frame,
                                                                        luma.data());
      });
      for (int row = side - 1; row > 0 && pitch > side; --row) {
        std::copy_backward(&luma[row * side], &luma[(row + 1) * side], &luma[row * pitch + side]);
      }
      multiply(job.cosines, luma.data(), side, pitch, half.data());
      multiply(half.data(), job.cosines + area, side, pitch, whole.data());
      round_terms(whole.data(), side * pitch, &rounded[1]);
      pick_terms(terms, job.order, job.terms, job.coefficients + (patch * job.frames + frame) * job.terms);
      if (frame != key_frame(job.frames)) continue;
      pick_terms(terms, job.order + job.terms, kCoarseTerms, job.coarse + patch * kCoarseTerms);
    }
  }
}

void add_multiple(const std::int16_t* HWY_RESTRICT values, int factor, int count, int* HWY_RESTRICT sums) {
  for (int i = 0; i < count; ++i) sums[i] += static_cast<std::int16_t>(factor) * values[i];
}

void subtract_primitive(const CountBins& job, int patch, int frame, int* sums, std::int16_t* HWY_RESTRICT residual) {
  const int terms = job.patches.terms;
  const std::int16_t* values = job.patches.of(patch, frame);
  const int geometry = geometry_in_frame(job.grid, job.counts.fits[patch], frame, job.patches.frames);
  std::fill_n(sums, terms, 0);
  for (int index = 0; index < job.grid.rank; ++index) {
    const std::int16_t* basis = basis_of(job.grid, geometry, index, terms);
    add_multiple(basis, coded_amplitude(DotProduct{terms}(values, basis), job.amplitude_step), terms, sums);
  }
  for (int i = 0; i < terms; ++i)
    residual[i] = static_cast<std::int16_t>(values[i] - rounded_shift(sums[i], kBasisBits));
}

// The vector lanes are bins, so a term is compared with the ends of all at once.
void count_magnitudes(const std::int16_t* magnitudes, const int* band_ends, std::int16_t* counts) {
  static constexpr auto kLargestInBin = [] {
    std::array<std::int16_t, kMagnitudeBins> largest{};
    for (int bin = 0; bin < kMagnitudeBins; ++bin) largest[bin] = static_cast<std::int16_t>(bin_end(bin) - 1);
    return largest;
  }();
  const hn::CappedTag<std::int16_t, kMagnitudeBins> bins;
  for (std::size_t bin = 0; bin < kMagnitudeBins; bin += hn::Lanes(bins)) {
    const auto largest = hn::LoadU(bins, &kLargestInBin[bin]);
    for (int band = 0, term = 0; band < kSpatialBands; ++band) {
      // The sign of a difference is -1 beyond the bin. Two sums hide each other's latency.
      auto even = hn::LoadU(bins, counts + band * kMagnitudeBins + bin);
      auto odd = hn::Zero(bins);
      for (; term + 1 < band_ends[band]; term += 2) {
        even = hn::Sub(even, hn::ShiftRight<15>(hn::Sub(largest, hn::Set(bins, magnitudes[term]))));
        odd = hn::Sub(odd, hn::ShiftRight<15>(hn::Sub(largest, hn::Set(bins, magnitudes[term + 1]))));
      }
      if (term < band_ends[band]) {
        even = hn::Sub(even, hn::ShiftRight<15>(hn::Sub(largest, hn::Set(bins, magnitudes[term++]))));
      }
      hn::StoreU(hn::Add(even, odd), bins, counts + band * kMagnitudeBins + bin);
    }
  }
}

void count_bins(const CountBins& job, int begin, int end) {
  const int terms = job.patches.terms;
  const int frames = job.patches.frames;
  std::vector<int> sums(terms);
  std::vector<std::int16_t> residuals(std::int64_t{frames} * terms);
  std::vector<std::int16_t> magnitudes(terms);
  for (int patch = begin; patch < end; ++patch) {
    if (!job.counts.has(patch)) continue;
    const std::int16_t* values = job.patches.of(patch);
    if (job.counts.fits != nullptr) {
      for (int frame = 0; frame < frames; ++frame)
        subtract_primitive(job, patch, frame, sums.data(), &residuals[frame * terms]);
      values = residuals.data();
    }
    std::fill_n(job.counts.of(patch), job.counts.features, 0);
    for (int frequency = 0; frequency < frames; ++frequency) {
      if (frames == 1) {
        for (int i = 0; i < terms; ++i) magnitudes[i] = static_cast<std::int16_t>(std::abs(values[i]));
      } else {
        std::ranges::fill(sums, 0);
        for (int frame = 0; frame < frames; ++frame) {
          add_multiple(values + frame * terms, job.temporal_cosines[frequency * frames + frame], terms, sums.data());
        }
        for (int i = 0; i < terms; ++i)
          magnitudes[i] = static_cast<std::int16_t>(std::abs(rounded_shift(sums[i], kTemporalBits)));
      }
      if (frequency == 0) magnitudes[0] = 0;
      count_magnitudes(magnitudes.data(), job.band_ends,
                       job.counts.of(patch) + temporal_band(frequency, frames) * kSpatialBands * kMagnitudeBins);
    }
  }
}

template <int kCodes>
void measure_codes(const MeasureLengths& job, std::int64_t first, std::span<const int> patches) {
  const BinCounts counts = job.counts;
  const std::int16_t* weights = job.weights + first * counts.features;
  int* HWY_RESTRICT lengths = job.lengths + first * counts.count;
  for (const int patch : patches) {
    const std::array sums = DotProduct{counts.features}.with_rows<kCodes>(counts.of(patch), weights);
    JULESZ_UNROLL
    for (std::int64_t i = 0; i < kCodes; ++i) lengths[i * counts.count + patch] = job.bases[first + i] + sums[i];
  }
}

HWY_FLATTEN void measure(const MeasureLengths& job, int begin, int end) {
  constexpr int kCodes = 6;
  // The counts of this many patches stay in the nearest cache while every code passes over them.
  constexpr int kPatches = 32;
  for (std::int64_t code = 0; code < job.codes && job.counts.fits != nullptr; ++code) {
    std::fill_n(job.lengths + code * job.counts.count + begin, end - begin, kNoLength);
  }
  while (begin < end) {
    std::array<int, kPatches> patches;
    std::size_t count = 0;
    for (; begin < end && count < kPatches; ++begin) {
      patches[count] = begin;
      count += job.counts.has(begin) ? 1 : 0;
    }
    int code = 0;
    for (; code + kCodes <= job.codes; code += kCodes) measure_codes<kCodes>(job, code, {patches.data(), count});
    for (; code < job.codes; ++code) measure_codes<1>(job, code, {patches.data(), count});
  }
}

void add_to(std::int64_t& total, std::int64_t value) {
  std::atomic_ref(total).fetch_add(value, std::memory_order_relaxed);
}

void add_counts(const BinCounts& counts, std::span<const int> patches, int* HWY_RESTRICT sums) {
  // This many counts can be added before they are widened, as no band holds half of a patch's 8192 terms.
  constexpr std::size_t kNarrow = 8;
  for (; patches.size() >= kNarrow; patches = patches.subspan(kNarrow)) {
    const std::int16_t* rows[kNarrow];
    for (std::size_t row = 0; row < kNarrow; ++row) rows[row] = counts.of(patches[row]);
    for (int i = 0, features = counts.features; i < features; ++i) {
      std::int16_t sum = 0;
      for (const std::int16_t* row : rows) sum = static_cast<std::int16_t>(sum + row[i]);
      sums[i] += sum;
    }
  }
  for (const int patch : patches) add_multiple(counts.of(patch), 1, counts.features, sums);
}

void tally(const TallyWins& job, int begin, int end) {
  const int features = job.counts.features;
  std::vector<int> sums(features);
  std::vector<int> won(end - begin + 1);
  for (std::int64_t code = 0; code < job.codes; ++code) {
    const int* lengths = job.lengths + code * job.counts.count;
    int wins = 0;
    for (int patch = begin; patch < end; ++patch) {
      won[wins] = patch;
      wins += lengths[patch] < job.bars[patch] + job.slack ? 1 : 0;
    }
    if (wins == 0) continue;
    std::int64_t saved = 0;
    for (const int patch : std::span(won).first(wins)) saved += job.bars[patch] - lengths[patch];
    std::ranges::fill(sums, 0);
    add_counts(job.counts, std::span(won).first(wins), sums.data());
    std::int64_t* totals = job.totals + code * (TallyWins::kCounts + features);
    add_to(totals[TallyWins::kWins], wins);
    add_to(totals[TallyWins::kSaved], saved);
    for (int i = 0; i < features; ++i) {
      if (sums[i] != 0) add_to(totals[TallyWins::kCounts + i], sums[i]);
    }
  }
}

void choose(const ChooseCodes& job, int begin, int end) {
  const int count = end - begin;
  std::int32_t* HWY_RESTRICT labels = job.labels + begin;
  std::vector<CodeTotals> totals(job.codes);
  std::vector<int> shortest(count, kNoLength);
  for (int code = 0; code < job.codes; ++code) {
    const int* lengths = job.lengths + std::int64_t{job.rows[code]} * job.count + begin;
    std::int64_t saved = 0;
    for (int i = 0; i < count; ++i) {
      saved += code == 0 ? lengths[i] : std::max(shortest[i] - lengths[i], 0);
      labels[i] = lengths[i] < shortest[i] ? code : labels[i];
      shortest[i] = std::min(shortest[i], lengths[i]);
    }
    totals[code].saved = saved;
  }
  for (int i = 0; i < count; ++i) {
    ++totals[labels[i]].members;
    totals[labels[i]].length += shortest[i];
  }
  for (int code = 0; code < job.codes; ++code) {
    add_to(job.totals[code].saved, totals[code].saved);
    add_to(job.totals[code].members, totals[code].members);
    add_to(job.totals[code].length, totals[code].length);
  }
}

}  // namespace
}  // namespace julesz::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace julesz {

HWY_EXPORT(transform);
HWY_EXPORT(count_bins);
HWY_EXPORT(measure);
HWY_EXPORT(tally);
HWY_EXPORT(choose);

constexpr int kPatchesPerTask = 128;
/// For the operations that end each task by adding to shared totals.
constexpr int kPatchesPerSum = 1024;

void TransformPatches::run(const Workers& workers) const {
  workers.for_each_range(rows.count, kPatchesPerTask, std::bind_front(JULESZ_DISPATCH(transform, workers), *this));
}

void CountBins::run(const Workers& workers) const {
  workers.for_each_range(counts.count, kPatchesPerTask, std::bind_front(JULESZ_DISPATCH(count_bins, workers), *this));
}

void MeasureLengths::run(const Workers& workers) const {
  workers.for_each_range(counts.count, kPatchesPerTask, std::bind_front(JULESZ_DISPATCH(measure, workers), *this));
}

void TallyWins::run(const Workers& workers) const {
  workers.for_each_range(counts.count, kPatchesPerSum, std::bind_front(JULESZ_DISPATCH(tally, workers), *this));
}

void ChooseCodes::run(const Workers& workers) const {
  workers.for_each_range(count, kPatchesPerSum, std::bind_front(JULESZ_DISPATCH(choose, workers), *this));
}

}  // namespace julesz
#endif
