#include <fmt/format.h>

#include <cmath>
#include <utility>

#include "bench/pebbles.hpp"
#include "bench/workload.hpp"
#include "julesz/synthesis.hpp"
#include "kernels/canvas/canvas.hpp"
#include "texture/recipe.hpp"

namespace julesz::bench {
namespace {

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
