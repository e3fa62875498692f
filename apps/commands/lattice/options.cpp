#include "apps/commands/lattice/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "apps/arguments.hpp"
#include "julesz/conventions.hpp"
#include "julesz/errors.hpp"
#include "julesz/lattice_io.hpp"
#include "julesz/lattice_statistics.hpp"

namespace julesz::app {
namespace {

constexpr std::array<std::string_view, 3> kSamplerChoices = {kLatticeSamplerNames[0], kLatticeSamplerNames[1], "both"};

/// A comma list of numbers, `critical` and FROM:TO:COUNT, as inverse temperatures.
std::vector<double> parse_betas(std::string_view option, std::string_view text, const LatticeOptions& model) {
  const bool inverse = option == "--temperature";
  const auto convert = [&](double value) { return inverse ? 1 / value : value; };
  const auto critical = [&] {
    const double beta = critical_beta(model.model, model.states, model.coupling);
    if (std::isfinite(beta)) return beta;
    throw InvalidArgument(fmt::format("this model has no critical point, so {} must be a number", option));
  };
  const auto parse = [&](std::string_view number) {
    if (number == "critical") return convert(critical());
    const double value = parse_real_number(option, number);
    if (value >= 0 && std::isfinite(convert(value))) return value;
    throw InvalidArgument(fmt::format("{} must be {}, not '{}'", option, inverse ? "above 0" : "0 or more", number));
  };

  std::vector<double> betas;
  for (const std::string_view item : split(text, ',')) {
    const std::vector<std::string_view> parts = split(item, ':');
    if (parts.size() != 1 && parts.size() != 3) {
      throw InvalidArgument(fmt::format("a scan in {} must be FROM:TO:COUNT, not '{}'", option, item));
    }
    // Two inversions could move the critical point by a last digit.
    const auto beta_of = [&](std::string_view part) { return part == "critical" ? critical() : convert(parse(part)); };
    betas.push_back(beta_of(parts[0]));
    if (parts.size() == 3) {
      const auto steps =
          static_cast<int>(parse_whole_number(fmt::format("the COUNT in {}", option), parts[2], kMaxLattices, 2)) - 1;
      for (int step = 1; step < steps; ++step) {
        // Rounded, so that a scan through 0.3 has the same run as 0.3 itself, and prints as that.
        const double value = std::lerp(parse(parts[0]), parse(parts[1]), 1.0 * step / steps);
        betas.push_back(convert(parse(fmt::format("{:.14g}", value))));
      }
      betas.push_back(beta_of(parts[1]));
    }
    if (betas.size() > kMaxLattices)
      throw InvalidArgument(fmt::format("{} lists more than {} values", option, kMaxLattices));
  }
  return betas;
}

/// Sets what was given. `options` holds the defaults or, if `stored`, a checkpoint's values, which must not change.
void set_options(const GivenOptions& given, LatticeOptions& options, bool stored) {
  const auto set = [&]<class Value>(std::string_view option, Value& value, const auto& parse) {
    const auto entry = given.find(option);
    if (entry == given.end()) return;
    const auto parsed = static_cast<Value>(parse(option, entry->second));
    if (stored && parsed != value) {
      throw InvalidArgument(fmt::format(
          "{} {} conflicts with the checkpoint; only --sweeps may change, and only upwards", option, entry->second));
    }
    value = parsed;
  };
  const auto between = [](std::uint64_t smallest, std::uint64_t largest) {
    return [=](std::string_view option, std::string_view text) {
      return parse_whole_number(option, text, largest, smallest);
    };
  };
  const auto among = [](std::span<const std::string_view> names) {
    return [=](std::string_view option, std::string_view text) { return parse_name(option, text, names); };
  };
  const auto size = [](std::string_view option, std::string_view text) {
    return parse_size(option, text, kMaxLatticeSide);
  };
  const auto betas = [&](std::string_view option, std::string_view text) { return parse_betas(option, text, options); };

  set("--model", options.model, among(kSpinModelNames));
  if (!stored && options.model == SpinModel::kPotts) options.states = kUsualPottsStates;
  set("--q", options.states, between(2, kMaxStates));
  if (options.model == SpinModel::kIsing && options.states != 2) throw InvalidArgument("--q needs --model potts");
  set("--size", options.size, size);
  set("--edges", options.edges, among(kEdgesNames));
  set("--coupling", options.coupling, parse_real_number);
  set("--field", options.field, parse_real_number);
  if (given.contains("--beta") && given.contains("--temperature"))
    throw InvalidArgument("give --beta or --temperature, not both");
  set("--beta", options.betas, betas);
  set("--temperature", options.betas, betas);
  if (options.betas.empty()) options.betas = betas("--beta", "critical");
  set("--replicas", options.replicas, between(1, kMaxLattices));
  set("--sampler", options.sampler, among(kSamplerChoices));
  set("--start", options.start, among(kLatticeStartNames));
  set("--sweeps", options.sweeps, between(0, kMaxSweeps));
  if (!stored) options.burn_in = usual_burn_in(options.sweeps);
  set("--burn-in", options.burn_in, between(0, kMaxSweeps));
  set("--measure-every", options.measure_every, between(0, kMaxSweeps));
  set("--seed", options.seed, between(0, std::numeric_limits<std::uint64_t>::max()));
}

}  // namespace

std::vector<LatticeRun> plan_runs(const GivenOptions& given) {
  if (const auto sampler = given.find("--sampler"); sampler != given.end() && sampler->second == "both") {
    std::vector<LatticeRun> runs;
    for (const std::string_view name : kLatticeSamplerNames) {
      GivenOptions single = given;
      single["--sampler"] = name;
      runs.push_back(plan_runs(single).front());
    }
    return runs;
  }
  LatticeOptions options{.size = {128, 128}, .sweeps = kUsualSweeps};
  set_options(given, options, /*stored=*/false);
  validate(options);
  return {LatticeRun{.options = options}};
}

void amend_run(const GivenOptions& given, LatticeRun& run) {
  if (const auto sweeps = given.find("--sweeps"); sweeps != given.end()) {
    const auto asked = static_cast<std::int64_t>(parse_whole_number("--sweeps", sweeps->second, kMaxSweeps));
    run.options.sweeps = std::max(run.options.sweeps, asked);
  }
  set_options(given, run.options, /*stored=*/true);
  validate(run.options);
}

}  // namespace julesz::app
