#include "texture/hole.hpp"

#include <cstring>

#include "texture/bridges.hpp"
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

/// The runs of marked lines, joined over gaps shorter than a patch: each one's first line and its length.
std::vector<std::pair<int, int>> find_runs(const Mask& lines) {
  std::vector<std::pair<int, int>> runs;
  for (int line = 0; line < lines.size(); ++line) {
    if (lines(line) == 0) continue;
    if (runs.empty() || line - (runs.back().first + runs.back().second) >= kPatchSide) runs.emplace_back(line, 0);
    runs.back().second = line + 1 - runs.back().first;
  }
  return runs;
}

/// Cuts along empty rows and columns until no cut is left.
std::vector<Box> separate(const Mask& marked) {
  std::vector<Box> groups;
  for (std::vector<Box> open = {{{}, {static_cast<int>(marked.cols()), static_cast<int>(marked.rows())}}};
       !open.empty();) {
    const Box box = open.back();
    open.pop_back();
    const auto bands = find_runs(box.of(marked).rowwise().maxCoeff());
    for (const auto& [top, height] : bands) {
      const auto parts = find_runs(box.of(marked).middleRows(top, height).colwise().maxCoeff());
      for (const auto& [left, width] : parts) {
        (parts.size() == 1 ? groups : open).push_back({{box.corner.x + left, box.corner.y + top}, {width, height}});
      }
    }
  }
  return groups;
}

Box widened(const Box& box, int margin) {
  return {{box.corner.x - margin, box.corner.y - margin}, {box.size.width + 2 * margin, box.size.height + 2 * margin}};
}

}  // namespace

std::vector<Hole> find_holes(const Mask& known, int levels) {
  const int unit = 1 << (levels - 1);
  const Size size{static_cast<int>(known.cols()), static_cast<int>(known.rows())};
  Mask cells = Mask::Zero(ceil_div(size.height, unit), ceil_div(size.width, unit));
  for (int y = 0; y < size.height; ++y) {
    const std::span row(&known(y, 0), size.width);
    for (auto at = row.begin(); (at = std::find(at, row.end(), 0)) != row.end(); ++at)
      cells(y / unit, (at - row.begin()) >> (levels - 1)) = 1;
  }
  std::vector<Hole> holes;
  for (const Box& group : separate(cells)) {
    const Box box{{group.corner.x * unit, group.corner.y * unit}, {group.size.width * unit, group.size.height * unit}};
    // With a patch's side on each hand, no patch sees both the hole and the canvas's join.
    holes.push_back({overlap_of(widened(box, 1), size), widened(box, kPatchSide * unit)});
  }
  return holes;
}

Demands demand_surroundings(const TextureModel& model, std::span<const Mask> known, const Box& window) {
  Demands demands{.starts_as_given = model.recipe.stages[0].texton_steps() == 0, .home = window.corner};
  for (int level = 0; const Layer& source : model.pyramid) {
    const Box box{window.on_level(level).corner, texture_size_at(window.size, level)};
    const Box from = overlap_of(box, source.size());
    const Box to = seen_from(box.corner, from);
    Layer& layer =
        demands.given.emplace_back(box.size, source.canvas.channels, Mask::Zero(box.size.height, box.size.width));
    to.of(layer.present) = from.of(known[level]);
    std::fill_n(layer.values.data(), layer.values.size(), 0);
    with_lanes(layer.canvas, [&](auto lanes) {
      for (int y = 0; y < to.size.height; ++y) {
        std::copy_n(source.canvas.at<lanes>(from.corner.x, from.corner.y + y), to.size.width * lanes,
                    layer.canvas.at<lanes>(to.corner.x, to.corner.y + y));
      }
    });
    if (++level < model.recipe.levels()) continue;
    // Past the picture's edges, its last pixels go on.
    const auto inside = [](int count, int first, int length) {
      return (Eigen::ArrayXi::LinSpaced(count, 0, count - 1) - first).max(0).min(length - 1).eval();
    };
    std::vector<Plane> lanes(layer.canvas.channels);
    for (int lane = 0; Plane& plane : lanes) plane = source.lane(lane++, from);
    for (int lane = 0; const Plane& smooth : bridged(lanes, weights_of(source.present, from))) {
      layer.set_lane(lane++, smooth(inside(box.size.height, to.corner.y, to.size.height),
                                    inside(box.size.width, to.corner.x, to.size.width)));
    }
  }
  return demands;
}

void blend_into(const Workers& workers, const MutableImageView& picture, const Mask& known, const ImageView& patch,
                const Hole& hole, Blending blending) {
  const Box box = hole.bounds;
  const Mask is_known = box.of(known);
  const Plane shore = shore_of(is_known);
  Plane anchors = shore;
  if (blending.tiles) {
    anchors.row(0) = anchors.row(anchors.rows() - 1).setOnes();
    anchors.col(0) = anchors.col(anchors.cols() - 1).setOnes();
  }
  std::vector<Plane> channels(picture.format.channels);
  workers.for_each_range(std::ssize(channels), 1, [&](int channel, int /*end*/) {
    Plane& made = channels[channel] = read_box(patch, channel, seen_from(hole.window.corner, box));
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
