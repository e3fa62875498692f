#include "julesz/synthesis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "julesz/errors.hpp"
#include "runtime/require_range.hpp"
#include "texture/depth.hpp"
#include "texture/guide.hpp"
#include "texture/renderer.hpp"
#include "texture/source_map.hpp"

namespace julesz {
namespace {

void validate_synthesis(const Scheduler& scheduler, std::span<const Exemplar> exemplars, const Texture& texture,
                        const SynthesisOptions& options) {
  validate_material(exemplars, options.maps, texture.maps);
  novelty_in_quarters(options);
  require_range("the guide's strength", options.guide_strength, 0, 1);
  if (texture.sources.pixels != nullptr) validate_source_map(scheduler, texture.sources, texture.maps[0].size);
  const bool is_guided = texture.guide.pixels != nullptr;
  if (is_guided && options.preset == SynthesisPreset::kMarginal)
    throw InvalidArgument("the marginal preset cannot follow a guide");
  for (const Exemplar& exemplar : exemplars) {
    if (exemplar.guide.pixels != nullptr && !is_guided)
      throw InvalidArgument("an exemplar has a guide, and the texture has none");
  }
}

std::vector<Mask> read_masks(const Workers& workers, std::span<const Exemplar> exemplars) {
  std::vector<Mask> masks;
  for (const Exemplar& exemplar : exemplars) {
    Mask& mask = masks.emplace_back();
    if (exemplar.mask.pixels == nullptr) continue;
    mask = read_mask(workers, exemplar.mask, exemplar.maps[0].size, "mask");
    if (mask.maxCoeff() == 0) throw InvalidArgument("the mask marks nothing; paint what to sample in white");
  }
  return masks;
}

TextureModel learn_model(const Workers& workers, const Material& material, const ColourSpace& colours,
                         const Guide* guide, const Texture& texture, const SynthesisOptions& options) {
  const Atlas& atlas = material.atlas;
  Layer finest(atlas.size(), colours.channels() + (guide != nullptr ? guide->channels() : 0), material.present);
  colours.encode(workers, material.maps, material.present, finest.canvas);
  if (guide != nullptr) guide->encode(workers, finest);

  TextureModel model{.seed = options.seed,
                     .pyramid = build_pyramid(workers, std::move(finest), atlas.deepest()),
                     .colours = colours.channels()};
  if (options.find_rows && options.preset != SynthesisPreset::kMarginal)
    model.layout = Layout(workers, atlas, model.pyramid);
  const int novelty = novelty_in_quarters(options);
  // One level more sketches the layout. With no novelty at all, the texture is copied from that sketch.
  constexpr int kMostNoveltyWithSketch = 2;
  const bool sketches = novelty <= kMostNoveltyWithSketch && guide == nullptr;
  Cue lines;
  if (sketches && model.layout.waves() == 0) lines = measure_lines(atlas, model.pyramid);
  const int coarsest = !lines.empty() ? atlas.deepest() : level_of_features(atlas, model.pyramid) + (sketches ? 1 : 0);
  model.allowed = allow_levels(workers, atlas, material.present, coarsest, texture.maps[0].size);
  const auto levels = static_cast<int>(model.allowed.size());
  if (levels <= coarsest) lines.clear();
  const std::vector<Rhythm> rows = model.layout.rhythms();
  model.recipe = make_recipe(options, {.levels = levels,
                                       .has_sketch = sketches && levels > coarsest && novelty > 0,
                                       .row_period = rows.empty() ? 0 : rows[0].period,
                                       .is_pattern = model.layout.is_pattern(),
                                       .is_guided = guide != nullptr,
                                       .ends_with_labels = texture.sources.pixels != nullptr ||
                                                           !Renderer::canvas_suffices(material.maps, colours)});
  model.learn(workers, atlas, lines);
  return model;
}

/// Begins the job with the first plan that fits.
StripPlan begin_texture(Scheduler& scheduler, const TextureModel& model, const Demands& demands,
                        const Material& material, const Texture& texture) {
  constexpr std::int64_t kModelBytes = 16 << 20;  // Filters, textons and the scratch for learning them.
  const Size size = texture.maps[0].size;
  const auto memory_for = [&](const StripPlan& strips) {
    MemoryPlan plan = Renderer::plan(scheduler, material.maps, texture.maps, strips.height);
    plan.device = strips.bytes(model);
    plan.host += kModelBytes + (texture.sources.pixels != nullptr ? texture.sources.bytes() : 0);
    plan.mirrored = model.bytes() + demands.bytes();
    return plan;
  };
  // A guided texture differs from place to place, so no pilot could stand for it.
  const std::vector<StripPlan> plans =
      demands.given.empty() ? strip_plans(model.recipe, size) : std::vector{StripPlan(model.recipe, size)};
  auto chosen =
      std::ranges::find_if(plans, [&](const StripPlan& plan) { return scheduler.would_fit(memory_for(plan)); });
  if (chosen == plans.end())
    chosen = std::ranges::min_element(
        plans, {}, [&](const StripPlan& plan) { return scheduler.bytes_on_device(memory_for(plan)); });
  scheduler.begin_job(fmt::format("a {}x{} texture", size.width, size.height), memory_for(*chosen));
  return *chosen;
}

/// Leaves the tables of the stripped stages, and of no others.
void run_pilot(SynthesisJob& job, const StripPlan& plan) {
  const Demands demands{job.model.host.layout.fitted_to(plan.pilot)};
  const DeviceDemands on_device(job.scheduler, demands);
  Synthesiser pilot(job, on_device, plan.pilot, {0, plan.stripped.end});
  pilot.start();
  pilot.run();
  for (int stage = 0; stage < plan.whole.end; ++stage) job.tables[stage].clear();
}

}  // namespace

SynthesisSummary synthesize(Context& context, std::span<const Exemplar> exemplars, const Texture& texture,
                            const SynthesisOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  Scheduler& scheduler = context.scheduler();
  const Workers& workers = scheduler.workers();
  validate_synthesis(scheduler, exemplars, texture, options);
  const std::vector<int> turns = turns_under(options.symmetry);
  require_room_for_analysis(exemplars, std::ssize(turns));
  const Size size = texture.maps[0].size;

  Material material(workers, exemplars, read_masks(workers, exemplars), texture.maps,
                    {turns, options.maps, options.even_lighting, novelty_in_quarters(options) < kFullNovelty});
  std::optional<Guide> guide;
  if (texture.guide.pixels != nullptr)
    guide.emplace(workers, exemplars, material, texture.guide, options.guide_strength);
  const ColourSpace colours(workers, material.maps, material.present, kMaxChannels - (guide ? guide->channels() : 0));
  const TextureModel model = learn_model(workers, material, colours, guide ? &*guide : nullptr, texture, options);
  Demands demands{model.layout.fitted_to(size)};
  if (guide) guide->impose(workers, model, size, demands);

  const StripPlan plan = begin_texture(scheduler, model, demands, material, texture);
  SynthesisSummary summary{.levels = model.recipe.levels(),
                           .strips = std::max(static_cast<int>(plan.strips.size()), 1),
                           .rows = model.layout.rhythms()};
  const auto device_start = scheduler.mark();
  const DeviceModel device_model(scheduler, model);
  const DeviceDemands device_demands(scheduler, demands);
  SynthesisJob job{.scheduler = scheduler,
                   .model = device_model,
                   .total_work = plan.work(model.recipe),
                   .gaps = options.trace_gaps ? &summary.gaps : nullptr};
  Renderer renderer(scheduler, material.maps, &colours, texture.maps);
  const auto deliver = [&](Synthesiser& finished, RowRange rows, RowJump jump) {
    renderer.render(finished, rows, jump);
    if (texture.sources.pixels != nullptr)
      write_source_map(scheduler, material.atlas, finished.labels(), rows, jump, texture.sources);
  };

  if (!plan.strips.empty()) {
    run_pilot(job, plan);
    job.gaps = nullptr;
  }
  Synthesiser whole(job, device_demands, size, plan.whole);
  whole.start();
  whole.run();
  if (plan.strips.empty()) deliver(whole, {0, size.height}, {});
  for (const Strip& strip : plan.strips) {
    Synthesiser part(job, device_demands, plan.strip_size(), plan.stripped);
    part.start_from(whole, strip.jump);
    part.run();
    for (const RowRange rows : strip.kept) deliver(part, rows, strip.jump);
  }
  summary.device_elapsed = renderer.device_end().since(*device_start);
  summary.elapsed = std::chrono::steady_clock::now() - start;
  return summary;
}

SynthesisSummary synthesize(Context& context, const ImageView& exemplar, const MutableImageView& texture,
                            const SynthesisOptions& options) {
  const Exemplar only{{exemplar}};
  return synthesize(context, {&only, 1}, {{texture}}, options);
}

}  // namespace julesz
