#include <fmt/format.h>

#include <algorithm>

#include "apps/arguments.hpp"
#include "apps/command.hpp"
#include "apps/terminal.hpp"
#include "julesz/image_io.hpp"
#include "julesz/synthesis.hpp"

namespace julesz::app {
namespace {

struct Arguments {
  std::string exemplar;
  std::string output;
  std::string size = "1024";
  std::string preset = "fast";
};

Report run(const Arguments& arguments, const Invocation& invocation) {
  const Size size = parse_size("--size", arguments.size, kMaxTextureSide);
  const auto preset = static_cast<SynthesisPreset>(std::ranges::find(kSynthesisPresetNames, arguments.preset) -
                                                   kSynthesisPresetNames.begin());
  const Image exemplar = load_image(arguments.exemplar);
  const PixelFormat format = exemplar.format();
  check_distinct(arguments.output, arguments.exemplar);
  check_writable(arguments.output, size, format);

  Image texture(size, format);
  Report report;
  {
    // The context gives its memory back before the encoder needs some.
    Context context = invocation.open_context();
    report.device = context.device().id;
    report.elapsed =
        synthesize(context, exemplar.view(), texture.view(), {.preset = preset, .seed = invocation.seed}).elapsed;
  }
  save_image(arguments.output, texture.view());

  report.details = {{"output", arguments.output},  {"width", size.width}, {"height", size.height},
                    {"channels", format.channels}, {"bits", format.bits}, {"preset", arguments.preset},
                    {"seed", invocation.seed}};
  report.summary =
      fmt::format("Wrote {}: {}x{}, preset {}, seed {}, {:.3f} s on {}", one_line(arguments.output), size.width,
                  size.height, arguments.preset, invocation.seed, report.elapsed.count(), report.device);
  return report;
}

Action define(CLI::App& parser) {
  const auto arguments = std::make_shared<Arguments>();
  parser.add_option("EXEMPLAR", arguments->exemplar, "A PNG, JPEG, TIFF, PGM or PPM picture of the texture")
      ->required()
      ->option_text(" ");
  parser.add_option("-o,--output", arguments->output, "The file to write: .png, .jpg, .tif, .pgm or .ppm (required)")
      ->required()
      ->option_text("FILE");
  parser.add_option("--size", arguments->size, "In pixels (default: 1024)")->option_text("N|WxH");
  parser
      .add_option("--preset", arguments->preset,
                  "fast (default): photographic, and the quickest\n"
                  "best: more whole objects and fewer copied patches\n"
                  "novel: copies almost nothing from the exemplar\n"
                  "marginal: matches filter histograms and nothing else")
      ->check(CLI::IsMember(std::vector<std::string>(kSynthesisPresetNames.begin(), kSynthesisPresetNames.end())))
      ->option_text("NAME");
  return [arguments](const Invocation& invocation) { return run(*arguments, invocation); };
}

const Registration kSynth({.name = "synth",
                           .description = "Make a seamless texture of any size from a picture",
                           .example = "julesz synth photo.png -o tile.png --size 4096",
                           .define = define});

}  // namespace
}  // namespace julesz::app
