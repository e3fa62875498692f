// Folders of clusters, with their tables and pictures, in the library julesz::io.
#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "julesz/kmeans.hpp"
#include "julesz/point_files.hpp"
#include "julesz/pursuit.hpp"

namespace julesz {

inline constexpr int kMaxClusterMaps = 100;

/// What either method found.
struct Clustering : Assignment {
  std::vector<float> centres;  ///< A row for each of `counts`.
  int dimensions = 0;          ///< Of a centre.
  Normalisation normalisation;
  std::optional<PursuitResult> pursuit;  ///< Without its labels.

  static Clustering of(KMeansResult result, Normalisation normalisation = {});
  static Clustering of(Assignment assignment, std::vector<float> centres, Normalisation normalisation = {});
  static Clustering of(PursuitResult result);

  [[nodiscard]] std::string_view method() const { return pursuit ? "pursuit" : "kmeans"; }
};

/// "implicit" or "explicit".
std::string_view name_of(ManifoldKind kind);

struct RenderOptions {
  bool pictures = true;  ///< With the page that gathers them.
  int spectra = 8;       ///< The most clusters to measure, evenly spread over the ranks.
  /// The first image of each gets a cluster map. If there are none, the first image that was clustered does.
  std::span<const PointFiles> maps;
};

/// A file's contents are `bytes` and then `borrowed`.
struct RenderedFile {
  std::string name;
  std::string bytes;
  std::span<const std::byte> borrowed;
};

/// The files of a folder of clusters. They borrow the arrays of `clustering`, which must outlive them. It may read the
/// points again, and writes nothing. Throws InvalidArgument, OutOfMemory or Cancelled.
std::vector<RenderedFile> render_clusters(Context& context, const PointFiles& input, const Clustering& clustering,
                                          const RenderOptions& options = {});

/// Throws InvalidArgument if `write_clusters` could not start on `folder`, or might replace one of `inputs` or a file
/// that is not from an earlier run.
void check_cluster_folder(const std::filesystem::path& folder, std::span<const std::filesystem::path> inputs = {});

/// Makes the folder if need be, writes the files and removes the rest of an earlier run; or changes nothing.
/// Throws InvalidArgument for a bad path or another's file in the way, Error if a write fails, or Cancelled.
void write_clusters(const std::filesystem::path& folder, std::span<const RenderedFile> files,
                    const std::atomic<bool>* cancel = nullptr);

struct SavedCentres {
  std::vector<float> centres;
  int dimensions = 0;
  std::optional<PatchShape> shape;
  std::optional<int> stride;
  std::optional<Normalisation> normalisation;  ///< A bare array does not say.
  std::vector<std::filesystem::path> paths;    ///< The files that were read.
};

/// Reads a folder of k-means clusters, which its model.json or centres.npy may stand for; or any other .npy file with
/// a centre in each row. Throws InvalidArgument, naming the file and the cause; or OutOfMemory.
/// With the `origin` of the points that they are for, centres and whitening apply to the points as they were opened.
SavedCentres read_centres(const std::filesystem::path& path, std::span<const double> origin = {});

}  // namespace julesz
