#include <fmt/format.h>

#include <cmath>

#include "estimates/series_mean.hpp"
#include "julesz/errors.hpp"
#include "julesz/lattice_statistics.hpp"

namespace julesz {
namespace {

// Runs of fewer autocorrelation times than these underestimate that time, and so the errors.
constexpr double kLeastTimesInAll = 100;
constexpr double kLeastTimesInEach = 20;
// How far a run's first tenth may lie from its second half, in standard errors. Squares have the longer tails.
constexpr double kDriftOfMeans = 5;
constexpr double kDriftOfSquares = 10;

double square(double value) { return value * value; }
constexpr auto kEnergy = [](const Observation& observation) { return observation.energy; };
constexpr auto kMagnetisation = [](const Observation& observation) { return std::abs(observation.magnetisation); };

template <class Quantity>
auto squared_deviation(Quantity quantity, double mean) {
  return [=](const Observation& observation) { return square(quantity(observation) - mean); };
}

/// The measurements at one temperature.
struct Ensemble {
  const Observation* first = nullptr;
  std::int64_t length = 0;
  int replicas = 0;
  std::int64_t stride = 0;

  template <class Quantity>
  [[nodiscard]] Estimate mean(Quantity quantity, std::int64_t begin, std::int64_t end) const {
    return estimate_mean(begin, end, replicas,
                         [&](std::int64_t step, int replica) { return quantity(first[step * stride + replica]); });
  }

  template <class Quantity>
  [[nodiscard]] Estimate mean(Quantity quantity) const {
    return mean(quantity, 0, length);
  }
};

/// To first order, a variance has the error of the mean squared deviation.
template <class Quantity>
Estimate scaled_variance(const Ensemble& ensemble, Quantity quantity, double mean, double scale) {
  Estimate estimate = ensemble.mean(squared_deviation(quantity, mean));
  estimate.mean *= scale;
  estimate.standard_error *= scale;
  return estimate;
}

Estimate binder_cumulant(const Ensemble& ensemble) {
  const double second = ensemble.mean([](const Observation& at) { return square(at.magnetisation); }).mean;
  if (second == 0) return {};
  const auto relative = [&](const Observation& at) { return square(at.magnetisation) / second; };
  const double ratio = ensemble.mean([&](const Observation& at) { return square(relative(at)); }).mean;
  // The cumulant's tangent at the two moments has the cumulant's mean and, to first order, its error.
  return ensemble.mean(
      [&](const Observation& at) { return 1 - (square(relative(at)) - 2 * ratio * (relative(at) - 1)) / 3; });
}

template <class Quantity>
bool starts_apart(const Ensemble& ensemble, Quantity quantity, double limit) {
  const std::int64_t early = ensemble.length / 10;
  const std::int64_t late = ensemble.length / 2;
  if (early == 0) return false;
  const Estimate start = ensemble.mean(quantity, 0, early);
  const Estimate end = ensemble.mean(quantity, ensemble.length - late, ensemble.length);
  // A drift would inflate the start's own error, so that is scaled from the end's.
  const double error = end.standard_error * std::sqrt(1 + static_cast<double>(late) / static_cast<double>(early));
  // Of an end that never changed, only a start that is far from it by its own error is known to differ.
  return std::abs(start.mean - end.mean) > limit * (std::isnan(error) ? start.standard_error : error);
}

/// A brief transient can spoil a variance and leave the mean alone, so both are tried.
template <class Quantity>
bool drifts(const Ensemble& ensemble, Quantity quantity, double mean) {
  return starts_apart(ensemble, quantity, kDriftOfMeans) ||
         starts_apart(ensemble, squared_deviation(quantity, mean), kDriftOfSquares);
}

/// Times in `summary` are still in measurements.
std::string find_warning(const Ensemble& ensemble, const LatticeSummary& summary) {
  if (ensemble.length == 0) return "Nothing has been measured, so there are no estimates.";
  if (ensemble.length == 1) return "One measurement cannot show that the run has settled; measure more sweeps.";
  const double time = std::fmax(summary.energy.autocorrelation_time, summary.magnetisation.autocorrelation_time);
  if (std::isnan(time)) return "The measurements never changed, so their errors are unknown; run more sweeps.";
  if (drifts(ensemble, kEnergy, summary.energy.mean) || drifts(ensemble, kMagnetisation, summary.magnetisation.mean)) {
    return "The measurements were still drifting from their start, so the estimates are biased; lengthen the burn-in.";
  }
  const double times = static_cast<double>(ensemble.length) / time;
  const double needed = std::max(kLeastTimesInEach, std::ceil(kLeastTimesInAll / ensemble.replicas));
  if (times >= needed) return "";
  return fmt::format(
      "The run spans at most {} autocorrelation times, and its errors need {} to be trusted; run more sweeps.",
      std::floor(times), needed);
}

LatticeSummary summarise(const Ensemble& ensemble, const LatticeOptions& options, double beta) {
  LatticeSummary summary{.beta = beta, .measurements = ensemble.length};
  summary.energy = ensemble.mean(kEnergy);
  summary.magnetisation = ensemble.mean(kMagnetisation);
  if (ensemble.length * ensemble.replicas > 1) {
    const auto sites = static_cast<double>(options.size.area());
    summary.specific_heat = scaled_variance(ensemble, kEnergy, summary.energy.mean, beta * beta * sites);
    summary.susceptibility = scaled_variance(ensemble, kMagnetisation, summary.magnetisation.mean, beta * sites);
    summary.binder_cumulant = binder_cumulant(ensemble);
  }
  summary.warning = find_warning(ensemble, summary);
  for (Estimate* estimate : {&summary.energy, &summary.magnetisation, &summary.specific_heat, &summary.susceptibility,
                             &summary.binder_cumulant}) {
    estimate->autocorrelation_time *= static_cast<double>(options.measure_every);
  }
  return summary;
}

}  // namespace

std::vector<LatticeSummary> summarise(const LatticeRun& run) {
  const LatticeOptions& options = run.options;
  const std::int64_t lattices = std::ssize(options.betas) * options.replicas;
  if (lattices <= 0 || std::ssize(run.series) % lattices != 0) {
    throw InvalidArgument(
        fmt::format("{} measurements cannot be shared among {} lattices", run.series.size(), lattices));
  }
  std::vector<LatticeSummary> summaries;
  for (std::int64_t index = 0; index < std::ssize(options.betas); ++index) {
    const Ensemble ensemble{.first = run.series.empty() ? nullptr : &run.series[index * options.replicas],
                            .length = std::ssize(run.series) / lattices,
                            .replicas = options.replicas,
                            .stride = lattices};
    summaries.push_back(summarise(ensemble, options, options.betas[index]));
  }
  return summaries;
}

}  // namespace julesz
