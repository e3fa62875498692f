#include "apps/commands/lattice/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "julesz/lattice_io.hpp"
#include "julesz/lattice_statistics.hpp"

namespace julesz::app {
namespace {

using Json = nlohmann::ordered_json;

struct Quantity {
  const char* key;
  const char* heading;
  Estimate LatticeSummary::* estimate;
};

constexpr std::array<Quantity, 5> kQuantities = {{
    {"energy", "energy", &LatticeSummary::energy},
    {"magnetisation", "|magnetisation|", &LatticeSummary::magnetisation},
    {"specific_heat", "specific heat", &LatticeSummary::specific_heat},
    {"susceptibility", "susceptibility", &LatticeSummary::susceptibility},
    {"binder_cumulant", "Binder cumulant", &LatticeSummary::binder_cumulant},
}};

std::string_view name_of(auto value, std::span<const std::string_view> names) {
  return names[static_cast<std::size_t>(value)];
}

double count_updates(const LatticeOptions& options, const AdvanceSummary& work) {
  return static_cast<double>(work.sweeps) * static_cast<double>(options.size.area()) * options.lattices();
}

std::string rounded(double value, int digits) {
  return std::isnan(value) ? "-" : fmt::format("{:.{}g}", value + 0.0, digits);
}

/// As in -1.4531(12): the brackets hold the error of the last digits.
std::string with_error(const Estimate& estimate) {
  if (!std::isfinite(estimate.standard_error) || estimate.standard_error < 1e-12) return rounded(estimate.mean, 6);
  const int decimals = std::max(1 - static_cast<int>(std::floor(std::log10(estimate.standard_error))), 0);
  return fmt::format("{:.{}f}({:.0f})", estimate.mean, decimals, estimate.standard_error * std::pow(10, decimals));
}

std::string list_one(const LatticeSummary& summary, const LatticeOptions& options) {
  std::string text = fmt::format("  {:17}{:17}{}\n", "", "mean(error)", "autocorrelation time");
  const ExactValues exact = exact_values(options, summary.beta).value_or(ExactValues{});
  for (const Quantity& quantity : kQuantities) {
    const Estimate& estimate = summary.*quantity.estimate;
    text += fmt::format("  {:17}{:16} {}\n", quantity.heading, with_error(estimate),
                        rounded(estimate.autocorrelation_time, 4));
  }
  if (exact.energy) {
    text += fmt::format("  The exact energy of {} lattice is {:.7g}\n", exact.finite_size ? "this" : "the infinite",
                        *exact.energy + 0.0);
  }
  return text;
}

std::string tabulate(std::span<const LatticeSummary> summaries) {
  std::string text = fmt::format("  {:10} {:11}", "beta", "temperature");
  for (const Quantity& quantity : kQuantities) text += fmt::format(" {:16}", quantity.heading);
  text += " autocorrelation time\n";
  for (const LatticeSummary& summary : summaries) {
    text += fmt::format("  {:10} {:11}", rounded(summary.beta, 7), rounded(1 / summary.beta, 7));
    for (const Quantity& quantity : kQuantities) text += fmt::format(" {:16}", with_error(summary.*quantity.estimate));
    text += fmt::format(" {}\n", rounded(summary.energy.autocorrelation_time, 4));
  }
  return text;
}

std::string describe(const LatticeOptions& options, std::span<const LatticeSummary> summaries, double rate) {
  std::string text = options.sampler == LatticeSampler::kGibbs ? "Gibbs" : "Swendsen-Wang";
  if (summaries.size() == 1) text += fmt::format(" at beta {}", rounded(summaries[0].beta, 7));
  text += rate > 0 ? fmt::format(", {} updates/ns\n", rounded(rate, 4)) : "\n";
  if (options.measure_every == 0) return text;
  text += summaries.size() == 1 ? list_one(summaries[0], options) : tabulate(summaries);
  for (const LatticeSummary& summary : summaries) {
    if (summary.warning.empty()) continue;
    text += fmt::format("Warning{}: {}\n", summaries.size() == 1 ? "" : " at beta " + rounded(summary.beta, 7),
                        summary.warning);
  }
  return text;
}

/// NaN is written as null.
Json result_of(const LatticeSummary& summary, const LatticeOptions& options) {
  Json result = {{"sampler", name_of(options.sampler, kLatticeSamplerNames)},
                 {"beta", summary.beta},
                 {"measurements", summary.measurements}};
  for (const Quantity& quantity : kQuantities) {
    const Estimate& estimate = summary.*quantity.estimate;
    result[quantity.key] = {{"mean", estimate.mean},
                            {"standard_error", estimate.standard_error},
                            {"autocorrelation_time", estimate.autocorrelation_time}};
  }
  result["warning"] = summary.warning.empty() ? Json() : Json(summary.warning);
  return result;
}

}  // namespace

Report report_runs(std::span<const LatticeRun> runs, std::span<const AdvanceSummary> work, const std::string& device) {
  const LatticeOptions& options = runs.front().options;
  Report report{.device = device};
  Json results = Json::array();
  double updates = 0;
  double nanoseconds = 0;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const std::vector<LatticeSummary> summaries = summarise(runs[index]);
    for (const LatticeSummary& summary : summaries) results.push_back(result_of(summary, runs[index].options));
    const double own_updates = count_updates(options, work[index]);
    const double own_nanoseconds = work[index].device_elapsed.count() * 1e9;
    report.summary += describe(runs[index].options, summaries, own_updates / own_nanoseconds);
    report.elapsed += work[index].elapsed;
    updates += own_updates;
    nanoseconds += own_nanoseconds;
  }

  report.summary =
      fmt::format("{}{}; {} sweeps after a burn-in of {}, seed {}\n{}{:.3f} s on {}", describe_model(options),
                  options.replicas > 1 ? fmt::format(", {} replicas", options.replicas) : "", options.sweeps,
                  options.burn_in, options.seed, report.summary, report.elapsed.count(), device);
  report.details = {{"updates_per_ns", updates > 0 ? Json(updates / nanoseconds) : Json()},
                    {"model", name_of(options.model, kSpinModelNames)},
                    {"q", options.states},
                    {"width", options.size.width},
                    {"height", options.size.height},
                    {"edges", name_of(options.edges, kEdgesNames)},
                    {"coupling", options.coupling},
                    {"field", options.field},
                    {"replicas", options.replicas},
                    {"start", name_of(options.start, kLatticeStartNames)},
                    {"burn_in", options.burn_in},
                    {"sweeps", options.sweeps},
                    {"measure_every", options.measure_every},
                    {"seed", options.seed}};
  if (results.size() == 1) report.details.update(results.front());
  report.details["results"] = std::move(results);
  return report;
}

}  // namespace julesz::app
