#include <fmt/format.h>

#include "apps/command.hpp"
#include "apps/commands/texture/inputs.hpp"
#include "apps/commands/texture/jobs.hpp"
#include "apps/commands/texture/outputs.hpp"
#include "apps/commands/texture/report.hpp"
#include "julesz/errors.hpp"
#include "julesz/metamers_io.hpp"

namespace julesz::app {
namespace {

constexpr auto kOptions = std::to_array<Help>({
    {"Texture", "EXEMPLAR", "...", "A PNG, JPEG, TIFF, EXR, PGM or PPM picture of the texture; several are mixed",
     Takes::kListRequired},
    {"Texture", "--size", "N|WxH", "In pixels (default: 1024)"},
    {"Texture", "--preset", "NAME",
     "fast (default): photographic, and the quickest\n"
     "best: more whole objects and cleaner joins\n"
     "novel: copies almost nothing from the exemplar\n"
     "marginal: matches filter histograms and nothing else"},
    {"Texture", "--novelty", "X", "From 0, which copies large pieces, to 1 (default: the preset's)"},
    kOutputHelp,
    kPreviewHelp,
    {"Files", "--sources", "FILE", "Where each pixel came from, for 'remap': .png, .tif or .ppm"},
    {"Files", "--gaps", "FILE", "An .svg plot of the gaps between filter histograms"},
    {"Material", "--map", "IN... OUT", "A further map: one input for each exemplar, then its output; may be repeated",
     Takes::kListEachTime},
    kWeightsHelp,
    kKindsHelp,
    {"Control", "--mask", "FILE", "White marks what to sample; once for each exemplar", Takes::kOneEachTime},
    {"Control", "--guide", "FILE", "What to show where: brightness, or the colours of --exemplar-guide"},
    {"Control", "--exemplar-guide", "FILE", "What each pixel shows; once for each exemplar", Takes::kOneEachTime},
    {"Control", "--guide-strength", "X", "How closely to follow the guide, from 0 to 1 (default: 0.5)"},
    {"Control", "--symmetry", "NAME", "How exemplars may also be used: none (default), mirror, flips, turns or all"},
    {"Control", "--even-lighting", nullptr, "Take slow changes of brightness out of the exemplars"},
    kRowsHelp,
    {"Batches", "--each", nullptr, "A texture from each exemplar; {name} in an output's path is its stem"},
    {"Batches", "--seeds", "N", "A texture for each of N seeds from --seed on; {seed} in an output's path is each"},
});

/// What all of the jobs share.
struct Settings {
  Size size;
  SynthesisOptions options;
  std::optional<Image> guide;
};

/// An output's format is its input's, so every exemplar is read before any work. Those that are many are read again.
std::vector<std::optional<LoadedMaterial>> check_jobs(std::span<const JobGroup> groups, OutputCheck check, Size size) {
  constexpr std::int64_t kMostBytesKept = 256 << 20;
  std::vector<std::optional<LoadedMaterial>> materials;
  std::int64_t bytes = 0;
  for (const JobGroup& group : groups) {
    std::optional<LoadedMaterial>& material = materials.emplace_back(std::in_place, group.exemplars);
    for (const TextureJob& job : group.jobs) check.admit(job.outputs, size, material->formats());
    bytes += material->bytes();
    if (materials.size() > 1 && bytes > kMostBytesKept) material.reset();
  }
  return materials;
}

Report make_texture(Context& context, const Settings& settings, const LoadedMaterial& material, const TextureJob& job,
                    TextureOutputs& outputs) {
  SynthesisOptions options = settings.options;
  options.seed = job.seed;
  Texture texture{.maps = outputs.map_views()};
  if (outputs.sources) texture.sources = outputs.sources->view();
  if (settings.guide) texture.guide = settings.guide->view();
  const SynthesisSummary summary = synthesize(context, material.exemplars(), texture, options);

  Report report = report_files(job.outputs, settings.size, material.formats());
  report_synthesis(report, options, summary);
  report_time(report, context, summary.elapsed);
  if (options.trace_gaps || options.preset == SynthesisPreset::kMarginal || options.preset == SynthesisPreset::kNovel) {
    // Every seed meets the same filters, so that their gaps compare.
    const std::vector<LevelGap> gaps = measure_gaps(context, material.exemplars(), texture.maps[0],
                                                    {.levels = summary.levels,
                                                     .symmetry = options.symmetry,
                                                     .even_lighting = options.even_lighting,
                                                     .kind = options.maps[0].kind});
    report_gaps(report, gaps);
    outputs.gaps = plot_gaps(summary.gaps, gaps);
  }
  return report;
}

Report run(const GivenLists& given, const Invocation& invocation) {
  const MaterialFiles files = read_material_files(given, "EXEMPLAR");
  Settings settings{parse_size("--size", given.one("--size").value_or("1024"), kMaxTextureSide),
                    read_synthesis_options(given, files.outputs.maps.size())};
  const std::vector<JobGroup> groups = plan_jobs(given, files, invocation.seed);
  std::vector<std::optional<LoadedMaterial>> materials = check_jobs(groups, OutputCheck(files.inputs), settings.size);
  if (const auto guide = given.one("--guide")) settings.guide = load_image(*guide);

  std::optional<Context> context = invocation.open_context();
  std::vector<Report> reports;
  for (std::size_t index = 0; index < groups.size(); ++index) {
    const JobGroup& group = groups[index];
    const LoadedMaterial material = materials[index] ? std::move(*materials[index]) : LoadedMaterial(group.exemplars);
    for (const TextureJob& job : group.jobs) {
      TextureOutputs outputs(job.outputs, settings.size, material.formats());
      try {
        reports.push_back(make_texture(*context, settings, material, job, outputs));
      } catch (const InvalidArgument& error) {
        if (groups.size() == 1) throw;
        throw InvalidArgument(fmt::format("with '{}': {}", group.exemplars[0].maps[0], error.what()));
      }
      // The context gives its memory back before the encoder needs some.
      if (&job == &groups.back().jobs.back()) context.reset();
      save_outputs(job.outputs, std::move(outputs));
    }
  }
  return given.contains("--each") || given.contains("--seeds") ? report_batch(reports) : reports[0];
}

Action define(CLI::App& parser) { return define_from_table(parser, kOptions, run); }

const Registration kSynth({.name = "synth",
                           .description = "Make a seamless texture of any size from a picture",
                           .example = "julesz synth photo.png -o tile.png --size 4096",
                           .define = define});

}  // namespace
}  // namespace julesz::app
