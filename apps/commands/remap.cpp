#include <fmt/format.h>

#include "apps/command.hpp"
#include "apps/commands/texture/inputs.hpp"
#include "apps/commands/texture/outputs.hpp"
#include "apps/commands/texture/report.hpp"
#include "julesz/errors.hpp"

namespace julesz::app {
namespace {

constexpr auto kOptions = std::to_array<Help>({
    {"Files", "SOURCES", " ", "The file that 'synth --sources' wrote", Takes::kOneRequired},
    {"Files", "MAP", "...", "The further map of each exemplar, in the order that 'synth' had them",
     Takes::kListRequired},
    kOutputHelp,
    {"Material", "--kind", "NAME", "auto (default), plain or normals"},
});

Report run(const GivenLists& given, const Invocation& invocation) {
  const MaterialFiles files = read_material_files(given, "MAP");
  const auto kind = static_cast<MapKind>(parse_name("--kind", given.one("--kind").value_or("auto"), kMapKindNames));
  const std::string path = given.one("SOURCES").value();
  const Image sources = load_image(path);
  if (sources.format() != kSourceMapFormat) {
    throw InvalidArgument(fmt::format("'{}' is not a source map, which has three channels of 16 bits", path));
  }
  const LoadedMaterial material(files.exemplars);
  OutputCheck(files.inputs).admit(files.outputs, sources.size(), material.formats());

  std::vector<ImageView> maps;
  for (const Exemplar& exemplar : material.exemplars()) maps.push_back(exemplar.maps[0]);
  TextureOutputs outputs(files.outputs, sources.size(), material.formats());
  Report report = report_files(files.outputs, sources.size(), material.formats());
  {
    Context context = invocation.open_context();
    const auto start = std::chrono::steady_clock::now();
    follow_sources(context, sources.view(), maps, outputs.maps[0].view(), kind);
    report_time(report, context, std::chrono::steady_clock::now() - start);
  }
  save_outputs(files.outputs, std::move(outputs));
  return report;
}

Action define(CLI::App& parser) { return define_from_table(parser, kOptions, run); }

const Registration kRemap({.name = "remap",
                           .description = "Make a further map of a texture, from its source map",
                           .example = "julesz remap sources.png photo_height.png -o tile_height.png",
                           .define = define});

}  // namespace
}  // namespace julesz::app
