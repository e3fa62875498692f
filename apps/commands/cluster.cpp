#include <fmt/format.h>

#include <iostream>

#include <CLI/CLI.hpp>

#include "apps/command.hpp"
#include "apps/commands/cluster/options.hpp"
#include "apps/commands/cluster/report.hpp"
#include "apps/interruption.hpp"
#include "apps/terminal.hpp"
#include "julesz/errors.hpp"

namespace julesz::app {
namespace {

namespace fs = std::filesystem;

constexpr auto kOptions = std::to_array<Help>({
    {"Patches", "--patch", "P", "The side, in pixels (default: 8; for pursuit, 16)"},
    {"Patches", "--stride", "N", "Pixels between patches (default: half the side)"},
    {"Patches", "--frames", "N", "Cut space-time bricks from a folder of frames (default: 1)"},
    {"Patches", "--grey,--gray", nullptr, "Take the luma of colour images"},
    {"Patches", "--remove-mean", nullptr, "Subtract each point's mean"},
    {"Patches", "--contrast", nullptr, "Subtract the mean and normalise the contrast"},
    {"Patches", "--whiten", nullptr, "Give unit variance along each principal axis"},
    {"Clustering", "--method", "NAME", "kmeans (default), or pursuit for textures and primitives"},
    {"Clustering", "--k", "K", "The number of clusters; for pursuit, the most (default: 20)"},
    {"Clustering", "--iterations", "N", "The most for k-means (default: 25); pursuit's refits (default: 5)"},
    {"Clustering", "--batch", "N", "Mini-batch k-means, with this many points an iteration"},
    {"Clustering", "--candidates", "N", "Those that pursuit tries for each cluster (default: 256)"},
    {"Clustering", "--start", "PATH", "Centres to start from: an earlier output folder, or a .npy file"},
    {"Clustering", "--centres,--centers", "PATH", "Only label the input, by such centres"},
    {"Files", "--spectra", "N", "The most clusters to take PCA spectra of (default: 8; for pursuit, 24)"},
    {"Files", "--no-pictures", nullptr, "Write no pictures, page or spectra"},
});

struct Paths {
  std::vector<fs::path> inputs;
  std::vector<fs::path> maps;
};

/// The images to read, or nothing if the input is a matrix.
std::optional<ImageList> list_inputs(const std::vector<fs::path>& inputs, const fs::path& output) {
  if (const auto matrix = std::ranges::find_if(inputs, is_numpy_file); matrix != inputs.end()) {
    if (inputs.size() == 1) return {};
    throw InvalidArgument(fmt::format("a .npy file must be the only input, but '{}' is not", matrix->native()));
  }
  ImageList list = list_images(inputs, output, &interrupted());
  if (list.paths.empty() &&
      std::ranges::any_of(inputs, [&](const fs::path& input) { return same_file(input, output); })) {
    throw InvalidArgument(fmt::format("'{}' cannot be both the input and the output folder", output.native()));
  }
  return list;
}

/// A map of bricks is of the first frames in a folder.
std::vector<ImageList> list_maps(const std::vector<fs::path>& maps, const fs::path& output, int frames) {
  if (maps.size() > kMaxClusterMaps) throw InvalidArgument(fmt::format("give --map at most {} times", kMaxClusterMaps));
  std::vector<ImageList> lists;
  for (const fs::path& map : maps) {
    std::vector<fs::path>& paths = lists.emplace_back(list_images({&map, 1}, output, &interrupted())).paths;
    if (std::error_code ignored; fs::is_directory(map, ignored) != (frames > 1)) {
      throw InvalidArgument(
          fmt::format("--map needs {}, not '{}'", frames > 1 ? "a folder of frames" : "an image", map.native()));
    }
    paths.resize(std::min<std::size_t>(paths.size(), frames));
  }
  return lists;
}

ClusterRun compute(Context& context, const PointFiles& input, ClusterPlan& plan) {
  ClusterRun run{.device = context.device().id};
  KMeansOptions& options = plan.kmeans;
  Normalisation& normalisation = options.normalisation;
  const auto start = std::chrono::steady_clock::now();
  if (plan.fits_whitening) normalisation.whitening = fit_whitening(context, input.points, normalisation);
  if (plan.task == ClusterTask::kPursuit) {
    plan.pursuit.shape = input.shape;
    run.clustering = Clustering::of(pursue(context, input.points, plan.pursuit));
  } else if (plan.task == ClusterTask::kAssign) {
    Assignment assignment = assign(context, input.points, options.start, normalisation);
    run.clustering = Clustering::of(std::move(assignment), std::move(options.start), std::move(normalisation));
  } else {
    KMeansResult result = kmeans(context, input.points, options);
    run.iterations = result.iterations;
    run.converged = result.converged;
    run.clustering = Clustering::of(std::move(result), std::move(normalisation));
  }
  run.elapsed = std::chrono::steady_clock::now() - start;
  return run;
}

/// The engine gives the position of a bad value, but does not know the file.
ClusterRun compute_naming_matrix(Context& context, const PointFiles& input, ClusterPlan& plan) {
  try {
    return compute(context, input, plan);
  } catch (const InvalidArgument& error) {
    input.check_unchanged();
    if (std::holds_alternative<ImagePatches>(input.points) || std::string_view(error.what()).starts_with("cannot read"))
      throw;
    throw InvalidArgument(fmt::format("cannot cluster '{}': {}", input.paths.front().native(), error.what()));
  }
}

Report run(const GivenOptions& given, const Paths& paths, const Invocation& invocation) {
  const fs::path output = given.at("--output");
  std::optional<ImageList> images = list_inputs(paths.inputs, output);
  ClusterPlan plan = plan_clustering(given, !images, invocation.seed);
  if (const std::int64_t limit = invocation.context.memory_limit; limit > 0) plan.images.memory = limit / 4;
  check_cluster_folder(output, images ? images->paths : paths.inputs);
  check_cluster_folder(output, plan.sources);

  Context context = invocation.open_context();
  PointFiles input;
  std::vector<PointFiles> maps;
  {
    const CodecScope scope;
    input = images ? open_images(context, std::move(*images), plan.images)
                   : open_matrix(context, paths.inputs.front(), plan.images.memory, centring_for(given, plan));
  }
  if (!images) {
    input.shape = shape_of_rows(given, plan, input);
    move_centres(given, input, plan);
  }
  if (!paths.maps.empty()) {
    for (ImageList& list : list_maps(paths.maps, output, input.shape->frames)) {
      check_cluster_folder(output, list.paths);
      const CodecScope scope;
      maps.push_back(open_images(context, std::move(list), {.shape = *input.shape, .memory = 0}));
    }
  }
  for (const BrokenFile& file : input.broken) std::cerr << "julesz: skipped: " + one_line(file.error) + "\n";

  std::optional<CodecScope> scope;
  if (input.decodes_on_demand) scope.emplace();
  const ClusterRun result = compute_naming_matrix(context, input, plan);
  if (!scope) scope.emplace();
  plan.render.maps = maps;
  const std::vector<RenderedFile> files = render_clusters(context, input, result.clustering, plan.render);
  scope.reset();
  write_clusters(output, files, &interrupted());
  return report_clusters(input, result, output, invocation.seed);
}

Action define(CLI::App& parser) {
  const CLI::Option* const inputs = parser.add_option("INPUT")
                                        ->description("Images and folders of them, or one N x d .npy file")
                                        ->required()
                                        ->expected(1, -1)
                                        ->allow_extra_args()
                                        ->option_text("...");
  parser.add_option("-o,--output")->description("The folder to write (required)")->required()->option_text("DIR");
  add_from_table(parser, kOptions);
  const CLI::Option* const maps =
      parser.add_option("--map")
          ->description("Map this image's clusters; may be repeated (default: the first input)")
          ->take_all()
          ->option_text("IMAGE")
          ->group("Files");
  return [&parser, inputs, maps](const Invocation& invocation) {
    return run(given_options(parser), {{std::from_range, inputs->results()}, {std::from_range, maps->results()}},
               invocation);
  };
}

const Registration kCluster({.name = "cluster",
                             .description = "Cluster image patches or vectors, by k-means or manifold pursuit",
                             .example = "julesz cluster photos/ -o clusters --k 256 --grey --remove-mean",
                             .define = define});

}  // namespace
}  // namespace julesz::app
