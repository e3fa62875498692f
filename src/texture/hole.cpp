#include "texture/hole.hpp"

#include <cstring>

#include "texture/samples.hpp"

namespace julesz {
namespace {

Box overlap_of(const Box& window, Size picture) {
  const Point corner{std::max(window.corner.x, 0), std::max(window.corner.y, 0)};
  return {corner,
          {std::min(window.corner.x + window.size.width, picture.width) - corner.x,
           std::min(window.corner.y + window.size.height, picture.height) - corner.y}};
}

Box seen_from(Point origin, const Box& box) { return {{box.corner.x - origin.x, box.corner.y - origin.y}, box.size}; }

Plane read_box(const ImageView& image, int channel, const Box& box) {
  Plane plane(box.size.height, box.size.width);
  for (int y = 0; y < box.size.height; ++y) {
    const std::int64_t pixel = std::int64_t{box.corner.y + y} * image.size.width + box.corner.x;
    read_samples(image, pixel * image.format.channels + channel, image.format.channels, box.size.width, &plane(y, 0));
  }
  return plane;
}

/// 1 for the known pixels that touch one that is not.
Plane shore_of(const Mask& known) {
  const Eigen::Index rows = known.rows() - 1;
  const Eigen::Index columns = known.cols() - 1;
  Mask inland = known;
  inland.topRows(rows) *= known.bottomRows(rows);
  inland.bottomRows(rows) *= known.topRows(rows);
  inland.leftCols(columns) *= known.rightCols(columns);
  inland.rightCols(columns) *= known.leftCols(columns);
  return (known - inland).cast<float>();
}

/// A large difference is an edge that is out of place, and would spread as a smudge.
Plane without_outliers(const Plane& differences, const Plane& shore) {
  std::vector<float> sizes = {0};
  for (Eigen::Index pixel = 0; pixel < shore.size(); ++pixel) {
    if (shore(pixel) > 0) sizes.push_back(std::abs(differences(pixel)));
  }
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, median);
  return differences.max(-2 * *median).min(2 * *median);
}

}  // namespace

Box window_around(const Mask& known, int levels) {
  const int unit = 1 << (levels - 1);
  const auto span = [&](const auto& all_known) {
    const std::vector<std::uint8_t> lines(all_known.begin(), all_known.end());
    const auto first = static_cast<int>(std::ranges::find(lines, 0) - lines.begin());
    const auto last = static_cast<int>(std::ranges::find_last(lines, 0).begin() - lines.begin());
    // With a patch's side on each hand, no patch sees both the hole and the canvas's join.
    return std::pair{(first / unit - kPatchSide) * unit, (last / unit - first / unit + 1 + 2 * kPatchSide) * unit};
  };
  Mask columns = known.row(0);
  for (Eigen::Index y = 1; y < known.rows(); ++y) columns = columns.min(known.row(y));
  const auto [left, width] = span(columns.row(0));
  const auto [top, height] = span(known.rowwise().minCoeff().eval());
  return {{left, top}, {width, height}};
}

Demands demand_surroundings(const TextureModel& model, const Mask& known, const Box& window) {
  Demands demands{.starts_as_given = true, .home = window.corner};
  Mask coarse;
  for (int level = 0; const Layer& source : model.pyramid) {
    if (level > 0) coarse = halved(level == 1 ? known : coarse);
    const Box box{window.on_level(level).corner, texture_size_at(window.size, level)};
    const Box from = overlap_of(box, source.size());
    const Box to = seen_from(box.corner, from);
    Layer& layer =
        demands.given.emplace_back(box.size, source.canvas.channels, Mask::Zero(box.size.height, box.size.width));
    to.of(layer.present) = from.of(level == 0 ? known : coarse);
    std::fill_n(layer.values.data(), layer.values.size(), 0);
    with_lanes(layer.canvas, [&](auto lanes) {
      for (int y = 0; y < to.size.height; ++y) {
        std::copy_n(source.canvas.at<lanes>(from.corner.x, from.corner.y + y), to.size.width * lanes,
                    layer.canvas.at<lanes>(to.corner.x, to.corner.y + y));
      }
    });
    if (++level < model.recipe.levels()) continue;
    Plane weights = Plane::Zero(box.size.height, box.size.width);
    to.of(weights) = weights_of(source.present, from);
    for (int lane = 0; lane < layer.canvas.channels; ++lane)
      layer.set_lane(lane, filled_in(layer.lane(lane, {{}, box.size}), weights));
  }
  return demands;
}

void blend_into(const Workers& workers, const MutableImageView& picture, const Mask& known, const ImageView& patch,
                const Box& window, Blending blending) {
  const Box box = overlap_of(window, picture.size);
  const Mask is_known = box.of(known);
  const Plane shore = shore_of(is_known);
  Plane anchors = shore;
  if (blending.tiles) {
    anchors.row(0) = anchors.row(anchors.rows() - 1).setOnes();
    anchors.col(0) = anchors.col(anchors.cols() - 1).setOnes();
  }
  std::vector<Plane> channels(picture.format.channels);
  workers.for_each_range(std::ssize(channels), 1, [&](int channel, int /*end*/) {
    Plane& made = channels[channel] = read_box(patch, channel, seen_from(window.corner, box));
    if (!blending.levels_out) return;
    const Plane before = read_box(picture, channel, box);
    // No pixel leaves the range of those around it.
    const Plane both = (shore > 0).select(before, made);
    made += filled_in(without_outliers((shore > 0).select(before - made, 0), shore), anchors);
    made = made.max(both.minCoeff()).min(both.maxCoeff());
  });
  for_each_row(workers, box.size, [&](int y) {
    for (int x = 0; x < box.size.width; ++x) {
      if (is_known(y, x) != 0) continue;
      std::array<float, kMaxChannels> samples{};
      std::ranges::transform(channels, samples.begin(), [&](const Plane& plane) { return plane(y, x); });
      write_pixels(picture, {box.corner.x + x, box.corner.y + y}, 1, samples.data());
    }
  });
}

}  // namespace julesz
