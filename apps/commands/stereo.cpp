#include "julesz/stereo.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/command.hpp"
#include "apps/interruption.hpp"
#include "apps/terminal.hpp"
#include "julesz/image_io.hpp"
#include "julesz/stereo_io.hpp"

namespace julesz::app {
namespace {

constexpr auto kOptions = std::to_array<Help>({
    {"Matching", "LEFT", " ", "The left picture of a rectified pair", Takes::kOneRequired},
    {"Matching", "RIGHT", " ", "The right picture", Takes::kOneRequired},
    {"Matching", "--labels", "N", "How many disparities to try (default: 64)"},
    {"Matching", "--min-disparity", "D", "The least of them, which may be negative (default: 0)"},
    {"Matching", "--smoothness", "X", "Scales the cost of a change in disparity (default: 1)"},
    {"Matching", "--method", "NAME", "trws (default), bp, expansion, swap, anneal or icm"},
    {"Matching", "--iterations", "N", "For each view (default: 4); 0 leaves it to the method"},
    {"Files", "-o,--output", "FILE", "The left view's disparities: .pfm, .npy or 16-bit .png (required)",
     Takes::kOneRequired},
    {"Files", "--png-scale", "X", "Grey levels for each pixel of disparity in a .png (default: 256)"},
    {"Files", "--picture", "FILE", "The disparities in colour"},
    {"Files", "--occlusions", "FILE", "A mask that is white where a disparity was filled in"},
});

StereoOptions read_options(const GivenOptions& given, std::uint64_t seed) {
  StereoOptions options{.seed = seed};
  for (const auto& [option, text] : given) {
    if (option == "--labels") options.labels = static_cast<int>(parse_whole_number(option, text, kMaxGridLabels, 1));
    if (option == "--iterations") options.iterations = static_cast<int>(parse_whole_number(option, text, INT32_MAX));
    if (option == "--smoothness") options.smoothness = parse_real_number(option, text);
    if (option == "--method") options.method = static_cast<Method>(parse_name(option, text, method_names()));
    if (option == "--min-disparity") {
      const bool negative = text.starts_with('-');
      options.min_disparity =
          (negative ? -1 : 1) * static_cast<int>(parse_whole_number(option, text.substr(negative ? 1 : 0), UINT16_MAX));
    }
  }
  return options;
}

Report run(const GivenOptions& given, const Invocation& invocation) {
  const StereoOptions options = read_options(given, invocation.seed);
  const double png_scale =
      given.contains("--png-scale") ? parse_real_number("--png-scale", given.at("--png-scale")) : kDisparityPngScale;
  const std::string& output = given.at("--output");
  check_outputs(given, {"--output", "--picture", "--occlusions"}, {given.at("LEFT"), given.at("RIGHT")});
  check_disparities_writable(output, options, png_scale);
  const Image left = load_image(given.at("LEFT"));
  const Image right = load_image(given.at("RIGHT"));
  if (given.contains("--picture")) check_writable(given.at("--picture"), left.size(), {.channels = 3});
  if (given.contains("--occlusions")) check_writable(given.at("--occlusions"), left.size(), {});

  Report report;
  Disparities found;
  {
    Context context = invocation.open_context();
    report.device = context.device().id;
    found = match_stereo(context, left.view(), right.view(), options);
  }
  write_disparities(output, found, png_scale, &interrupted());
  if (given.contains("--picture")) save_image(given.at("--picture"), colour_disparities(found, options).view());
  if (given.contains("--occlusions")) save_image(given.at("--occlusions"), draw_occlusions(found).view());

  const double occluded =
      static_cast<double>(std::ranges::count(found.occluded, 1)) / static_cast<double>(found.size.area());
  report.elapsed = found.elapsed;
  report.details = {{"output", output},
                    {"width", found.size.width},
                    {"height", found.size.height},
                    {"labels", options.labels},
                    {"method", name_of(found.summary.method)},
                    {"energy", found.summary.energy},
                    {"occluded", occluded}};
  report.summary =
      fmt::format("Wrote {}: {}x{}, {} labels, {:.1f}% occluded, {:.3f} s on {}", one_line(output), found.size.width,
                  found.size.height, options.labels, 100 * occluded, report.elapsed.count(), report.device);
  if (occluded > 0.3)
    report.summary += "\nThe views disagree widely: check their order, their rectification and --labels.";
  return report;
}

Action define(CLI::App& parser) { return define_from_table(parser, kOptions, run); }

const Registration kStereo({.name = "stereo",
                            .description = "Find the disparities of a rectified pair of pictures",
                            .example = "julesz stereo left.png right.png --labels 64 -o depth.pfm --picture depth.png",
                            .define = define});

}  // namespace
}  // namespace julesz::app
