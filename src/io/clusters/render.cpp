#include <algorithm>
#include <ranges>

#include "io/clusters/file_names.hpp"
#include "io/clusters/model_file.hpp"
#include "io/clusters/page.hpp"
#include "io/file_errors.hpp"
#include "io/npy_header.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {
namespace {

template <class T>
RenderedFile array_file(const char* name, const std::vector<T>& values, const Shape& shape) {
  return {name, format_npy_header(std::is_integral_v<T> ? 'i' : 'f', sizeof(T), shape, std::ssize(values)),
          std::as_bytes(std::span(values))};
}

/// As doubles, with `origin` added to the first `rows`.
RenderedFile moved_array_file(const char* name, const std::vector<float>& values, const Shape& shape,
                              std::span<const double> origin, std::int64_t rows) {
  if (origin.empty()) return array_file(name, values, shape);
  std::vector<double> moved(std::from_range, values);
  for (std::size_t at = 0; at < rows * origin.size(); ++at) moved[at] += origin[at % origin.size()];
  RenderedFile file = array_file(name, moved, shape);
  file.bytes.append(reinterpret_cast<const char*>(moved.data()), std::exchange(file.borrowed, {}).size());
  return file;
}

void check_matching(const PointFiles& input, const Clustering& clustering, const RenderOptions& options) {
  const std::int64_t points = count_of(input.points);
  const std::size_t clusters = clustering.counts.size();
  if (points == 0 || std::ssize(clustering.labels) != points || clustering.members.size() != clusters ||
      clustering.centres.size() != clusters * clustering.dimensions ||
      (!clustering.pursuit && clustering.dimensions != dimensions_of(input.points))) {
    throw InvalidArgument("the clustering is not of these points");
  }
  const auto* const patches = std::get_if<ImagePatches>(&input.points);
  if (input.paths.size() != (patches != nullptr ? patches->images.size() : 1)) {
    throw InvalidArgument("each image, or the matrix, needs a path");
  }
  if (!input.origin.empty() && std::ssize(input.origin) != clustering.dimensions) {
    throw InvalidArgument("the origin needs a value for each column");
  }
  if (options.maps.size() > kMaxClusterMaps) {
    throw InvalidArgument(fmt::format("there can be at most {} maps", kMaxClusterMaps));
  }
}

/// Points each measured row at its spectrum.
std::vector<Spectrum> measure_spectra(Context& context, const PointFiles& input, const Clustering& clustering,
                                      std::span<ClusterRow> rows, std::int64_t most) {
  auto filled = rows | std::views::filter([](const ClusterRow& row) { return row.count > 1; }) |
                std::views::transform([](ClusterRow& row) { return &row; }) | std::ranges::to<std::vector>();
  std::vector<std::int32_t> wanted(std::clamp<std::int64_t>(most, 0, std::ssize(filled)));
  if (wanted.empty()) return {};
  const auto chosen = [&](std::size_t index) { return filled[index * filled.size() / wanted.size()]; };
  for (std::size_t index = 0; index < wanted.size(); ++index) wanted[index] = chosen(index)->label;
  Points points = input.points;
  SpectraOptions options{.normalisation = clustering.normalisation};
  if (clustering.pursuit) {
    // Pursuit sees neither brightness nor colour, which would otherwise fill the first axes of every cluster.
    options.normalisation.remove_mean = true;
    if (auto* const patches = std::get_if<ImagePatches>(&points)) patches->shape.channels = 1;
  }
  std::vector<Spectrum> spectra = cluster_spectra(context, points, clustering.labels, wanted, options);
  for (std::size_t index = 0; index < wanted.size(); ++index) chosen(index)->spectrum = &spectra[index];
  return spectra;
}

void add_pictures(Context& context, const PointFiles& input, const Clustering& clustering,
                  std::span<const ClusterRow> rows, std::span<const PointFiles> others,
                  std::vector<RenderedFile>& files) {
  const Palette palette(clustering);
  const Sheet members = draw_members(context, input, clustering, rows);
  const Sheet centres = draw_centres(input, clustering, rows);
  std::vector<ClusterMap> maps;
  for (const PointFiles& other : others) maps.push_back(draw_other_map(context, other, clustering, palette));
  if (maps.empty() && std::holds_alternative<ImagePatches>(input.points)) {
    maps.push_back(draw_own_map(input, clustering, palette));
  }

  const std::size_t first = files.size();
  std::vector<ImageView> pictures = {centres.image.view(), members.image.view()};
  files.insert(files.end(), {{kCentresPicture}, {kMembersPicture}});
  for (std::size_t index = 0; index < maps.size(); ++index) {
    pictures.push_back(maps[index].picture.view());
    files.push_back({map_file_name(index)});
  }
  context.scheduler().workers().for_each_range(std::ssize(pictures), 1, [&](std::int64_t index, std::int64_t) {
    RenderedFile& file = files[first + index];
    file.bytes.assign_range(encode_image(file.name, pictures[index]));
  });
  files.push_back({kFrequencyPlot, render_svg(plot_frequencies(rows))});
  if (std::ranges::any_of(rows, &ClusterRow::spectrum)) files.push_back({kSpectraPlot, render_svg(plot_spectra(rows))});
  files.push_back({kPageFile, format_page({input, clustering, rows, palette, centres, members, maps, files})});
}

}  // namespace

Clustering Clustering::of(KMeansResult result, Normalisation normalisation) {
  return of(std::move(static_cast<Assignment&>(result)), std::move(result.centres), std::move(normalisation));
}

Clustering Clustering::of(Assignment assignment, std::vector<float> centres, Normalisation normalisation) {
  const auto dimensions = static_cast<int>(centres.size() / std::max<std::size_t>(assignment.counts.size(), 1));
  return {std::move(assignment), std::move(centres), dimensions, std::move(normalisation)};
}

Clustering Clustering::of(PursuitResult result) {
  Clustering clustering{{.labels = std::exchange(result.labels, {}), .inertia = result.inertia}};
  clustering.dimensions =
      static_cast<int>((result.clusters.empty() ? result.reference : result.clusters[0]).centre.size());
  for (const PursuitCluster& cluster : result.clusters) {
    clustering.counts.push_back(cluster.count);
    clustering.members.push_back(cluster.members);
    clustering.centres.append_range(cluster.centre);
  }
  clustering.pursuit = std::move(result);
  return clustering;
}

std::vector<RenderedFile> render_clusters(Context& context, const PointFiles& input, const Clustering& clustering,
                                          const RenderOptions& options) {
  check_matching(input, clustering, options);
  std::vector<ClusterRow> rows = rank_clusters(clustering);
  const std::vector<Spectrum> spectra = measure_spectra(context, input, clustering, rows, options.spectra);
  const int dimensions = clustering.dimensions;
  const std::int64_t clusters = std::ssize(clustering.counts);
  // The origin goes back into whatever is compared with the file's values.
  const std::vector<float>& whitening = clustering.normalisation.whitening;
  const auto origin = std::span(input.origin).first(clustering.normalisation.remove_mean ? 0 : input.origin.size());
  std::vector<RenderedFile> files = {{kModelFile},
                                     moved_array_file(kCentresFile, clustering.centres, {clusters, dimensions},
                                                      whitening.empty() ? origin : origin.first(0), clusters),
                                     array_file(kLabelsFile, clustering.labels, {std::ssize(clustering.labels)}),
                                     {kTableFile, format_table(rows)}};
  if (!whitening.empty()) {
    files.push_back(moved_array_file(kWhiteningFile, whitening, {dimensions + 1, dimensions}, origin, 1));
  }
  if (const auto* const patches = std::get_if<ImagePatches>(&input.points)) {
    files.push_back({kImagesFile, format_image_index(input, *patches)});
  }
  if (!spectra.empty()) files.push_back({kSpectraFile, format_spectra(spectra)});
  if (options.pictures) add_pictures(context, input, clustering, rows, options.maps, files);
  files.front().bytes = format_model(input, clustering, std::span(files).subspan(1));
  input.check_unchanged();
  return files;
}

}  // namespace julesz
