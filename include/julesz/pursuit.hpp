// Manifold pursuit: textures and primitives compete to shorten the code of a collection of patches. Results are the
// same on every device and at any thread count. Colour patches are coded by their luma.
//
// Every call throws InvalidArgument, naming the option or the position of a value that is not finite; OutOfMemory; or
// Cancelled.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "julesz/kmeans.hpp"
#include "julesz/points.hpp"

namespace julesz {

inline constexpr int kMinPursuitSide = 4;
inline constexpr int kMaxPursuitSide = 64;
inline constexpr int kMaxPursuitFrames = 8;
inline constexpr int kMaxPursuitPixels = 8192;  ///< In a patch, over all its frames.
inline constexpr int kMaxPursuitClusters = 256;
inline constexpr int kMaxPursuitCandidates = 4096;
inline constexpr int kMaxPursuitRefits = 100;

/// The label of a patch that no cluster codes in fewer bits than the reference model does.
inline constexpr std::int32_t kReferenceLabel = -1;

struct PursuitOptions {
  int clusters = 20;     ///< The most. Pursuit stops sooner when no candidate gains.
  int candidates = 256;  ///< Started from random patches for each cluster.
  int refits = 5;        ///< How often a candidate is refitted to the patches that it wins.
  std::uint64_t seed = 0;
  /// What the rows of a matrix are; by default, square grey patches. Patches of images have their own shape.
  std::optional<PatchShape> shape;
};

enum class ManifoldKind : std::uint8_t {
  kImplicit,  ///< The patches that share a set of histograms: a texture.
  kExplicit,  ///< The patches near a function of a few parameters: a primitive or a subspace.
};

struct PursuitCluster {
  ManifoldKind kind = ManifoldKind::kImplicit;
  /// "texture", "edge", "bar", "corner", "junction", "blob" or "subspace"; or "reference".
  std::string family;
  /// The bits that it saves over the clusters found before it, less those of its own description.
  double gain = 0;
  std::int64_t count = 0;
  double frequency = 0;       ///< `count` as a share of all patches.
  double bits_per_pixel = 0;  ///< The mean length of its members' codes.
  /// A patch to draw, in pixel values: its most typical member, or the primitive that is fitted to that member.
  std::vector<float> centre;
  /// Up to `kKeptMembers` of its patches, the most typical first.
  std::vector<std::int64_t> members;
  /// The mean share of a member's variance that the best primitive explains, from 0 to 1.
  double sketchability = 0;
  /// For bricks: the mean entropy of a member's velocity, in bits. It is 0 if only one velocity fits.
  std::optional<double> intrackability;
  /// For bricks that hold a primitive: its mean speed, in pixels a frame.
  std::optional<double> speed;
};

/// The codes that pursuit learned.
struct PursuitModel;

struct PursuitResult {
  PatchShape shape;
  /// For each patch, its place in `clusters`, or `kReferenceLabel`.
  std::vector<std::int32_t> labels;
  /// By falling gain. It is empty if nothing beats the reference, as in a flat image or a handful of patches.
  std::vector<PursuitCluster> clusters;
  /// The model that is pooled over all patches, with the patches that are left to it. Its gain is 0.
  PursuitCluster reference;
  double bits_before = 0;  ///< Of all patches under the reference model.
  double bits_after = 0;   ///< `bits_before` less the gains.
  double inertia = 0;      ///< The sum of the squared distances from the patches to their centres.
  std::shared_ptr<const PursuitModel> model;
};

/// Learns from a bounded sample, and then labels every patch in one pass.
PursuitResult pursue(Context& context, const Points& points, const PursuitOptions& options = {});

/// Labels other patches, of the same side and frames, by the clusters of `learned`.
std::vector<std::int32_t> assign(Context& context, const Points& points, const PursuitResult& learned);

}  // namespace julesz
