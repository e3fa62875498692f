#include "pursuit/portraits.hpp"

#include <algorithm>

#include "kernels/codes/rule.hpp"
#include "patches/feed.hpp"
#include "pursuit/motion.hpp"

namespace julesz {
namespace {

/// The most members whose motion is measured.
constexpr std::size_t kTrackedMembers = 256;

template <class Measure>
double mean_over(std::span<const int> patches, const Measure& measure) {
  double sum = 0;
  for (const int patch : patches) sum += measure(patch);
  return patches.empty() ? 0 : sum / static_cast<double>(patches.size());
}

/// Of the members that belong most clearly, those that are nearest to the cluster's mean histograms. Distance is told
/// by their lengths under the textures' codes, which are linear in the histograms.
std::vector<int> typical_members(std::span<const int> members, std::span<const Learned> learned, std::size_t index) {
  const std::vector rivals = shortest_without(learned, index);
  std::vector<double> distances(rivals.size());
  for (const Learned& other : learned) {
    if (other.code.dictionary->rank > 0) continue;
    const double mean = mean_over(members, [&](int patch) { return other.lengths[patch]; });
    for (const int patch : members) distances[patch] += (other.lengths[patch] - mean) * (other.lengths[patch] - mean);
  }
  std::vector typical(std::from_range, members);
  std::ranges::stable_sort(typical, {}, [&](int patch) { return learned[index].lengths[patch] - rivals[patch]; });
  const std::size_t kept = std::min<std::size_t>(typical.size(), kKeptMembers);
  typical.resize(std::max(kept, typical.size() / 2));
  std::ranges::stable_sort(typical, {}, [&](int patch) { return distances[patch]; });
  typical.resize(kept);
  return typical;
}

/// Replaces each frame and channel of `patch` by the primitive that fits it.
void draw_primitive(const Dictionary& dictionary, const Fit& fit, const PatchShape& shape, std::span<float> patch) {
  const int area = shape.side * shape.side;
  std::vector<float> plane(area);
  for (int frame = 0; frame < shape.frames; ++frame) {
    const int geometry = geometry_in_frame(dictionary.grid(nullptr, nullptr), fit, frame, shape.frames);
    const std::vector regions = region_images(dictionary.family->at(geometry), shape.side);
    for (int channel = 0; channel < shape.channels; ++channel) {
      const auto value = [&](int pixel) -> float& { return patch[(frame * area + pixel) * shape.channels + channel]; };
      for (int pixel = 0; pixel < area; ++pixel) plane[pixel] = value(pixel);
      const auto [darkest, brightest] = std::ranges::minmax(plane);
      plane = render(regions, fit_levels(regions, plane));
      for (int pixel = 0; pixel < area; ++pixel) value(pixel) = std::clamp(plane[pixel], darkest, brightest);
    }
  }
}

template <int kChannels>
double intrackability_of(std::span<const float> patch, const PatchShape& shape, float scale) {
  std::vector<float> luma(patch.size() / kChannels);
  const float origin = luma_origin<kChannels>(patch.data(), static_cast<int>(luma.size()));
  for (std::size_t i = 0; i < luma.size(); ++i) luma[i] = coded_luma<kChannels>(&patch[i * kChannels], origin, scale);
  return intrackability(luma, shape.side, shape.frames);
}

}  // namespace

std::vector<PursuitCluster> portray(Scheduler& scheduler, const Sample& sample, const SamplePixels& pixels,
                                    std::span<const Learned> learned) {
  const auto read = [&](int patch) { return download_rows(scheduler, pixels.rows.part(patch, 1)); };
  const std::vector all_members = members_of(learned);
  std::vector<PursuitCluster> clusters;
  for (std::size_t index = 0; index < learned.size(); ++index) {
    const Dictionary& dictionary = *learned[index].code.dictionary;
    const std::span<const int> members = all_members[index];
    const std::vector typical = typical_members(members, learned, index);
    PursuitCluster& cluster = clusters.emplace_back();
    cluster.kind = dictionary.rank > 0 ? ManifoldKind::kExplicit : ManifoldKind::kImplicit;
    cluster.family = index == 0 ? "reference" : dictionary.name;
    for (const int patch : typical) cluster.members.push_back(pixels.indices[patch]);
    // Only the reference can be left with no members here, and it stands for all patches.
    cluster.centre = read(typical.empty() ? 0 : typical.front());
    cluster.sketchability = mean_over(members, [&](int patch) {
      float share = 0;
      for (const Sample::View& view : sample.views().subspan(1)) share = std::max(share, view.fits[patch].share);
      return std::min(share, 1.0F);
    });
    if (pixels.shape.frames > 1 && !members.empty()) {
      cluster.intrackability = mean_over(members.first(std::min(members.size(), kTrackedMembers)), [&](int patch) {
        return (pixels.shape.channels == 1 ? intrackability_of<1> : intrackability_of<3>)(read(patch), pixels.shape,
                                                                                          pixels.scale);
      });
    }
    if (!dictionary.family) continue;

    const std::vector<Fit>& fits =
        std::ranges::find(sample.views(), learned[index].code.dictionary, &Sample::View::dictionary)->fits;
    draw_primitive(dictionary, fits[typical.front()], pixels.shape, cluster.centre);
    if (pixels.rows.type == RowType::kByte) {
      for (float& value : cluster.centre) value = std::round(value);
    }
    if (pixels.shape.frames > 1) {
      cluster.speed = dictionary.family->step() * mean_over(members, [&](int patch) {
                        return std::hypot(fits[patch].velocity_x, fits[patch].velocity_y);
                      });
    }
  }
  return clusters;
}

}  // namespace julesz
