#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>

#include "julesz/errors.hpp"
#include "julesz/lattice_io.hpp"
#include "julesz/lattice_statistics.hpp"

namespace julesz {
namespace {

constexpr double kUnknown = std::numeric_limits<double>::quiet_NaN();
constexpr const char* kEnergyLabel = "Energy per site";
constexpr const char* kMagnetisationLabel = "|Magnetisation| per site";
constexpr const char* kInfiniteLabel = "Exact, infinite lattice";

struct Quantity {
  const char* label;
  Estimate LatticeSummary::* estimate;
  std::optional<double> ExactValues::* exact = nullptr;
};

constexpr std::array<Quantity, 5> kQuantities = {{
    {kEnergyLabel, &LatticeSummary::energy, &ExactValues::energy},
    {kMagnetisationLabel, &LatticeSummary::magnetisation, &ExactValues::magnetisation},
    {"Specific heat", &LatticeSummary::specific_heat, &ExactValues::specific_heat},
    {"Susceptibility", &LatticeSummary::susceptibility},
    {"Binder cumulant", &LatticeSummary::binder_cumulant},
}};

Curve curve_of(const LatticeRun& run, CurveStyle style) {
  const bool gibbs = run.options.sampler == LatticeSampler::kGibbs;
  return {.label = gibbs ? "Gibbs" : "Swendsen-Wang", .style = style, .colour = gibbs ? 1 : 2};
}

double position(double beta, ScanAxis axis) { return axis == ScanAxis::kBeta ? beta : 1 / beta; }

/// Adds what theory gives to the panels, which are in the order of `kQuantities`.
void add_exact_curves(std::span<Panel> panels, const LatticeOptions& options, ScanAxis axis) {
  constexpr int kSteps = 300;
  const auto [least, most] = std::ranges::minmax(options.betas);
  std::vector<double> betas;
  for (int step = 0; step <= kSteps; ++step) {
    betas.push_back(position(std::lerp(position(least, axis), position(most, axis), 1.0 * step / kSteps), axis));
  }
  std::erase_if(betas, [](double beta) { return !std::isfinite(beta); });
  // The magnetisation's corner would otherwise be cut.
  const double critical = critical_beta(options.model, options.states, options.coupling);
  if (critical > least && critical < most) betas.push_back(critical);
  std::ranges::sort(betas);

  std::array<Curve, kQuantities.size()> curves;
  for (const double beta : betas) {
    const std::optional<ExactValues> exact = exact_values(options, beta);
    for (std::size_t index = 0; exact && index < kQuantities.size(); ++index) {
      const auto value = kQuantities[index].exact;
      if (value == nullptr || !((*exact).*value)) continue;
      const bool finite_size = exact->finite_size && value != &ExactValues::magnetisation;
      Curve& curve = curves[index];
      curve.label = finite_size ? "Exact, this lattice" : kInfiniteLabel;
      curve.style = finite_size ? CurveStyle::kLine : CurveStyle::kGuide;
      curve.x.push_back(position(beta, axis));
      curve.y.push_back(*((*exact).*value));
    }
  }
  for (std::size_t index = 0; index < curves.size(); ++index) panels[index].curves.push_back(curves[index]);
}

std::vector<Panel> plot_scan(std::span<const LatticeRun> runs, ScanAxis axis) {
  std::vector<Panel> panels;
  panels.reserve(kQuantities.size() + 1);
  const char* const x_label = axis == ScanAxis::kBeta ? "Inverse temperature, beta" : "Temperature";
  for (const Quantity& quantity : kQuantities) panels.push_back({x_label, quantity.label});
  panels.push_back({x_label, "Energy autocorrelation time, sweeps"});
  add_exact_curves(panels, runs.front().options, axis);

  for (const LatticeRun& run : runs) {
    for (Panel& panel : panels) panel.curves.push_back(curve_of(run, CurveStyle::kPoints));
    for (const LatticeSummary& summary : summarise(run)) {
      const auto add = [&](Panel& panel, double value, double error) {
        panel.curves.back().x.push_back(position(summary.beta, axis));
        panel.curves.back().y.push_back(value);
        panel.curves.back().errors.push_back(error);
      };
      for (std::size_t index = 0; index < kQuantities.size(); ++index) {
        const Estimate& estimate = summary.*kQuantities[index].estimate;
        add(panels[index], estimate.mean, estimate.standard_error);
      }
      add(panels.back(), summary.energy.autocorrelation_time, kUnknown);
    }
  }
  return panels;
}

/// `values` is [measurement][replica]. Its lags grow by a ratio, up to a quarter of the run, so the cost is slight.
Curve autocorrelation(const LatticeRun& run, std::vector<double> values) {
  double mean = 0;
  for (const double value : values) mean += value - values.front();
  mean = values.front() + mean / static_cast<double>(values.size());
  for (double& value : values) value -= mean;
  const auto covariance = [&](std::int64_t lag) {
    const std::int64_t offset = lag * run.options.replicas;
    return std::transform_reduce(values.begin() + offset, values.end(), values.begin(), 0.0) /
           static_cast<double>(std::ssize(values) - offset);
  };

  Curve curve = curve_of(run, CurveStyle::kLine);
  const double variance = covariance(0);
  std::int64_t last_lag = std::ssize(values) / run.options.replicas / 4;
  for (std::int64_t lag = 1; lag <= last_lag; lag += 1 + lag / 6) {
    curve.x.push_back(static_cast<double>(lag * run.options.measure_every));
    curve.y.push_back(covariance(lag) / variance);
    // Well past the first zero there is only noise.
    if (curve.y.back() <= 0) last_lag = std::min(last_lag, 3 * lag);
  }
  return curve;
}

std::vector<Panel> plot_history(std::span<const LatticeRun> runs) {
  const char* const x_label = runs.front().options.replicas > 1 ? "Sweep (first replica)" : "Sweep";
  std::vector<Panel> panels = {{x_label, kEnergyLabel},
                               {x_label, kMagnetisationLabel},
                               {"Lag, sweeps", "Autocorrelation of the energy", true},
                               {"Lag, sweeps", "Autocorrelation of |magnetisation|", true}};
  // Backwards, since a slow chain's trace shows on top of a quick one's, and not beneath it.
  for (std::size_t remaining = runs.size(); remaining > 0; --remaining) {
    const LatticeRun& run = runs[remaining - 1];
    if (run.series.empty()) continue;
    const LatticeOptions& options = run.options;
    for (const int column : {0, 1}) {
      std::vector<double> values(run.series.size());
      std::ranges::transform(run.series, values.begin(), [&](const Observation& observation) {
        return column == 0 ? observation.energy : std::abs(observation.magnetisation);
      });
      Curve& trace = panels[column].curves.emplace_back(curve_of(run, CurveStyle::kLine));
      for (std::int64_t index = 0; index < std::ssize(values) / options.replicas; ++index) {
        trace.x.push_back(static_cast<double>(options.burn_in + (index + 1) * options.measure_every));
        trace.y.push_back(values[index * options.replicas]);
      }
      panels[2 + column].curves.push_back(autocorrelation(run, std::move(values)));
    }
  }

  const LatticeOptions& options = runs.front().options;
  if (const auto exact = exact_values(options, options.betas.front()); exact && exact->energy) {
    panels[0].curves.push_back(
        {.label = exact->finite_size ? "Exact mean, this lattice" : kInfiniteLabel,
         .style = CurveStyle::kGuide,
         .x = {static_cast<double>(options.burn_in), static_cast<double>(runs.front().sweeps_done)},
         .y = {*exact->energy, *exact->energy}});
  }
  return panels;
}

}  // namespace

std::string describe_model(const LatticeOptions& options) {
  std::string text =
      options.model == SpinModel::kIsing ? "Ising model" : fmt::format("Potts model, q = {}", options.states);
  text += fmt::format(", {}x{}, {}", options.size.width, options.size.height,
                      kEdgesNames.at(static_cast<std::size_t>(options.edges)));
  if (options.coupling != 1) text += fmt::format(", coupling {:g}", options.coupling);
  if (options.field != 0) text += fmt::format(", field {:g}", options.field);
  return text;
}

Figure plot_runs(std::span<const LatticeRun> runs, ScanAxis axis) {
  if (runs.empty()) throw InvalidArgument("there is no run to plot");
  const LatticeOptions& options = runs.front().options;
  for (const LatticeRun& run : runs) {
    validate(run);
    LatticeOptions others = run.options;
    others.sampler = options.sampler;
    if (others != options) throw InvalidArgument("runs that share a plot may differ only in their sampler");
  }
  if (options.betas.size() > 1) return {.title = describe_model(options), .panels = plot_scan(runs, axis)};
  return {.title = fmt::format("{}, beta {:g}", describe_model(options), options.betas.front()),
          .panels = plot_history(runs)};
}

}  // namespace julesz
