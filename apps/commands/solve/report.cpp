#include "apps/commands/solve/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "julesz/wording.hpp"

namespace julesz::app {
namespace {

using Json = nlohmann::ordered_json;

/// Infinity is written as null too.
Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

Json result_of(const SolveSummary& run) {
  Json trace = Json::array();
  for (const TracePoint& point : run.trace) {
    trace.push_back(
        {{"seconds", point.elapsed.count()}, {"energy", point.energy}, {"lower_bound", or_null(point.lower_bound)}});
  }
  return {{"method", name_of(run.method)}, {"energy", run.energy},           {"lower_bound", or_null(run.lower_bound)},
          {"gap", or_null(run.gap())},     {"log_z", or_null(run.log_z)},    {"converged", run.converged},
          {"iterations", run.iterations},  {"seconds", run.elapsed.count()}, {"trace", std::move(trace)}};
}

std::string describe(const SolveSummary& run) {
  std::string text = std::isfinite(run.energy) ? fmt::format("energy {:.12g}", run.energy + 0.0)
                                               : "energy infinite (these labels are forbidden)";
  if (run.lower_bound) text += fmt::format(", bound {:.12g}", *run.lower_bound + 0.0);
  if (const double gap = run.gap().value_or(NAN); std::isfinite(gap)) text += fmt::format(", gap {:.3g}%", 100 * gap);
  if (run.log_z) text += fmt::format(", ln Z {:.10g}", *run.log_z + 0.0);
  return text + fmt::format("; {} in {}", run.converged ? "converged" : "did not converge",
                            counted(run.iterations, "iteration"));
}

}  // namespace

std::size_t best_run(std::span<const SolveSummary> runs) {
  return std::ranges::min_element(runs, {}, &SolveSummary::energy) - runs.begin();
}

Report report_solves(std::span<const SolveSummary> runs, std::span<const std::string> names,
                     const std::string& device) {
  Report report{.device = device, .details = result_of(runs[best_run(runs)])};
  report.details.erase("seconds");
  const std::size_t width = std::ranges::max(names, {}, &std::string::size).size() + 1;
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const SolveSummary& run = runs[index];
    report.elapsed += run.elapsed;
    report.summary += fmt::format("{:{}} {}", names[index] + ":", width, describe(run));
    report.summary += runs.size() > 1 ? fmt::format(", {:.3f} s\n", run.elapsed.count()) : "\n";
    if (runs.size() > 1) report.details["results"].push_back(result_of(run));
  }
  report.summary += fmt::format("{:.3f} s on {}", report.elapsed.count(), device);
  return report;
}

}  // namespace julesz::app
