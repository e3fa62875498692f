#include "apps/commands/texture/jobs.hpp"

#include <fmt/format.h>

#include <filesystem>
#include <utility>

#include "julesz/errors.hpp"

namespace julesz::app {
namespace {

constexpr std::uint64_t kMostSeeds = 10'000;

/// In one pass, so that a placeholder in an exemplar's name stays as it is.
void fill_in(std::string& path, const GivenOptions& placeholders) {
  for (std::size_t place = 0; (place = path.find('{', place)) != std::string::npos;) {
    const std::size_t length = path.find('}', place) + 1 - place;
    if (const auto entry = placeholders.find(path.substr(place, length)); entry != placeholders.end()) {
      path.replace(place, length, entry->second);
      place += entry->second.size();
    } else {
      ++place;
    }
  }
}

OutputFiles filled_in(OutputFiles outputs, const GivenOptions& placeholders) {
  for (std::string& path : outputs.maps) fill_in(path, placeholders);
  for (std::optional<std::string>* path : {&outputs.sources, &outputs.preview, &outputs.gaps}) {
    if (*path) fill_in(**path, placeholders);
  }
  return outputs;
}

}  // namespace

std::vector<JobGroup> plan_jobs(const GivenLists& given, const MaterialFiles& files, std::uint64_t first_seed) {
  const bool each = given.contains("--each");
  const std::uint64_t seeds = parse_whole_number("--seeds", given.one("--seeds").value_or("1"), kMostSeeds, 1);
  if (seeds - 1 > UINT64_MAX - first_seed) {
    throw InvalidArgument(fmt::format("--seeds would go past the last seed, {}", UINT64_MAX));
  }
  if (!each && std::cmp_greater(files.exemplars.size(), kMaxExemplars)) {
    throw InvalidArgument(fmt::format("at most {} exemplars can be mixed; --each takes them apart", kMaxExemplars));
  }

  std::vector<JobGroup> groups;
  for (const ExemplarFiles& exemplar : files.exemplars) {
    if (each || groups.empty()) groups.emplace_back();
    groups.back().exemplars.push_back(exemplar);
  }
  for (JobGroup& group : groups) {
    GivenOptions placeholders;
    if (each) placeholders["{name}"] = std::filesystem::path(group.exemplars[0].maps[0]).stem().native();
    for (std::uint64_t index = 0; index < seeds; ++index) {
      if (given.contains("--seeds")) placeholders["{seed}"] = std::to_string(first_seed + index);
      group.jobs.push_back({first_seed + index, filled_in(files.outputs, placeholders)});
    }
  }
  return groups;
}

}  // namespace julesz::app
