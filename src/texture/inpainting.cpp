// The hole is a canvas whose surroundings are imposed on it. Its patches search the rest of the picture, coarse to
// fine.
#include "julesz/inpainting.hpp"

#include <fmt/format.h>

#include <cstring>

#include "julesz/errors.hpp"
#include "runtime/require_range.hpp"
#include "texture/depth.hpp"
#include "texture/hole.hpp"
#include "texture/renderer.hpp"

namespace julesz {
namespace {

void validate_inpainting(const Scheduler& scheduler, const Exemplar& image, const ImageView& hole,
                         std::span<const MutableImageView> filled, const InpaintingOptions& options) {
  validate_material({&image, 1}, options.maps, filled);
  for (std::size_t map = 0; map < filled.size(); ++map) {
    if (filled[map].size != image.maps[map].size || filled[map].format != image.maps[map].format ||
        scheduler.on_gpu(filled[map].pixels)) {
      throw InvalidArgument("each filled map must have its picture's size and format, and be in host memory");
    }
  }
  if (image.guide.pixels != nullptr) throw InvalidArgument("inpainting cannot follow a guide");
  if (hole.pixels == nullptr && !options.tile) throw InvalidArgument("there is no hole to fill");
  if (options.rim != 0 && !options.tile) throw InvalidArgument("a rim is only made anew for a tile");
  require_range("the rim", options.rim, 0, std::min(filled[0].size.width, filled[0].size.height) / 2 - 1);
}

int rim_of(Size size, const InpaintingOptions& options) {
  constexpr int kRimsAcross = 8;
  return !options.tile ? 0 : options.rim > 0 ? options.rim : std::min(size.width, size.height) / kRimsAcross;
}

Mask without_rim(const Mask& present, int rim) {
  Mask known = Mask::Zero(present.rows(), present.cols());
  const Box inner{{rim, rim}, {static_cast<int>(present.cols()) - 2 * rim, static_cast<int>(present.rows()) - 2 * rim}};
  inner.of(known) = inner.of(present);
  return known;
}

TextureModel learn_surroundings(const Workers& workers, const Material& material, const Mask& known,
                                const Exemplar& image, const InpaintingOptions& options) {
  const Atlas& atlas = material.atlas;
  const ColourSpace colours(workers, material.maps, material.present);
  Layer finest(atlas.size(), colours.channels(), material.present);
  colours.encode(workers, material.maps, material.present, finest.canvas);
  TextureModel model{.seed = options.seed,
                     .pyramid = build_pyramid(workers, std::move(finest), atlas.deepest()),
                     .colours = colours.channels()};
  if (options.find_rows) model.layout = Layout(workers, atlas, model.pyramid);
  Mask usable = material.present;
  if (image.mask.pixels != nullptr) usable *= read_mask(workers, image.mask, atlas.size(), "mask");
  const int of_hole = level_of_hole(known);
  const bool is_texture = !options.tile && is_stationary(model.pyramid);
  const int wanted = is_texture ? std::min(of_hole, level_of_features(atlas, model.pyramid)) : of_hole;
  // Even a thin hole needs levels on which the detail shows.
  constexpr int kLeastLevel = 2;
  model.allowed = allow_levels(workers, atlas, usable, std::max(wanted, kLeastLevel), atlas.size());
  const auto levels = static_cast<int>(model.allowed.size());
  model.recipe = make_inpainting_recipe(levels, is_texture && of_hole >= levels);
  model.learn(workers, atlas, measure_detail(workers, model.pyramid));
  return model;
}

/// A hole, and what is made for it.
struct Filling {
  Hole hole;
  Demands demands;
  std::vector<Image> maps;  ///< Of its window.
  std::vector<MutableImageView> views;
};

std::vector<Filling> plan_fillings(const TextureModel& model, const Material& material, const Mask& known, int rim) {
  std::vector<Mask> known_by_level = {known};
  while (known_by_level.size() < model.pyramid.size()) known_by_level.push_back(halved(known_by_level.back()));
  const Box whole{{}, material.atlas.size()};
  std::vector<Filling> fillings;
  for (const Hole& hole : rim > 0 ? std::vector<Hole>{{whole, whole}} : find_holes(known, model.recipe.levels())) {
    Filling& filling = fillings.emplace_back(hole, demand_surroundings(model, known_by_level, hole.window));
    filling.demands.phases = rim > 0 ? model.layout.closed_up(rim) : model.layout.seen_through(hole.window);
    for (const MaterialMap& map : material.maps) {
      filling.views.push_back(filling.maps.emplace_back(hole.window.size, map.pixels.format).view());
    }
  }
  return fillings;
}

/// Returns the device's time.
Seconds fill(Scheduler& scheduler, const TextureModel& model, const Material& material,
             const std::vector<Filling>& fillings) {
  const StageRange stages{0, static_cast<int>(model.stages.size())};
  MemoryPlan plan = Renderer::plan(scheduler, material.maps, {}, 0);
  plan.mirrored = model.bytes();
  double work = 0;
  for (const Filling& filling : fillings) {
    plan.device += Synthesiser::bytes(model, filling.hole.window.size, stages);
    plan.mirrored += filling.demands.bytes();
    for (const MutableImageView& map : filling.views) plan.mirrored += map.bytes();
    work += Synthesiser::work(model.recipe, filling.hole.window.size, stages);
  }
  const Size size = material.atlas.size();
  scheduler.begin_job(fmt::format("a hole in a {}x{} picture", size.width, size.height), plan);

  const auto start = scheduler.mark();
  const DeviceModel device_model(scheduler, model);
  SynthesisJob job{scheduler, device_model, work};
  Renderer renderer(scheduler, material.maps, nullptr, {});
  for (const Filling& filling : fillings) {
    const DeviceDemands demands(scheduler, filling.demands);
    Synthesiser synthesiser(job, demands, filling.hole.window.size, stages);
    synthesiser.start();
    synthesiser.run();
    renderer.aim_at(filling.views);
    renderer.render(synthesiser.labels(), {0, filling.hole.window.size.height});
  }
  return renderer.device_end().since(*start);
}

}  // namespace

InpaintingSummary inpaint(Context& context, const Exemplar& image, const ImageView& hole,
                          std::span<const MutableImageView> filled, const InpaintingOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  Scheduler& scheduler = context.scheduler();
  const Workers& workers = scheduler.workers();
  validate_inpainting(scheduler, image, hole, filled, options);
  require_room_for_analysis({&image, 1}, 2);
  const Size size = filled[0].size;
  const int rim = rim_of(size, options);
  const Mask present = hole.pixels == nullptr ? Mask(Mask::Ones(size.height, size.width))
                                              : Mask(1 - read_mask(workers, hole, size, "hole's mask"));
  if (present.maxCoeff() == 0) throw InvalidArgument("the hole covers the whole picture; paint only the hole in white");
  const Mask known = without_rim(present, rim);
  InpaintingSummary summary{.filled = (known == 0).count()};

  const Material material(workers, {&image, 1}, {present}, filled, {.maps = options.maps});
  std::vector<Filling> fillings;
  if (summary.filled > 0) {
    const TextureModel model = learn_surroundings(workers, material, known, image, options);
    fillings = plan_fillings(model, material, known, rim);
    summary.device_elapsed = fill(scheduler, model, material, fillings);
    summary.levels = model.recipe.levels();
    summary.rows = model.layout.rhythms();
  }
  for (std::size_t map = 0; map < filled.size(); ++map) {
    if (filled[map].pixels != image.maps[map].pixels)
      std::memcpy(filled[map].pixels, image.maps[map].pixels, filled[map].bytes());
    const Blending blending{.levels_out = material.maps[map].normals.unit == 0, .tiles = options.tile};
    for (const Filling& filling : fillings)
      blend_into(workers, filled[map], known, filling.views[map], filling.hole, blending);
  }
  summary.elapsed = std::chrono::steady_clock::now() - start;
  return summary;
}

}  // namespace julesz
