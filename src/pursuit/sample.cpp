#include "pursuit/sample.hpp"

#include <algorithm>

namespace julesz {
namespace {

/// Those of the texture and the families, and one of a subspace.
constexpr int kViews = kFamilies.size() + 2;

}  // namespace

int Sample::size_for(const Bands& bands, int dimensions, std::int64_t total) {
  constexpr std::int64_t kMost = 1 << 15;
  constexpr std::int64_t kMostBytes = 256 << 20;
  const std::int64_t per_patch =
      std::int64_t{dimensions} * sizeof(float) + Coder::transformed_bytes(bands) + kViews * Coder::counted_bytes(bands);
  return static_cast<int>(std::min({total, kMost, kMostBytes / per_patch}));
}

MemoryPlan Sample::plan(const Bands& bands, int size, int candidates, int clusters) {
  const std::int64_t screen = std::min(size, kScreen);
  const std::int64_t per_patch =
      Coder::transformed_bytes(bands) + kViews * Coder::counted_bytes(bands) + 8 * sizeof(int);
  const std::int64_t per_candidate =
      screen * sizeof(int) + bands.features() * (sizeof(std::int64_t) + sizeof(std::int16_t));
  const std::int64_t host_per_patch = kViews * sizeof(Fit) + (clusters + 8) * sizeof(int);
  return {.device = size * per_patch + candidates * per_candidate,
          .host = size * host_per_patch + screen * (per_patch + bands.terms * std::int64_t{sizeof(float)}),
          .mirrored = family_bytes(bands)};
}

Sample::Sample(const Coder& coder, const Rows& rows)
    : coder_(coder),
      scheduler_(coder.scheduler()),
      patches_(coder.transform(rows, rows.count)),
      bars_(scheduler_.allocate<int>(size())) {
  std::vector dictionaries{std::make_shared<const Dictionary>()};
  for (const Family family : kFamilies)
    dictionaries.push_back(family_dictionary(scheduler_.workers(), bands(), family));
  for (const SharedDictionary& dictionary : dictionaries) {
    View view{dictionary, coder.count(patches_, size(), HeldDictionary(scheduler_, dictionary))};
    view.fits = scheduler_.download(view.counted.fits);
    view.screen_counts =
        scheduler_.download(view.counted.memory.data(), std::int64_t{screen_size()} * bands().features());
    for (int patch = 0; patch < screen_size(); ++patch) {
      if (view.fits.empty() || view.fits[patch].geometry != kNoGeometry) view.seeds.push_back(patch);
    }
    views_.push_back(std::move(view));
  }
}

std::vector<std::int16_t> Sample::screen_terms() const {
  const int frames = bands().frames;
  const std::int64_t terms = bands().terms;
  const std::vector all = scheduler_.download(patches_.terms.data(), screen_size() * terms * frames);
  std::vector<std::int16_t> kept;
  for (int patch = 0; patch < screen_size(); ++patch) {
    kept.append_range(std::span(all).subspan((patch * frames + key_frame(frames)) * terms, terms));
  }
  return kept;
}

void Sample::set_bars(std::span<const int> bars) { scheduler_.upload(bars_, bars); }

BinCounts Sample::counts_for(const SharedDictionary& dictionary, int count) {
  const auto fixed = std::ranges::find(views_, dictionary, &View::dictionary);
  if (fixed == views_.end() &&
      (last_subspace_.dictionary != dictionary || last_subspace_.counted.counts.count < count)) {
    last_subspace_ = {};
    last_subspace_ = {dictionary, coder_.count(patches_, count, HeldDictionary(scheduler_, dictionary))};
  }
  BinCounts counts = (fixed == views_.end() ? last_subspace_ : *fixed).counted.counts;
  counts.count = count;
  return counts;
}

std::vector<std::int64_t> Sample::tally(std::span<const Code> codes, int count, const Buffer<int>& bars, double slack) {
  const BinCounts counts = counts_for(codes.front().dictionary, count);
  const auto lengths = scheduler_.allocate<int>(std::ssize(codes) * count);
  const auto totals =
      scheduler_.allocate_zeroed<std::int64_t>(std::ssize(codes) * (TallyWins::kCounts + counts.features));
  coder_.measure(counts, HeldCodes(scheduler_, codes), lengths.data());
  scheduler_.enqueue(TallyWins{counts, static_cast<int>(codes.size()), lengths.data(), bars.data(),
                               static_cast<int>(slack * kPartsPerBit), totals.data()});
  return scheduler_.download(totals);
}

void Sample::refit_to(Code& code, std::span<const std::int64_t> totals, int count) const {
  const std::int64_t wins = totals[TallyWins::kWins];
  if (wins == 0) return;
  code.histograms = fit_histograms(bands(), totals.subspan(TallyWins::kCounts), wins);
  code.set_frequency(static_cast<double>(wins) / count);
}

std::vector<Candidate> Sample::refit(std::vector<Code> codes, int count, std::span<const double> slacks) {
  if (codes.empty()) return {};
  const std::int64_t pitch = TallyWins::kCounts + bands().features();
  for (const double slack : slacks) {
    const std::vector totals = tally(codes, count, bars_, slack);
    constexpr int kCodesPerTask = 16;
    scheduler_.workers().for_each_range(std::ssize(codes), kCodesPerTask, [&](std::int64_t begin, std::int64_t end) {
      for (std::int64_t i = begin; i < end; ++i) refit_to(codes[i], std::span(totals).subspan(i * pitch, pitch), count);
    });
  }
  const std::vector totals = tally(codes, count, bars_, 0);
  std::vector<Candidate> candidates;
  for (const std::int64_t* own = totals.data(); Code& code : codes) {
    const double saved = static_cast<double>(own[TallyWins::kSaved]) / kPartsPerBit * size() / count;
    const double gain = saved - code.model_bits();
    candidates.push_back({std::move(code), own[TallyWins::kWins], gain});
    own += pitch;
  }
  return candidates;
}

std::optional<Code> Sample::fit(const SharedDictionary& dictionary, int count, std::span<const int> patches) {
  // Any code wins just those patches against these bars.
  std::vector<int> bars(count);
  for (const int patch : patches) bars[patch] = kNoLength;
  Code code{dictionary, {.weights = std::vector<std::int16_t>(bands().features())}};
  const std::vector totals = tally({&code, 1}, count, scheduler_.upload(bars), 0);
  if (totals[TallyWins::kWins] == 0) return std::nullopt;
  refit_to(code, totals, count);
  return code;
}

std::vector<int> Sample::lengths(const Code& code, int count) {
  const auto lengths = scheduler_.allocate<int>(count);
  coder_.measure(counts_for(code.dictionary, count), HeldCodes(scheduler_, {&code, 1}), lengths.data());
  return scheduler_.download(lengths);
}

}  // namespace julesz
