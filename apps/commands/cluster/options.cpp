#include "apps/commands/cluster/options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <limits>

#include "julesz/conventions.hpp"
#include "julesz/errors.hpp"

namespace julesz::app {
namespace {

constexpr std::array<std::string_view, 2> kMethodNames = {"kmeans", "pursuit"};
constexpr int kMostInt = std::numeric_limits<int>::max();
constexpr int kLargestSide = 256;
constexpr int kPursuitSide = 16;
constexpr int kPursuitSpectra = 24;

void set_number(const GivenOptions& given, std::string_view option, int& value, int smallest, int largest) {
  const auto entry = given.find(option);
  if (entry != given.end()) value = static_cast<int>(parse_whole_number(option, entry->second, largest, smallest));
}

void refuse(const GivenOptions& given, std::initializer_list<std::string_view> options, std::string_view subject) {
  for (const std::string_view option : options) {
    if (given.contains(option)) throw InvalidArgument(fmt::format("{} does not apply to {}", option, subject));
  }
}

ClusterTask choose_task(const GivenOptions& given) {
  const auto method = given.find("--method");
  if (method != given.end() && parse_name("--method", method->second, kMethodNames) == 1) {
    refuse(given, {"--remove-mean", "--contrast", "--whiten", "--batch", "--start", "--centres"}, "pursuit");
    return ClusterTask::kPursuit;
  }
  refuse(given, {"--candidates"}, "k-means");
  if (!given.contains("--centres")) return ClusterTask::kKMeans;
  refuse(given, {"--iterations", "--batch", "--start"}, "--centres, which moves no centre");
  return ClusterTask::kAssign;
}

/// Saved settings take the place of the defaults, and the options may only repeat them.
void adopt_centres(const GivenOptions& given, const std::string& option, bool is_matrix, ClusterPlan& plan) {
  const std::string& path = given.at(option);
  SavedCentres saved = read_centres(path);
  const auto require = [&](std::string_view other, bool agrees, const std::string& fact) {
    if (agrees || !given.contains(other)) return;
    throw InvalidArgument(fmt::format("{} conflicts with {} '{}', which has {}", other, option, path, fact));
  };
  const auto clusters = static_cast<int>(saved.centres.size() / saved.dimensions);
  require("--k", plan.kmeans.clusters == clusters, fmt::format("{} centres", clusters));

  PatchShape& asked = plan.images.shape;
  const std::optional<PatchShape> shape = saved.shape ? saved.shape : patch_with(saved.dimensions, asked.frames);
  if (shape) {
    require("--patch", asked.side == shape->side, fmt::format("patches of {0}x{0}", shape->side));
    require("--frames", asked.frames == shape->frames, fmt::format("patches of {} frames", shape->frames));
    require("--grey", shape->channels == 1, "colour patches");
    asked = *shape;
  } else if (!is_matrix) {
    throw InvalidArgument(
        fmt::format("{} '{}' has {} values in a centre, which no square patch has", option, path, saved.dimensions));
  }
  if (saved.normalisation) {
    require("--remove-mean", saved.normalisation->remove_mean, "centres with their means");
    require("--contrast", saved.normalisation->contrast, "centres with their contrast");
    require("--whiten", !saved.normalisation->whitening.empty(), "no whitening");
    plan.kmeans.normalisation = std::move(*saved.normalisation);
    plan.fits_whitening = false;
  } else if (plan.task == ClusterTask::kAssign) {
    require("--whiten", false, "no whitening; give the folder that was written with it");
  }
  plan.images.stride = saved.stride.value_or(0);
  plan.kmeans.clusters = clusters;
  plan.kmeans.start = std::move(saved.centres);
  plan.start_dimensions = saved.dimensions;
  plan.start_shape = saved.shape;
  plan.sources = std::move(saved.paths);
}

}  // namespace

ClusterPlan plan_clustering(const GivenOptions& given, bool is_matrix, std::uint64_t seed) {
  ClusterPlan plan{.task = choose_task(given), .kmeans = {.seed = seed}, .pursuit = {.seed = seed}};
  if (is_matrix) refuse(given, {"--stride", "--grey"}, "a .npy input, whose rows are the points");
  PatchShape& shape = plan.images.shape;
  shape.channels = given.contains("--grey") ? 1 : 0;
  plan.images.stride = 0;
  if (plan.task == ClusterTask::kPursuit) {
    shape.side = kPursuitSide;
    plan.render.spectra = kPursuitSpectra;
    set_number(given, "--patch", shape.side, kMinPursuitSide, kMaxPursuitSide);
    set_number(given, "--frames", shape.frames, 1, kMaxPursuitFrames);
    set_number(given, "--k", plan.pursuit.clusters, 1, kMaxPursuitClusters);
    set_number(given, "--iterations", plan.pursuit.refits, 0, kMaxPursuitRefits);
    set_number(given, "--candidates", plan.pursuit.candidates, 1, kMaxPursuitCandidates);
  } else {
    set_number(given, "--patch", shape.side, 1, kLargestSide);
    set_number(given, "--frames", shape.frames, 1, kMaxDimensions);
    set_number(given, "--k", plan.kmeans.clusters, 1, kMaxClusters);
    set_number(given, "--iterations", plan.kmeans.iterations, 0, kMostInt);
    set_number(given, "--batch", plan.kmeans.batch, 1, kMostInt);
    // Dividing by the contrast alone would magnify the mean of a flat patch until it dwarfed every pattern.
    const bool contrast = given.contains("--contrast");
    plan.kmeans.normalisation = {.remove_mean = contrast || given.contains("--remove-mean"), .contrast = contrast};
    plan.fits_whitening = given.contains("--whiten");
    for (const char* option : {"--start", "--centres"}) {
      if (given.contains(option)) adopt_centres(given, option, is_matrix, plan);
    }
    if (plan.kmeans.clusters == 0) throw InvalidArgument("--k is required: the number of clusters");
  }
  if (plan.images.stride == 0) plan.images.stride = usual_stride(shape.side);
  set_number(given, "--stride", plan.images.stride, 1, 1 << 20);

  if (given.contains("--no-pictures")) {
    refuse(given, {"--map"}, "--no-pictures");
    plan.render = {.pictures = false, .spectra = 0};
  }
  set_number(given, "--spectra", plan.render.spectra, 0, kMaxClusters);
  return plan;
}

std::optional<PatchShape> shape_of_rows(const GivenOptions& given, const ClusterPlan& plan, const PointFiles& matrix) {
  const int dimensions = dimensions_of(matrix.points);
  const std::string& path = matrix.paths.front().native();
  if (plan.start_dimensions != 0 && plan.start_dimensions != dimensions) {
    throw InvalidArgument(fmt::format("'{}' has {} values in a row, but '{}' has {}", path, dimensions,
                                      plan.sources.front().native(), plan.start_dimensions));
  }
  const std::optional<PatchShape> known = matrix.shape ? matrix.shape : plan.start_shape;
  const bool has_side = given.contains("--patch");
  const bool has_frames = given.contains("--frames");
  if (!has_side && !has_frames && !given.contains("--map") && plan.task != ClusterTask::kPursuit) return known;
  const PatchShape& asked = plan.images.shape;
  const std::optional<PatchShape> shape = known ? known : patch_with(dimensions, asked.frames);
  if (shape && (!has_side || shape->side == asked.side) && (!has_frames || shape->frames == asked.frames)) return shape;
  throw InvalidArgument(fmt::format("the rows of '{}', of {} values, are not {}", path, dimensions,
                                    has_side || has_frames    ? "patches such as --patch and --frames describe"
                                    : given.contains("--map") ? "square patches, which --map needs"
                                                              : "square patches, which pursuit needs"));
}

Centring centring_for(const GivenOptions& given, const ClusterPlan& plan) {
  const Normalisation& normalisation = plan.kmeans.normalisation;
  if (plan.task == ClusterTask::kPursuit || normalisation.remove_mean) return Centring::kAllAlike;
  return normalisation.contrast || given.contains("--map") ? Centring::kNone : Centring::kEachColumn;
}

void move_centres(const GivenOptions& given, const PointFiles& matrix, ClusterPlan& plan) {
  // Bare centres are then in normalised values, which have no origin.
  if (plan.fits_whitening || plan.kmeans.normalisation.remove_mean) return;
  if (matrix.origin.empty() || plan.sources.empty()) return;
  SavedCentres saved = read_centres(given.at(given.contains("--start") ? "--start" : "--centres"), matrix.origin);
  plan.kmeans.start = std::move(saved.centres);
  if (saved.normalisation) plan.kmeans.normalisation = std::move(*saved.normalisation);
}

}  // namespace julesz::app
