#include "io/clusters/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

namespace julesz {
namespace {

std::string or_blank(const std::optional<double>& value) { return value ? fmt::format("{:.6g}", *value) : ""; }

/// Implicit is blue, explicit pink and the reference grey.
Curve curve_of_kind(const ClusterRow& row, CurveStyle style) {
  const int colour = row.label == kReferenceLabel ? 0 : row.manifold->kind == ManifoldKind::kImplicit ? 1 : 4;
  return {.label = std::string(row.kind()), .style = style, .colour = colour};
}

}  // namespace

std::string_view name_of(ManifoldKind kind) { return kind == ManifoldKind::kImplicit ? "implicit" : "explicit"; }

std::vector<ClusterRow> rank_clusters(const Clustering& clustering) {
  const std::optional<PursuitResult>& pursuit = clustering.pursuit;
  std::vector<ClusterRow> rows;
  rows.reserve(clustering.counts.size() + 1);
  for (std::size_t label = 0; label < clustering.counts.size(); ++label) {
    rows.push_back(
        {.label = static_cast<std::int32_t>(label),
         .count = clustering.counts[label],
         .centre = std::span(clustering.centres).subspan(label * clustering.dimensions, clustering.dimensions),
         .members = clustering.members[label],
         .manifold = pursuit ? &pursuit->clusters[label] : nullptr});
  }
  if (!pursuit) std::ranges::stable_sort(rows, std::greater(), &ClusterRow::count);
  if (pursuit && pursuit->reference.count > 0) {
    const PursuitCluster& rest = pursuit->reference;
    rows.push_back({kReferenceLabel, rest.count, 0, rest.centre, rest.members, &rest});
  }
  for (ClusterRow& row : rows) row.frequency = 1.0 * row.count / std::ssize(clustering.labels);
  return rows;
}

std::string format_table(std::span<const ClusterRow> rows) {
  std::string text = "rank,label,count,frequency";
  if (rows.front().manifold != nullptr) text += ",kind,family,gain,bits_per_pixel,sketchability,intrackability,speed";
  text += ",dimensions_95\n";
  const auto out = std::back_inserter(text);
  for (int rank = 0; const ClusterRow& row : rows) {
    fmt::format_to(out, "{},{},{},{},", ++rank, row.label, row.count, row.frequency);
    if (const PursuitCluster* const manifold = row.manifold) {
      fmt::format_to(out, "{},{},{},{:.6g},{:.6g},{},{},", row.kind(), manifold->family, manifold->gain,
                     manifold->bits_per_pixel, manifold->sketchability, or_blank(manifold->intrackability),
                     or_blank(manifold->speed));
    }
    if (row.spectrum != nullptr) text += std::to_string(row.spectrum->dimensions_95);
    text += '\n';
  }
  return text;
}

std::string format_spectra(std::span<const Spectrum> spectra) {
  std::string text = "label,members,axis,variance\n";
  for (const Spectrum& spectrum : spectra) {
    for (int axis = 0; const double variance : spectrum.eigenvalues) {
      fmt::format_to(std::back_inserter(text), "{},{},{},{}\n", spectrum.label, spectrum.members, ++axis, variance);
    }
  }
  return text;
}

Figure plot_frequencies(std::span<const ClusterRow> rows) {
  constexpr std::size_t kMostDots = 64;
  Panel frequency{.x_label = "rank", .y_label = "share of points, %"};
  if (rows.front().manifold == nullptr) {
    Curve curve{.style = rows.size() > kMostDots ? CurveStyle::kLine : CurveStyle::kPoints};
    for (const ClusterRow& row : rows) {
      curve.x.push_back(std::ssize(curve.x) + 1.0);
      curve.y.push_back(100 * row.frequency);
    }
    frequency.logarithmic_x = frequency.logarithmic_y = rows.size() > kMostDots;
    frequency.curves = {std::move(curve)};
    return {.title = "Frequency by rank", .panels = {std::move(frequency)}};
  }
  Panel gain{.x_label = "rank", .y_label = "gain, bits", .logarithmic_y = true};
  for (double rank = 0; const ClusterRow& row : rows) {
    ++rank;
    Curve stem = curve_of_kind(row, CurveStyle::kLine);
    Curve dot = curve_of_kind(row, CurveStyle::kPoints);
    stem.x = {rank, rank};
    stem.y = {0, 100 * row.frequency};
    dot.x = {rank};
    dot.y = {stem.y.back()};
    frequency.curves.insert(frequency.curves.end(), {dot, stem});
    dot.y = {row.manifold->gain};
    gain.curves.push_back(dot);
  }
  return {.title = "Frequency and gain by rank", .panels = {std::move(frequency), std::move(gain)}};
}

Figure plot_spectra(std::span<const ClusterRow> rows) {
  // The legend has room for only so many labels; pursuit needs three.
  const std::size_t most = rows.front().manifold != nullptr ? 64 : 8;
  std::vector<const ClusterRow*> measured;
  for (const ClusterRow& row : rows) {
    if (row.spectrum != nullptr) measured.push_back(&row);
  }
  Panel variance{.x_label = "principal axis", .y_label = "variance", .logarithmic_x = true, .logarithmic_y = true};
  Panel share{.x_label = "principal axes", .y_label = "share of variance, %", .logarithmic_x = true};
  share.y_range = {0, 100};
  const std::size_t shown = std::min(most, measured.size());
  for (std::size_t index = 0; index < shown; ++index) {
    const ClusterRow& row = *measured[index * measured.size() / shown];
    const std::vector<double>& eigenvalues = row.spectrum->eigenvalues;
    Curve curve = row.manifold != nullptr
                      ? curve_of_kind(row, CurveStyle::kLine)
                      : Curve{.label = std::to_string(row.label), .colour = static_cast<int>(index)};
    if (eigenvalues.size() == 1) curve.style = CurveStyle::kPoints;
    curve.y = eigenvalues;
    curve.x.resize(eigenvalues.size());
    std::iota(curve.x.begin(), curve.x.end(), 1.0);
    variance.curves.push_back(curve);
    const double total = std::reduce(eigenvalues.begin(), eigenvalues.end());
    for (double sum = 0; double& value : curve.y) value = 100 * (sum += value) / total;
    share.curves.push_back(std::move(curve));
  }
  return {.title = rows.front().manifold != nullptr ? "PCA spectra by kind" : "PCA spectra by label",
          .panels = {std::move(variance), std::move(share)}};
}

}  // namespace julesz
