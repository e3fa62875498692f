#include "julesz/spectra.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "julesz/errors.hpp"
#include "patches/feed.hpp"
#include "patches/moments.hpp"
#include "patches/principal_axes.hpp"

namespace julesz {
namespace {

/// The time to find eigenvalues grows as the cube of the lesser of the members and the dimensions.
constexpr int kUsualEigenvalues = 512;
constexpr int kMaxEigenvalues = 4096;
constexpr std::int64_t kUsualValues = 64 << 20;
constexpr std::int64_t kMaxMembers = 1 << 24;

/// Few members make a flat spectrum look sloped, and the more so the more dimensions they have.
std::int64_t usual_members(std::int64_t dimensions, std::int64_t clusters) {
  const std::int64_t wanted = dimensions > kUsualEigenvalues
                                  ? kUsualEigenvalues
                                  : std::clamp<std::int64_t>(dimensions * dimensions / 8, 1024, 8192);
  return std::clamp<std::int64_t>(kUsualValues / (dimensions * clusters), 2, wanted);
}

/// For each of `distinct`, which ascend, up to `most` of its points: the first of each equal stretch of them.
std::vector<std::vector<std::int64_t>> pick_members(std::span<const std::int32_t> labels,
                                                    std::span<const std::int32_t> distinct, std::int64_t most) {
  // A table finds the usual labels, and a search any others. Those not wanted share the place after the last.
  constexpr std::uint32_t kTabled = 1 << 16;
  const auto search = [&](std::int32_t label) {
    const auto found = std::ranges::lower_bound(distinct, label);
    return (found != distinct.end() && *found == label ? found : distinct.end()) - distinct.begin();
  };
  std::vector<int> table(kTabled, static_cast<int>(distinct.size()));
  for (int place = 0; place < std::ssize(distinct); ++place) {
    if (static_cast<std::uint32_t>(distinct[place]) < kTabled) table[distinct[place]] = place;
  }
  const auto place_of = [&](std::int32_t label) {
    return static_cast<std::uint32_t>(label) < kTabled ? table[label] : search(label);
  };

  std::vector<std::int64_t> counts(distinct.size() + 1);
  for (const std::int32_t label : labels) ++counts[place_of(label)];
  std::vector<std::vector<std::int64_t>> members(distinct.size());
  std::vector<std::int64_t> credits(distinct.size());
  credits.push_back(INT64_MIN);
  for (std::int64_t point = 0; point < std::ssize(labels); ++point) {
    const std::int64_t place = place_of(labels[point]);
    if ((credits[place] += most) <= 0) continue;
    credits[place] -= counts[place];
    members[place].push_back(point);
  }
  return members;
}

/// The products of the members' dimensions or, if that is smaller, of the members. Both have the same eigenvalues.
struct Scatter {
  std::vector<double> products;
  int size = 0;
  double squared_mean = 0;
};

Scatter scatter_of(Scheduler& scheduler, const Rows& rows) {
  const std::vector values = download_rows(scheduler, rows);
  const std::vector mean = mean_of_rows(values, rows.dimensions);
  const int size = std::min(rows.count, rows.dimensions);
  MomentMatrix centred(std::max(rows.count, rows.dimensions), size);
  for (std::int64_t member = 0; member < rows.count; ++member) {
    for (int i = 0; i < rows.dimensions; ++i) {
      (size == rows.dimensions ? centred[member, i] : centred[i, member]) =
          values[member * rows.dimensions + i] - mean[i];
    }
  }
  return {centred.column_products(scheduler, std::max(rows.count - 1, 1)), size,
          std::inner_product(mean.begin(), mean.end(), mean.begin(), 0.0)};
}

void find_eigenvalues(const Workers& workers, const Scatter& scatter, Spectrum& spectrum) {
  std::vector<double>& eigenvalues = spectrum.eigenvalues =
      principal_variances(scatter.products, scatter.size, &workers);
  // Floats hold a value to 6e-8 of itself, and the solver an eigenvalue to some 1e-15 of the largest.
  const double rounding = 1e-13 * std::accumulate(eigenvalues.begin(), eigenvalues.end(), scatter.squared_mean);
  std::ranges::replace_if(eigenvalues, [&](double value) { return value <= rounding; }, 0);
  double missing = 0.95 * std::accumulate(eigenvalues.begin(), eigenvalues.end(), 0.0);
  while (missing > 0) missing -= eigenvalues[spectrum.dimensions_95++];
}

}  // namespace

std::vector<Spectrum> cluster_spectra(Context& context, const Points& points, std::span<const std::int32_t> labels,
                                      std::span<const std::int32_t> wanted, const SpectraOptions& options) {
  const std::int64_t dimensions = dimensions_of(points);
  if (std::ssize(labels) != count_of(points)) {
    throw InvalidArgument(fmt::format("spectra: there are {} labels for {} points", labels.size(), count_of(points)));
  }
  if (options.members < 0)
    throw InvalidArgument(fmt::format("spectra: members must not be negative, as {} is", options.members));
  if (wanted.empty()) return {};
  std::vector distinct(std::from_range, wanted);
  std::ranges::sort(distinct);
  distinct.erase(std::ranges::unique(distinct).begin(), distinct.end());
  const auto members = pick_members(
      labels, distinct, options.members > 0 ? options.members : usual_members(dimensions, std::ssize(distinct)));

  std::vector<Spectrum> spectra;
  std::vector<std::int64_t> indices;
  std::int64_t largest = 0;
  for (const auto& own : members) {
    spectra.push_back({.label = distinct[spectra.size()], .members = std::ssize(own)});
    indices.append_range(own);
    largest = std::max(largest, std::ssize(own));
  }
  const std::int64_t rank = std::min(largest, dimensions);
  if (rank > kMaxEigenvalues || std::ssize(indices) > kMaxMembers) {
    throw InvalidArgument(
        fmt::format("spectra: ask for at most {} members in all, and at most {} each if there are more dimensions",
                    kMaxMembers, kMaxEigenvalues));
  }

  if (!indices.empty()) {
    Scheduler& scheduler = context.scheduler();
    const std::int64_t threads = scheduler.workers().count();
    const std::int64_t row_bytes = dimensions * std::int64_t{sizeof(float)};
    MemoryPlan plan = MomentMatrix::plan(std::max(largest, dimensions), rank);
    plan.device = 2 * std::ssize(indices) * row_bytes;
    // Each thread holds a product, and the solver's copy of it.
    plan.host = 2 * threads * plan.host + largest * row_bytes;
    Feed feed(scheduler, "spectra", points, options.normalisation, plan);
    const HeldRows gathered = feed.gather(indices);
    // The device makes as many matrices as the host has threads to solve.
    std::vector<std::pair<Scatter, Spectrum*>> waiting;
    for (int first = 0; Spectrum& spectrum : spectra) {
      const auto count = static_cast<int>(spectrum.members);
      if (count > 0) waiting.emplace_back(scatter_of(scheduler, gathered.rows.part(first, count)), &spectrum);
      first += count;
      if (std::ssize(waiting) < threads && &spectrum != &spectra.back()) continue;
      scheduler.workers().for_each_range(std::ssize(waiting), 1, [&](std::int64_t i, std::int64_t) {
        find_eigenvalues(scheduler.workers(), waiting[i].first, *waiting[i].second);
      });
      waiting.clear();
    }
  }
  std::vector<Spectrum> ordered;
  ordered.reserve(wanted.size());
  for (const std::int32_t label : wanted)
    ordered.push_back(*std::ranges::lower_bound(spectra, label, {}, &Spectrum::label));
  return ordered;
}

}  // namespace julesz
