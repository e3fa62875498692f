#include "julesz/metamers.hpp"

#include <algorithm>
#include <bit>
#include <cstring>
#include <functional>

#include "runtime/require_range.hpp"
#include "texture/colour_space.hpp"
#include "texture/depth.hpp"
#include "texture/filter_pursuit.hpp"
#include "texture/texture_model.hpp"

namespace julesz {
namespace {

constexpr int kMeasuredSide = 4096;
constexpr int kMeasuringFilters = 64;
// The floor is then about 0.01.
constexpr int kMeasuredPatches = 1 << 15;
// No recipe has this many stages, so synthesis never makes these draws.
constexpr int kFirstMeasuringStage = 1 << 15;

Image copy_middle(Scheduler& scheduler, const ImageView& texture) {
  const Size size{std::min(texture.size.width, kMeasuredSide), std::min(texture.size.height, kMeasuredSide)};
  const Point corner{(texture.size.width - size.width) / 2, (texture.size.height - size.height) / 2};
  const std::int64_t pixel_bytes = texture.format.bytes_per_pixel();
  const bool on_gpu = scheduler.on_gpu(texture.pixels);
  Image middle(size, texture.format);
  for (std::int64_t y = 0; y < size.height; ++y) {
    std::byte* to = static_cast<std::byte*>(middle.view().pixels) + y * size.width * pixel_bytes;
    const std::byte* from =
        static_cast<const std::byte*>(texture.pixels) + ((corner.y + y) * texture.size.width + corner.x) * pixel_bytes;
    if (on_gpu) {
      scheduler.copy(to, from, size.width * pixel_bytes);
    } else {
      std::memcpy(to, from, size.width * pixel_bytes);
    }
  }
  return middle;
}

Pyramid encode_pyramid(const Workers& workers, const ColourSpace& colours, const MaterialMap& map, const Mask& present,
                       int levels) {
  Layer finest(map.pixels.size, colours.channels(), present);
  colours.encode(workers, {&map, 1}, present, finest.canvas);
  return build_pyramid(workers, std::move(finest), levels - 1);
}

std::int64_t bytes_of_layer(const Layer& layer) {
  return std::ssize(layer.values) * std::int64_t{sizeof(std::int16_t)};
}

/// One level of a picture on the device, and the corners that may be sampled; none stands for all.
class PatchUrn {
 public:
  PatchUrn(Scheduler& scheduler, const Layer& layer, std::span<const Label> allowed = {})
      : scheduler_(scheduler),
        values_(scheduler.share(std::span(layer.values.data(), layer.values.size()))),
        corners_(scheduler.allocate<Label>(kMeasuredPatches)),
        canvas_(layer.canvas),
        allowed_(allowed) {
    canvas_.values = values_.data();
  }

  [[nodiscard]] const Canvas& canvas() const { return canvas_; }

  /// With replacement, so that a small level is as noisy as a large one. It lasts until the next draw.
  PatchSample draw(const Draws& draws) {
    std::vector<Label> corners(kMeasuredPatches);
    for (int item = 0; item < kMeasuredPatches; ++item) {
      const RandomBlock random = draws.at(item);
      corners[item] = allowed_.empty() ? Label::at(uniform_below(random.words[0], canvas_.width - kPatchSide + 1),
                                                   uniform_below(random.words[1], canvas_.height - kPatchSide + 1))
                                       : allowed_[uniform_below(random.words[0], static_cast<int>(allowed_.size()))];
    }
    scheduler_.upload(corners_, std::span<const Label>(corners));
    return PatchSample::at_most(kMeasuredPatches, corners_.data(), kMeasuredPatches, draws);
  }

 private:
  Scheduler& scheduler_;
  Buffer<std::int16_t> values_;
  Buffer<Label> corners_;
  Canvas canvas_;
  std::span<const Label> allowed_;
};

/// For each filter.
std::vector<double> gaps_of_sample(Scheduler& scheduler, const TargetHistograms& targets, const Canvas& canvas,
                                   const PatchSample& sample) {
  const auto counts = scheduler.allocate_zeroed<std::int32_t>(targets.counts.size());
  scheduler.enqueue(CountResponses{
      {canvas, sample, targets.taps.data(), kMeasuringFilters}, targets.ranges.data(), kTargetBins, counts.data()});
  const std::vector<std::int32_t> wanted = scheduler.download(targets.counts);
  const std::vector<std::int32_t> found = scheduler.download(counts);
  std::vector<double> gaps;
  for (std::size_t first = 0; first < found.size(); first += kTargetBins) {
    gaps.push_back(histogram_gap({&wanted[first], kTargetBins}, {&found[first], kTargetBins}));
  }
  return gaps;
}

LevelGap measure_level(Scheduler& scheduler, PatchUrn exemplar, PatchUrn texture, const FilterStyle& style, int level,
                       std::uint64_t seed) {
  const auto draws = [&](Purpose purpose, int step = 0) {
    return StepDraws{seed, kFirstMeasuringStage + level, step}.draws(purpose);
  };
  std::vector<std::int8_t> taps(std::int64_t{kMeasuringFilters} * style.taps());
  draw_filters(style, draws(Purpose::kTextureFilters), taps);
  const TargetHistograms targets(scheduler, exemplar.canvas(), exemplar.draw(draws(Purpose::kExemplarSample)), taps);
  const std::vector<double> gaps =
      gaps_of_sample(scheduler, targets, texture.canvas(), texture.draw(draws(Purpose::kTextureSample)));
  const std::vector<double> own =
      gaps_of_sample(scheduler, targets, exemplar.canvas(), exemplar.draw(draws(Purpose::kExemplarSample, 1)));
  return {.level = level,
          .mean = std::ranges::fold_left(gaps, 0.0, std::plus{}) / kMeasuringFilters,
          .worst = std::ranges::max(gaps),
          .floor = std::ranges::fold_left(own, 0.0, std::plus{}) / kMeasuringFilters};
}

/// The first map of each exemplar, with the bits of `texture`.
Material first_maps_of(const Workers& workers, std::span<const Exemplar> exemplars, const MutableImageView& texture,
                       const GapOptions& options) {
  std::vector<Exemplar> firsts(exemplars.begin(), exemplars.end());
  for (Exemplar& first : firsts) first.maps.resize(std::min<std::size_t>(first.maps.size(), 1));
  const MapOptions map{options.kind};
  validate_material(firsts, {&map, 1}, {&texture, 1});
  const std::vector<int> turns = turns_under(options.symmetry);
  require_room_for_analysis(firsts, std::ssize(turns));
  std::vector<Mask> masks;
  for (const Exemplar& first : firsts) {
    masks.push_back(first.mask.pixels == nullptr ? Mask() : read_mask(workers, first.mask, first.maps[0].size, "mask"));
    if (masks.back().size() > 0 && masks.back().maxCoeff() == 0) throw InvalidArgument("the mask marks nothing");
  }
  return {workers, firsts, std::move(masks), {&texture, 1}, {turns, {&map, 1}, options.even_lighting}};
}

}  // namespace

std::vector<LevelGap> measure_gaps(Context& context, std::span<const Exemplar> exemplars, const ImageView& texture,
                                   const GapOptions& options) {
  Scheduler& scheduler = context.scheduler();
  const Workers& workers = scheduler.workers();
  require_range("the number of levels", options.levels, 1, 16);
  validate(texture, "texture");
  scheduler.activate();
  Image middle = copy_middle(scheduler, texture);
  require_finite(middle.view(), {}, "texture's middle");
  const Material material = first_maps_of(workers, exemplars, middle.view(), options);

  const int room = std::bit_width<unsigned>(std::min(middle.size().width, middle.size().height) / kPatchSide);
  if (room == 0) return {};
  const std::vector<AllowedCorners> allowed =
      allow_levels(workers, material.atlas, material.present, std::min(options.levels, room) - 1, middle.size());
  const auto levels = static_cast<int>(allowed.size());
  const ColourSpace colours(workers, material.maps, material.present);
  const Pyramid wanted = encode_pyramid(workers, colours, material.maps[0], material.present, levels);
  const Pyramid found = encode_pyramid(workers, colours, {middle.view()}, {}, levels);

  constexpr std::int64_t kTableBytes = 1 << 20;
  scheduler.begin_job("measuring the histogram gaps",
                      {.device = kTableBytes, .shared = bytes_of_layer(wanted[0]) + bytes_of_layer(found[0])});
  const FilterStyle style{colours.channels(), kPatchSide, wanted[0].deviations()};
  std::vector<LevelGap> gaps;
  for (int level = 0; level < levels; ++level) {
    gaps.push_back(measure_level(scheduler, {scheduler, wanted[level], allowed[level].spread},
                                 {scheduler, found[level]}, style, level, options.seed));
    scheduler.checkpoint((level + 1.0) / levels);
  }
  return gaps;
}

std::vector<LevelGap> measure_gaps(Context& context, const ImageView& exemplar, const ImageView& texture,
                                   const GapOptions& options) {
  const Exemplar only{{exemplar}};
  return measure_gaps(context, std::span(&only, 1), texture, options);
}

}  // namespace julesz
