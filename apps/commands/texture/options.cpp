#include "apps/commands/texture/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ranges>
#include <utility>

#include "julesz/errors.hpp"
#include "julesz/wording.hpp"

namespace julesz::app {
namespace {

double parse_up_to(std::string_view option, std::string_view text, double most) {
  const double number = parse_real_number(option, text);
  if (number >= 0 && number <= most) return number;
  throw InvalidArgument(fmt::format("{} must be from 0 to {}, not '{}'", option, most, text));
}

void require_companion(const GivenLists& given, std::string_view option, std::string_view companion) {
  if (given.contains(option) && !given.contains(companion)) {
    throw InvalidArgument(fmt::format("{} needs {}", option, companion));
  }
}

void deal_out(const GivenLists& given, std::string_view option, std::optional<std::string> ExemplarFiles::* file,
              std::vector<ExemplarFiles>& exemplars) {
  const std::vector<std::string> paths = given.all(option);
  if (!paths.empty() && paths.size() != exemplars.size()) {
    throw InvalidArgument(fmt::format("{} must be given once for each exemplar: {}, not {}", option,
                                      counted(std::ssize(exemplars), "time"), paths.size()));
  }
  for (std::size_t index = 0; index < paths.size(); ++index) exemplars[index].*file = paths[index];
}

void add_further_maps(const std::vector<std::string>& texts, MaterialFiles& files) {
  const std::size_t inputs = files.exemplars.size();
  for (const auto paths : std::views::split(texts, std::string())) {
    // A miscount must not make an output of an input.
    if (paths.size() != inputs + 1) {
      throw InvalidArgument(
          fmt::format("--map takes {} and then the output, not {}",
                      inputs == 1 ? "an input" : fmt::format("{} inputs, one for each exemplar,", inputs),
                      counted(std::ssize(paths), "file")));
    }
    for (std::size_t index = 0; index < inputs; ++index) files.exemplars[index].maps.push_back(paths.begin()[index]);
    files.inputs.insert(files.inputs.end(), paths.begin(), paths.end() - 1);
    files.outputs.maps.push_back(paths.back());
  }
  if (std::cmp_greater(files.outputs.maps.size(), kMaxMaps)) {
    throw InvalidArgument(fmt::format("--map may be given at most {} times", kMaxMaps - 1));
  }
}

std::vector<MapOptions> read_map_options(const GivenLists& given, std::size_t maps) {
  std::vector<MapOptions> options(maps);
  const auto for_each_map = [&](std::string_view option, const auto& read) {
    const std::optional<std::string> text = given.one(option);
    if (!text) return;
    const std::vector<std::string_view> parts = split(*text, ',');
    if (parts.size() > maps) {
      throw InvalidArgument(
          fmt::format("{} has {} values, for only {}", option, parts.size(), counted(std::ssize(options), "map")));
    }
    for (std::size_t map = 0; map < parts.size(); ++map) read(options[map], parts[map]);
  };
  for_each_map("--weights",
               [](MapOptions& map, std::string_view text) { map.weight = parse_up_to("--weights", text, 100); });
  for_each_map("--kinds", [](MapOptions& map, std::string_view text) {
    map.kind = static_cast<MapKind>(parse_name("--kinds", text, kMapKindNames));
  });
  return options;
}

bool read_find_rows(const GivenLists& given) {
  constexpr std::array<std::string_view, 2> kNames = {"auto", "off"};
  return parse_name("--rows", given.one("--rows").value_or("auto"), kNames) == 0;
}

}  // namespace

MaterialFiles read_material_files(const GivenLists& given, std::string_view pictures) {
  MaterialFiles files{.outputs = {.maps = given.all("--output"),
                                  .sources = given.one("--sources"),
                                  .preview = given.one("--preview"),
                                  .gaps = given.one("--gaps")},
                      .inputs = given.all(pictures)};
  for (const std::string& path : files.inputs) files.exemplars.push_back({{path}});
  add_further_maps(given.all("--map"), files);
  deal_out(given, "--mask", &ExemplarFiles::mask, files.exemplars);
  deal_out(given, "--exemplar-guide", &ExemplarFiles::guide, files.exemplars);
  for (const char* option : {"--mask", "--exemplar-guide", "--guide", "--hole", "SOURCES"}) {
    files.inputs.append_range(given.all(option));
  }
  return files;
}

SynthesisOptions read_synthesis_options(const GivenLists& given, std::size_t maps) {
  require_companion(given, "--guide-strength", "--guide");
  require_companion(given, "--exemplar-guide", "--guide");
  SynthesisOptions options{.even_lighting = given.contains("--even-lighting"),
                           .find_rows = read_find_rows(given),
                           .maps = read_map_options(given, maps),
                           .trace_gaps = given.contains("--gaps")};
  for (const auto& [option, texts] : given.texts) {
    const std::string& text = texts.back();
    if (option == "--preset")
      options.preset = static_cast<SynthesisPreset>(parse_name(option, text, kSynthesisPresetNames));
    if (option == "--symmetry") options.symmetry = static_cast<Symmetry>(parse_name(option, text, kSymmetryNames));
    if (option == "--novelty") options.novelty = parse_up_to(option, text, 1);
    if (option == "--guide-strength") options.guide_strength = parse_up_to(option, text, 1);
  }
  return options;
}

InpaintingOptions read_inpainting_options(const GivenLists& given, std::size_t maps) {
  require_companion(given, "--rim", "--tile");
  InpaintingOptions options{
      .tile = given.contains("--tile"), .find_rows = read_find_rows(given), .maps = read_map_options(given, maps)};
  if (const auto rim = given.one("--rim")) {
    options.rim = static_cast<int>(parse_whole_number("--rim", *rim, kMaxExemplarSide / 2 - 1, 1));
  }
  return options;
}

}  // namespace julesz::app
