#include "julesz/synthesis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "julesz/errors.hpp"
#include "texture/colour_space.hpp"
#include "texture/synthesiser.hpp"

namespace julesz {
namespace {

void require_sides(Size size, int least, int most, const char* role) {
  if (std::min(size.width, size.height) >= least && std::max(size.width, size.height) <= most) return;
  throw InvalidArgument(fmt::format("the {} is {}x{} pixels; each side must be from {} to {}", role, size.width,
                                    size.height, least, most));
}

void validate_images(const ImageView& exemplar, const ImageView& texture) {
  validate(exemplar, "exemplar");
  validate(texture, "texture");
  require_sides(exemplar.size, kMinExemplarSide, kMaxExemplarSide, "exemplar");
  require_sides(texture.size, 1, kMaxTextureSide, "texture");
  if (exemplar.format.channels != texture.format.channels) {
    throw InvalidArgument(fmt::format("the exemplar has {} channels and the texture {}; they must have the same",
                                      exemplar.format.channels, texture.format.channels));
  }
}

MemoryPlan plan_memory(const Recipe& recipe, Size exemplar, const ImageView& texture, bool is_on_gpu, int channels) {
  constexpr std::int64_t kModelBytes = 16 << 20;  // Filters, textons and the scratch for learning them.
  const std::int64_t pyramid_values = Pyramid::count_values(exemplar, channels, recipe.levels());
  return {.device = Synthesiser::bytes(recipe, texture.size, channels),
          .host = kModelBytes,
          .mirrored = (is_on_gpu ? 0 : texture.bytes()) + pyramid_values * std::int64_t{sizeof(std::int16_t)}};
}

}  // namespace

SynthesisSummary synthesize(Context& context, const ImageView& exemplar, const MutableImageView& texture,
                            const SynthesisOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  validate_images(exemplar, texture);
  const Recipe recipe = make_recipe(options.preset, exemplar.size, texture.size);
  Scheduler& scheduler = context.scheduler();
  const ColourSpace colours(scheduler.workers(), exemplar);
  scheduler.begin_job(
      fmt::format("a {}x{} texture", texture.size.width, texture.size.height),
      plan_memory(recipe, exemplar.size, texture, scheduler.on_gpu(texture.pixels), colours.channels()));
  const TextureModel model(scheduler.workers(), exemplar, colours, recipe, options.seed);

  const std::span bytes(static_cast<std::byte*>(texture.pixels), texture.bytes());
  const Buffer<std::byte> pixels = scheduler.mirror(bytes);
  const auto device_start = scheduler.mark();
  Synthesiser synthesiser(scheduler, model, texture.size);
  scheduler.enqueue(
      WritePixels{synthesiser.run(), colours.decoder(texture.format.bits), texture.format, pixels.data()});
  const auto device_end = scheduler.mark();
  scheduler.download(pixels, bytes);

  return {.elapsed = std::chrono::steady_clock::now() - start,
          .device_elapsed = device_end->since(*device_start),
          .levels = recipe.levels()};
}

}  // namespace julesz
