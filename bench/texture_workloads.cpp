#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "bench/pebbles.hpp"
#include "bench/workload.hpp"
#include "julesz/inpainting.hpp"
#include "julesz/synthesis.hpp"
#include "kernels/canvas/canvas.hpp"
#include "texture/recipe.hpp"

namespace julesz::bench {
namespace {

std::size_t digest_of_image(const ImageView& view) {
  return digest_of(std::span(static_cast<const std::byte*>(view.pixels), view.bytes()));
}

struct TextureCase {
  SynthesisPreset preset;
  std::vector<int> channels;  ///< Of each map.
  Size size;
  Scale scale;
  Size exemplar = {256, 256};
};

class TextureJob final : public Job {
 public:
  explicit TextureJob(const TextureCase& job) : preset_(job.preset) {
    for (const int channels : job.channels) {
      exemplar_.maps.push_back(images_.emplace_back(draw_pebbles(job.exemplar, channels)).view());
      texture_.maps.push_back(images_.emplace_back(job.size, exemplar_.maps.back().format).view());
    }
  }

  RunTime run(Context& context) override {
    const SynthesisSummary summary = synthesize(context, std::span(&exemplar_, 1), texture_, {.preset = preset_});
    return {summary.elapsed, summary.device_elapsed};
  }

  [[nodiscard]] std::size_t digest() const override { return digest_of_image(texture_.maps.back()); }

 private:
  SynthesisPreset preset_;
  std::vector<Image> images_;
  Exemplar exemplar_;
  Texture texture_;
};

/// A round hole, a quarter of the picture across.
class InpaintingJob final : public Job {
 public:
  explicit InpaintingJob(int side)
      : picture_(draw_pebbles({side, side}, 3)), hole_({side, side}, {}), filled_({side, side}, picture_.format()) {
    auto* marks = static_cast<std::uint8_t*>(hole_.view().pixels);
    for (int y = -side / 2; y < side / 2; ++y) {
      for (int x = -side / 2; x < side / 2; ++x) *marks++ = x * x + y * y < side * side / 64 ? 255 : 0;
    }
  }

  RunTime run(Context& context) override {
    const MutableImageView filled = filled_.view();
    const InpaintingSummary summary = inpaint(context, {{picture_.view()}}, hole_.view(), {&filled, 1});
    return {summary.elapsed, summary.device_elapsed};
  }

  [[nodiscard]] std::size_t digest() const override { return digest_of_image(filled_.view()); }

 private:
  Image picture_;
  Image hole_;
  Image filled_;
};

/// Each step reads and writes its canvas once, and the pixels are made from the last.
double least_bytes(const TextureCase& job) {
  // The depth that most exemplars get.
  const bool sketches = job.preset <= SynthesisPreset::kBest;
  const int levels = std::bit_width(static_cast<unsigned>(job.exemplar.height / 24)) + (sketches ? 1 : 0);
  std::int64_t texels = job.size.area();
  for (const Stage& stage : make_recipe({.preset = job.preset}, {.levels = levels, .has_sketch = sketches}).stages) {
    texels += 2 * std::ssize(stage.steps) * texture_size_at(job.size, stage.level).area();
  }
  const int channels = std::ranges::fold_left(job.channels, 0, std::plus{});
  return static_cast<double>(texels * lanes_for(channels) * 2 + job.size.area() * channels);
}

Workload describe(const TextureCase& job) {
  const char* const kind = job.channels.size() > 1 ? "material" : job.channels[0] == 1 ? "grey" : "rgb";
  std::string name = fmt::format("synth/{}/{}/{}x{}", kSynthesisPresetNames[std::to_underlying(job.preset)], kind,
                                 job.size.width, job.size.height);
  if (job.exemplar != Size{256, 256}) name += fmt::format("/from-{}", job.exemplar.width);
  return {.name = name,
          .scale = job.scale,
          .unit = "Mpixel",
          .amount = static_cast<double>(job.size.area()) / 1e6,
          .least_bytes = least_bytes(job),
          .prepare = [job] { return std::make_unique<TextureJob>(job); }};
}

Workload describe_inpainting(int side, Scale scale) {
  const double pixels = 1.0 * side * side;
  return {.name = fmt::format("inpaint/rgb/{0}x{0}", side),
          .scale = scale,
          .unit = "Mpixel",
          .amount = pixels / 1e6,
          .least_bytes = 7 * pixels,
          .prepare = [side] { return std::make_unique<InpaintingJob>(side); }};
}

}  // namespace

std::vector<Workload> texture_workloads() {
  using enum SynthesisPreset;
  using enum Scale;
  return {describe({kFast, {3}, {64, 64}, kTiny, {48, 48}}),
          describe({kFast, {3}, {256, 256}, kQuick}),
          describe({kFast, {3}, {1024, 1024}, kQuick}),
          describe({kFast, {3}, {4096, 4096}, kQuick}),
          describe({kFast, {1}, {4096, 4096}, kQuick}),
          describe({kFast, {3}, {5003, 2999}, kFull, {2048, 1536}}),
          describe({kFast, {3}, {8192, 8192}, kFull, {2048, 2048}}),
          describe({kFast, {3, 3, 1, 1}, {8192, 8192}, kFull, {2048, 2048}}),
          describe({kFast, {3}, {16384, 16384}, kFull}),
          describe({kBest, {3}, {4096, 4096}, kFull}),
          describe({kNovel, {3}, {4096, 4096}, kFull}),
          describe({kMarginal, {3}, {4096, 4096}, kFull}),
          describe_inpainting(512, kQuick),
          describe_inpainting(4096, kFull)};
}

}  // namespace julesz::bench
