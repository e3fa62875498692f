#include "texture/guide.hpp"

#include <fmt/format.h>

#include "julesz/errors.hpp"
#include "texture/samples.hpp"

namespace julesz {
namespace {

// Two axes tell the colours of a painted guide apart, and leave two lanes for the texture's own.
constexpr int kMostGuideAxes = 2;

/// From 0 to 1, with any alpha laid over black.
std::vector<Plane> read_colours(const ImageView& picture, int colours) {
  const int channels = picture.format.channels;
  const auto white = static_cast<float>(white_of(picture.format));
  std::vector<Plane> planes;
  for (int colour = 0; colour < colours; ++colour) {
    Plane& plane = planes.emplace_back(read_channel(picture, colour % colours_of(picture.format)) / white);
    if (channels % 2 == 0) plane *= read_channel(picture, channels - 1) / white;
  }
  return planes;
}

Plane read_brightness(const ImageView& picture) {
  const std::vector<Plane> colours = read_colours(picture, colours_of(picture.format));
  return colours.size() == 1 ? colours[0] : 0.3F * colours[0] + 0.6F * colours[1] + 0.1F * colours[2];
}

Image interleaved(const std::vector<Plane>& planes) {
  Image image(size_of(planes[0]), {static_cast<int>(planes.size()), 32});
  auto pixels = Eigen::ArrayXXf::Map(static_cast<float*>(image.view().pixels), std::ssize(planes), planes[0].size());
  for (int channel = 0; const Plane& plane : planes) pixels.row(channel++) = plane.reshaped<Eigen::RowMajor>();
  return image;
}

/// With mean 0 and variance 1 over the pixels that have weight.
Plane standardised(const Plane& plane, const Plane& weights) {
  const Plane centred =
      plane - static_cast<float>((plane * weights).cast<double>().sum() / weights.cast<double>().sum());
  return centred / static_cast<float>(std::sqrt(
                       (centred.square() * weights).cast<double>().sum() / weights.cast<double>().sum() + 1e-6));
}

}  // namespace

Guide::Guide(const Workers& workers, std::span<const Exemplar> exemplars, Material& material, const ImageView& wanted,
             double strength)
    : strength_(strength) {
  Atlas& atlas = material.atlas;
  validate(wanted, "texture's guide");
  require_finite(wanted, {}, "texture's guide");
  const auto has_guide = [](const Exemplar& exemplar) { return exemplar.guide.pixels != nullptr; };
  if (std::ranges::none_of(exemplars, has_guide)) {
    // Blurred a little, so that the guide steers light and dark areas and leaves the grain alone.
    const Plane weights = weights_of(material.present, {{}, atlas.size()});
    const Plane smooth = weighted_blur(read_brightness(material.maps[0].pixels), weights, (1 << atlas.deepest()) / 4.0);
    shown_.pixels = atlas.keep(interleaved({standardised(smooth, weights)}));
    wanted_ = atlas.keep(interleaved({standardised(read_brightness(wanted), weights_of({}, {{}, wanted.size}))}));
  } else {
    if (!std::ranges::all_of(exemplars, has_guide)) throw InvalidArgument("either every exemplar has a guide, or none");
    int colours = colours_of(wanted.format);
    for (const Exemplar& exemplar : exemplars) {
      validate(exemplar.guide, "exemplar's guide");
      require_finite(exemplar.guide, {}, "exemplar's guide");
      if (exemplar.guide.size != exemplar.maps[0].size)
        throw InvalidArgument("an exemplar's guide must have the exemplar's size");
      colours = std::max(colours, colours_of(exemplar.guide.format));
    }
    std::vector<ImageView> guides;
    for (const Exemplar& exemplar : exemplars)
      guides.push_back(atlas.keep(interleaved(read_colours(exemplar.guide, colours))));
    shown_.pixels = atlas.lay_out(workers, guides, 32);
    wanted_ = atlas.keep(interleaved(read_colours(wanted, colours)));
  }
  colours_.emplace(workers, std::span(&shown_, 1), material.present, kMostGuideAxes);
}

void Guide::encode(const Workers& workers, const Layer& layer) const {
  colours_->encode(workers, {&shown_, 1}, layer.present, layer.canvas, layer.canvas.channels - channels(), strength_);
}

void Guide::impose(const Workers& workers, const TextureModel& model, Size texture, Demands& demands) const {
  const Layer encoded(wanted_.size, channels());
  const MaterialMap wanted{wanted_};
  colours_->encode(workers, {&wanted, 1}, {}, encoded.canvas, 0, strength_);
  // The last stage only carries over what the levels before it chose.
  demands.finest_given = std::min(1, model.recipe.levels() - 1);
  demands.first_lane = model.colours;
  demands.end_lane = model.colours + channels();
  for (int level = demands.finest_given; level < model.recipe.levels(); ++level) {
    const Layer& layer = demands.given.emplace_back(texture_size_at(texture, level), kMaxChannels);
    workers.for_each_range(channels(), 1, [&](int lane, int /*end*/) {
      layer.set_lane(model.colours + lane, stretched(encoded.lane(lane, {{}, encoded.size()}), layer.size()));
    });
  }
}

}  // namespace julesz
