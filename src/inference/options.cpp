#include "inference/options.hpp"

#include <fmt/format.h>

#include <array>
#include <cmath>
#include <utility>

#include "julesz/errors.hpp"

namespace julesz {
namespace {

void require_finite_from_zero(std::string_view name, double value) {
  if (!(value >= 0) || std::isinf(value)) {
    throw InvalidArgument(fmt::format("{} must be finite and 0 or more, not {}", name, value));
  }
}

bool finds_marginals(Method method) {
  using enum Method;
  return method != kIcm && method != kAnneal && method != kExpansion && method != kSwap && method != kCut;
}

}  // namespace

std::span<const std::string_view> method_names() {
  static constexpr auto kNames = std::to_array<std::string_view>(
      {"auto", "icm", "anneal", "gibbs", "mean-field", "bp", "gbp", "trws", "expansion", "swap", "cut", "exact"});
  return kNames;
}

std::string_view name_of(Method method) { return method_names()[std::to_underlying(method)]; }

void validate(const SolveOptions& options) {
  require_finite_from_zero("iterations", static_cast<double>(options.iterations));
  require_finite_from_zero("the gap", options.gap.value_or(0));
  require_finite_from_zero("the time limit", options.time_limit.count());
  require_finite_from_zero("the tolerance", options.tolerance);
  require_finite_from_zero("coarse levels", options.coarse_levels);
  if (!(options.temperature >= 1e-6 && options.temperature <= 1e12)) {
    throw InvalidArgument(fmt::format("the temperature must be from 1e-6 to 1e12, not {}", options.temperature));
  }
  if (options.task == Task::kMarginals && !finds_marginals(options.method)) {
    throw InvalidArgument(
        fmt::format("{} finds no marginals; use bp, trws, gbp, mean-field, gibbs or exact", name_of(options.method)));
  }
}

}  // namespace julesz
