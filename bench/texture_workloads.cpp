#include <fmt/format.h>

#include <cmath>
#include <numbers>
#include <utility>

#include "bench/workload.hpp"
#include "julesz/synthesis.hpp"
#include "kernels/canvas/canvas.hpp"
#include "kernels/random/draws.hpp"
#include "texture/recipe.hpp"

namespace julesz::bench {
namespace {

/// Shaded, speckled pebbles of many colours: the cells of a jittered grid.
Image draw_pebbles(Size size, int channels) {
  constexpr int kSpacing = 24;
  const Draws draws{.seed = 1962};
  Image image(size, {.channels = channels});
  auto* sample = static_cast<std::uint8_t*>(image.view().pixels);
  for (int pixel = 0; pixel < size.area(); ++pixel) {
    const Point at{pixel % size.width + kSpacing, pixel / size.width + kSpacing};
    double nearest = 2 * kSpacing;
    std::uint32_t tint = 0;
    for (int neighbour = 0; neighbour < 9; ++neighbour) {
      const Point cell{at.x / kSpacing + neighbour % 3 - 1, at.y / kSpacing + neighbour / 3 - 1};
      const RandomBlock random = draws.at(std::int64_t{cell.y} * size.width + cell.x);
      const double distance = std::hypot(uniform_between(random.words[0], cell.x, cell.x + 1) * kSpacing - at.x,
                                         uniform_between(random.words[1], cell.y, cell.y + 1) * kSpacing - at.y);
      if (distance < nearest) tint = random.words[2];
      nearest = std::min(nearest, distance);
    }
    const double light = std::max(0.1, 1 - std::pow(nearest / kSpacing * std::numbers::sqrt2, 2));
    const double speckle = uniform_between(draws.at(pixel, 1).words[0], 0, 24);
    for (int channel = 0; channel < channels; ++channel, tint >>= 6U) {
      *sample++ = static_cast<std::uint8_t>(light * (160 + (tint & 63U)) + speckle);
    }
  }
  return image;
}

struct TextureCase {
  SynthesisPreset preset;
  int channels;
  Size size;
  Scale scale;
  Size exemplar = {256, 256};
};

class TextureJob final : public Job {
 public:
  explicit TextureJob(const TextureCase& job)
      : preset_(job.preset),
        exemplar_(draw_pebbles(job.exemplar, job.channels)),
        texture_(job.size, exemplar_.format()) {}

  RunTime run(Context& context) override {
    const SynthesisSummary summary = synthesize(context, exemplar_.view(), texture_.view(), {.preset = preset_});
    return {summary.elapsed, summary.device_elapsed};
  }

  [[nodiscard]] std::size_t digest() const override {
    const ImageView view = texture_.view();
    return digest_of(std::span(static_cast<const std::byte*>(view.pixels), view.bytes()));
  }

 private:
  SynthesisPreset preset_;
  Image exemplar_;
  Image texture_;
};

/// Each step reads and writes its canvas once, and the pixels are made from the last.
double least_bytes(const TextureCase& job) {
  std::int64_t texels = job.size.area();
  for (const Stage& stage : make_recipe(job.preset, job.exemplar, job.size).stages) {
    texels += 2 * std::ssize(stage.steps) * texture_size_at(job.size, stage.level).area();
  }
  return static_cast<double>(texels * lanes_for(job.channels) * 2 + job.size.area() * job.channels);
}

Workload describe(const TextureCase& job) {
  std::string name = fmt::format("synth/{}/{}/{}x{}", kSynthesisPresetNames[std::to_underlying(job.preset)],
                                 job.channels == 1 ? "grey" : "rgb", job.size.width, job.size.height);
  if (job.exemplar != TextureCase{}.exemplar) name += fmt::format("/from-{}", job.exemplar.width);
  return {.name = name,
          .scale = job.scale,
          .unit = "Mpixel",
          .amount = static_cast<double>(job.size.area()) / 1e6,
          .least_bytes = least_bytes(job),
          .prepare = [job] { return std::make_unique<TextureJob>(job); }};
}

}  // namespace

std::vector<Workload> texture_workloads() {
  using enum SynthesisPreset;
  using enum Scale;
  return {describe({kFast, 3, {64, 64}, kTiny, {48, 48}}), describe({kFast, 3, {256, 256}, kQuick}),
          describe({kFast, 3, {1024, 1024}, kQuick}),      describe({kFast, 3, {4096, 4096}, kQuick}),
          describe({kFast, 1, {4096, 4096}, kQuick}),      describe({kFast, 3, {5003, 2999}, kFull, {2048, 1536}}),
          describe({kFast, 3, {16384, 16384}, kFull}),     describe({kBest, 3, {4096, 4096}, kFull}),
          describe({kNovel, 3, {4096, 4096}, kFull}),      describe({kMarginal, 3, {4096, 4096}, kFull})};
}

}  // namespace julesz::bench
