#include "apps/commands/solve/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <limits>

#include "julesz/conventions.hpp"
#include "julesz/errors.hpp"

namespace julesz::app {

std::vector<SolveOptions> plan_solves(const GivenOptions& given, std::uint64_t seed) {
  const auto set = [&]<class Value>(std::string_view option, Value& value, const auto& parse) {
    if (const auto entry = given.find(option); entry != given.end()) {
      value = static_cast<Value>(parse(option, entry->second));
    }
  };
  const auto among = [](std::span<const std::string_view> names) {
    return [=](std::string_view option, std::string_view text) { return parse_name(option, text, names); };
  };
  const auto count = [](std::string_view option, std::string_view text) {
    return parse_whole_number(option, text, std::numeric_limits<int>::max());
  };

  const bool writes_marginals = given.contains("--marginals") || given.contains("--mean");
  SolveOptions options{.task = writes_marginals ? Task::kMarginals : Task::kMap, .seed = seed};
  set("--task", options.task, among(kTaskNames));
  set("--iterations", options.iterations, count);
  set("--gap", options.gap, parse_real_number);
  set("--time-limit", options.time_limit, parse_real_number);
  set("--temperature", options.temperature, parse_real_number);
  set("--tolerance", options.tolerance, parse_real_number);
  set("--schedule", options.schedule, among(kScheduleNames));
  set("--coarse-levels", options.coarse_levels, count);
  if (writes_marginals && options.task == Task::kMap) {
    throw InvalidArgument("--marginals and --mean need --task marginals");
  }

  std::vector<SolveOptions> solves;
  const auto methods = given.find("--method");
  for (const std::string_view name : split(methods == given.end() ? std::string_view("auto") : methods->second, ',')) {
    options.method = static_cast<Method>(parse_name("--method", name, method_names()));
    if (std::ranges::contains(solves, options.method, &SolveOptions::method)) {
      throw InvalidArgument(fmt::format("--method lists {} twice", name));
    }
    solves.push_back(options);
  }
  if (solves.size() > 1 && options.task == Task::kMarginals && (writes_marginals || given.contains("--output"))) {
    throw InvalidArgument("several methods' marginals cannot share a file; give one --method");
  }
  return solves;
}

}  // namespace julesz::app
