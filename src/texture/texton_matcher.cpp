#include "texture/texton_matcher.hpp"

#include "kernels/responses/operations.hpp"
#include "texture/sampling.hpp"

namespace julesz {
namespace {

constexpr int kBalancingRounds = 5;
constexpr float kFirstRate = 0.075F;
constexpr float kRateDecay = 0.14F;

std::vector<std::int32_t> copies_of(const std::vector<std::int32_t>& keys, int count) {
  std::vector<std::int32_t> copies;
  while (count-- > 0) copies.append_range(keys);
  return copies;
}

}  // namespace

TextonMatcher::TextonMatcher(Scheduler& scheduler, const TextonDictionary& dictionary, int steps)
    : scheduler_(scheduler),
      padded_(std::ssize(dictionary.keys)),
      dimensions_(static_cast<int>(std::ssize(dictionary.centres) / padded_)),
      scale_(dictionary.scale),
      phase_radius_(dictionary.phase_radius),
      places_(scheduler.upload(dictionary.places)),
      axes_(scheduler.upload(dictionary.axes)),
      centres_(scheduler.upload(dictionary.centres)),
      biases_(scheduler.upload(dictionary.biases)),
      keys_(scheduler.upload(copies_of(dictionary.keys, steps + 1))),
      error_(scheduler.allocate<float>(1)) {}

std::int64_t TextonMatcher::bytes(std::int64_t patches, int textons, int dimensions, int steps) {
  constexpr std::int64_t kWord = sizeof(std::int32_t);
  return (patches + kCanvasSample) * (dimensions + kWord) +
         (textons + kPatchPixels * kMaxChannels) * (dimensions + (steps + 3) * kWord);
}

TextonMatcher::Coded TextonMatcher::encode(const Patches& patches, const PatchSample& sample) const {
  Coded coded{scheduler_.allocate<std::int8_t>(std::int64_t{sample.count} * dimensions_),
              scheduler_.allocate<std::int32_t>(sample.count)};
  scheduler_.enqueue(ProjectPatches{{patches.canvas, sample, axes_.data(), dimensions_}, scale_, coded.codes.data()});
  if (patches.phases.field.waves > 0) {
    scheduler_.enqueue(AppendPhases{sample, patches.phases, phase_radius_, dimensions_, coded.codes.data()});
  }
  coded.search = {.points = {RowType::kCode, coded.codes.data(), sample.count, dimensions_},
                  .centres = {RowType::kCode, centres_.data(), static_cast<int>(padded_), dimensions_},
                  .winners = coded.winners.data()};
  return coded;
}

void TextonMatcher::place(int step, Coded coded, Label* labels) const {
  coded.search.index = keys_after(step);
  scheduler_.enqueue(coded.search);
  scheduler_.enqueue(PlaceTextons{coded.winners.data(), coded.search.points.count, places_.data(), labels});
}

void TextonMatcher::balance_and_label(int step, const Patches& patches, const PatchSample& sample) {
  Coded coded = encode(patches, sample);
  for (int round = 0; round < kBalancingRounds; ++round) {
    coded.search.index = keys_after(round == 0 ? step - 1 : step);
    scheduler_.enqueue(coded.search);
    scheduler_.enqueue(BalanceTextons{.search = coded.search,
                                      .textons = static_cast<int>(places_.size()),
                                      .measure_error = round == 0,
                                      .error = error_.data(),
                                      .rate = kFirstRate * (1 - kRateDecay * static_cast<float>(round)),
                                      .biases = biases_.data(),
                                      .keys = keys_after(step)});
  }
  if (sample.is_whole()) return place(step, std::move(coded), patches.labels.labels);
  label(step, patches);
}

void TextonMatcher::label(int step, const Patches& patches) const {
  place(step, encode(patches, PatchSample::all(patches.labels.grid)), patches.labels.labels);
}

}  // namespace julesz
