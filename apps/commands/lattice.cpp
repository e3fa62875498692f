#include <fmt/format.h>

#include <optional>

#include "apps/arguments.hpp"
#include "apps/command.hpp"
#include "apps/commands/lattice/checkpoints.hpp"
#include "apps/commands/lattice/options.hpp"
#include "apps/commands/lattice/report.hpp"
#include "apps/interruption.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"
#include "julesz/lattice_io.hpp"

namespace julesz::app {
namespace {

namespace fs = std::filesystem;

constexpr std::array<Help, 21> kOptions = {{
    {"Model", "--model", "NAME", "ising (default) or potts"},
    {"Model", "--q", "Q", "The Potts model's states, 2 to 256 (default: 3)"},
    {"Model", "--size", "N|WxH", "In sites (default: 128)"},
    {"Model", "--edges", "NAME", "periodic (default) or open"},
    {"Model", "--coupling", "J", "Negative for an antiferromagnet (default: 1)"},
    {"Model", "--field", "H", "Favours spin up, or the first state (default: 0)"},
    {"Model", "--beta", "LIST",
     "The inverse temperature: a number, critical (default),\na scan FROM:TO:COUNT, or several of these with commas"},
    {"Model", "--temperature", "LIST", "In place of --beta"},
    {"Sampling", "--sampler", "NAME", "gibbs (default), sw for Swendsen-Wang, or both to compare them"},
    {"Sampling", "--sweeps", "N", "Sweeps after the burn-in (default: 10000)"},
    {"Sampling", "--burn-in", "N", "Sweeps that are not measured (default: a tenth of --sweeps)"},
    {"Sampling", "--start", "NAME", "ordered (default), which follows the field, up or random"},
    {"Sampling", "--measure-every", "N", "Sweeps between measurements; 0 for none (default: 1)"},
    {"Sampling", "--replicas", "N", "Independent lattices at each temperature (default: 1)"},
    {"Files", "-o,--output", "FILE", "A picture of the last state: .png, .tif, .pgm, .ppm or .jpg"},
    {"Files", "--clusters", "FILE", "A picture of its Swendsen-Wang clusters"},
    {"Files", "--series", "FILE", "Every measurement, as CSV"},
    {"Files", "--plot", "FILE", "The scan, or the series and its autocorrelation, as .svg"},
    {"Files", "--checkpoint", "FILE", "A new file that keeps the run, also after Ctrl-C"},
    {"Files", "--checkpoint-every", "S", "Seconds between checkpoints (default: 300)"},
    {"Files", "--resume", "FILE", "Go on from a checkpoint; --sweeps may be raised"},
}};

using OptionalPath = std::optional<fs::path>;

struct Files {
  OptionalPath output;
  OptionalPath clusters;
  OptionalPath series;
  OptionalPath plot;
  OptionalPath checkpoint;
  OptionalPath resume;
};

/// Refuses a name that is empty or used twice.
Files name_files(const GivenOptions& given) {
  std::map<std::string_view, fs::path> named;
  const auto find = [&](std::string_view option) -> OptionalPath {
    const auto entry = given.find(option);
    if (entry == given.end()) return {};
    if (entry->second.empty()) throw InvalidArgument(fmt::format("{} needs a file's name", option));
    for (const auto& [other, path] : named) {
      if (!same_file(path, entry->second) || (other == "--checkpoint" && option == "--resume")) continue;
      throw InvalidArgument(fmt::format("{} and {} name the same file, '{}'", other, option, entry->second));
    }
    return named[option] = entry->second;
  };
  return {find("--output"), find("--clusters"),   find("--series"),
          find("--plot"),   find("--checkpoint"), find("--resume")};
}

Seconds checkpoint_interval(const GivenOptions& given, const Files& files) {
  const auto entry = given.find("--checkpoint-every");
  if (entry == given.end()) return Seconds(300);
  if (!files.checkpoint && !files.resume) throw InvalidArgument("--checkpoint-every needs --checkpoint or --resume");
  const double seconds = parse_real_number(entry->first, entry->second);
  if (seconds > 0) return Seconds(seconds);
  throw InvalidArgument(fmt::format("--checkpoint-every must be above 0, not '{}'", entry->second));
}

void check_files(const Files& files, std::span<const LatticeRun> runs) {
  const LatticeOptions& options = runs.front().options;
  if (runs.size() > 1 && (files.output || files.clusters || files.series || files.checkpoint)) {
    throw InvalidArgument("--sampler both writes only --plot; every other file holds one sampler's run");
  }
  if ((files.series || files.plot) && options.measurements_after(options.total_sweeps()) == 0) {
    throw InvalidArgument("--series and --plot need measurements, so --measure-every must be from 1 to --sweeps");
  }
  if (files.series) check_replaceable(*files.series);
  if (files.plot) check_plot_writable(*files.plot);
  if (!files.checkpoint) return;
  check_replaceable(*files.checkpoint);
  if (fs::exists(*files.checkpoint) && !(files.resume && same_file(*files.checkpoint, *files.resume))) {
    throw InvalidArgument(
        fmt::format("'{}' already exists; go on with --resume, or remove it", files.checkpoint->native()));
  }
}

Report run(const GivenOptions& given, const Invocation& invocation) {
  Files files = name_files(given);
  const Seconds interval = checkpoint_interval(given, files);
  std::vector<LatticeRun> runs = files.resume ? std::vector<LatticeRun>(1) : plan_runs(given);
  LatticeRun& first = runs.front();
  if (files.resume) {
    first = load_checkpoint(*files.resume);
    amend_run(given, first);
    // A finished run is only read, so it may lie in a read-only archive.
    if (!files.checkpoint && !first.finished()) files.checkpoint = files.resume;
  }
  check_files(files, runs);
  const auto plan = [&](const OptionalPath& path, LatticePicture picture) {
    return path ? plan_picture(*path, first.options, picture) : PixelFormat{};
  };
  const PixelFormat labels_format = plan(files.output, LatticePicture::kLabels);
  const PixelFormat clusters_format = plan(files.clusters, LatticePicture::kClusters);

  std::vector<AdvanceSummary> work;
  std::string device;
  {
    // The context gives its memory back before the pictures need some.
    Context context = invocation.open_context(/*cancellable=*/!files.checkpoint);
    device = context.device().id;
    for (LatticeRun& each : runs) {
      work.push_back(files.checkpoint ? advance_with_checkpoints(context, each, *files.checkpoint, interval)
                                      : advance(context, each));
    }
  }

  if (files.series) write_series(*files.series, first, &interrupted());
  if (files.plot) {
    const ScanAxis axis = given.contains("--temperature") ? ScanAxis::kTemperature : ScanAxis::kBeta;
    write_plot(*files.plot, plot_runs(runs, axis), &interrupted());
  }
  if (files.output) save_image(*files.output, draw_labels(first, labels_format).view());
  if (files.clusters) {
    const Image picture = [&] {
      Context context = invocation.open_context();
      return draw_clusters(context, first, clusters_format);
    }();
    save_image(*files.clusters, picture.view());
  }
  return report_runs(runs, work, device);
}

Action define(CLI::App& parser) { return define_from_table(parser, kOptions, run); }

const Registration kLattice({.name = "lattice",
                             .description = "Sample the Ising or Potts model, and measure it",
                             .example = "julesz lattice --size 64 --temperature 1.8:3:25 --sampler sw --plot scan.svg",
                             .define = define});

}  // namespace
}  // namespace julesz::app
