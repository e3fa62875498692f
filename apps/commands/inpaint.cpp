#include "apps/command.hpp"
#include "apps/commands/texture/inputs.hpp"
#include "apps/commands/texture/outputs.hpp"
#include "apps/commands/texture/report.hpp"

namespace julesz::app {
namespace {

constexpr auto kOptions = std::to_array<Help>({
    {"Hole", "IMAGE", " ", "A PNG, JPEG, TIFF, EXR, PGM or PPM picture", Takes::kOneRequired},
    {"Hole", "--hole", "FILE", "White marks what to fill (default, without --tile: all that is not opaque)"},
    {"Hole", "--tile", nullptr, "Make opposite edges meet, by changing only the rim"},
    {"Hole", "--rim", "N", "Its width in pixels (default: an eighth of the shorter side)"},
    kOutputHelp,
    kPreviewHelp,
    {"Material", "--map", "IN OUT", "A further map, and its output; may be repeated", Takes::kListEachTime},
    kWeightsHelp,
    kKindsHelp,
    {"Control", "--mask", "FILE", "White marks what to sample"},
    kRowsHelp,
});

Report run(const GivenLists& given, const Invocation& invocation) {
  const MaterialFiles files = read_material_files(given, "IMAGE");
  InpaintingOptions options = read_inpainting_options(given, files.outputs.maps.size());
  options.seed = invocation.seed;
  const LoadedMaterial material(files.exemplars);
  const Exemplar& image = material.exemplars()[0];
  const std::string& image_path = files.exemplars[0].maps[0];
  const Size size = image.maps[0].size;
  std::optional<Image> hole;
  if (const auto path = given.one("--hole")) {
    hole = load_matching(*path, size, image_path);
  } else if (!options.tile) {
    hole = hole_from_alpha(image.maps[0], image_path);
  }
  OutputCheck(files.inputs).admit(files.outputs, size, material.formats());

  TextureOutputs outputs(files.outputs, size, material.formats());
  Report report = report_files(files.outputs, size, material.formats());
  {
    Context context = invocation.open_context();
    const InpaintingSummary summary =
        inpaint(context, image, hole ? hole->view() : MutableImageView{}, outputs.map_views(), options);
    report_inpainting(report, options, summary);
    report_time(report, context, summary.elapsed);
  }
  save_outputs(files.outputs, std::move(outputs));
  return report;
}

Action define(CLI::App& parser) { return define_from_table(parser, kOptions, run); }

const Registration kInpaint({.name = "inpaint",
                             .description = "Fill a hole in a picture from the rest of it, or make the picture tile",
                             .example = "julesz inpaint wall.png --hole crack.png -o mended.png",
                             .define = define});

}  // namespace
}  // namespace julesz::app
