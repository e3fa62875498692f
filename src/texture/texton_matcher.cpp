#include "texture/texton_matcher.hpp"

#include "kernels/responses/operations.hpp"

namespace julesz {
namespace {

constexpr int kBalancingRounds = 5;
constexpr float kFirstRate = 0.075F;
constexpr float kRateDecay = 0.14F;

}  // namespace

TextonMatcher::TextonMatcher(Scheduler& scheduler, const TextonDictionary& dictionary, int patches)
    : scheduler_(scheduler),
      dimensions_(static_cast<int>(dictionary.centres.size() / dictionary.keys.size())),
      scale_(dictionary.scale),
      places_(scheduler.upload(dictionary.places)),
      axes_(scheduler.upload(dictionary.axes)),
      centres_(scheduler.upload(dictionary.centres)),
      biases_(scheduler.upload(dictionary.biases)),
      keys_(scheduler.upload(dictionary.keys)),
      error_(scheduler.allocate<float>(1)),
      codes_(scheduler.allocate<std::int8_t>(std::int64_t{patches} * dimensions_)),
      winners_(scheduler.allocate<std::int32_t>(patches)) {}

std::int64_t TextonMatcher::bytes(std::int64_t patches, int textons, int dimensions) {
  constexpr std::int64_t kWinner = sizeof(std::int32_t);
  constexpr std::int64_t kEntry = sizeof(Label) + sizeof(float) + sizeof(std::int32_t);
  return patches * (dimensions + kWinner) + (textons + kPatchPixels * kMaxChannels) * (dimensions + kEntry);
}

FindNearest TextonMatcher::encode(const Canvas& canvas, const PatchSample& sample) {
  scheduler_.enqueue(ProjectPatches{{canvas, sample, axes_.data(), dimensions_}, scale_, codes_.data()});
  return {.points = {RowType::kCode, codes_.data(), sample.count, dimensions_},
          .centres = {RowType::kCode, centres_.data(), static_cast<int>(keys_.size()), dimensions_},
          .index = keys_.data(),
          .winners = winners_.data()};
}

void TextonMatcher::label(const Canvas& canvas, const PatchSample& sample, Label* labels) {
  FindNearest search = encode(canvas, sample);
  for (int round = 0; round < kBalancingRounds; ++round) {
    scheduler_.enqueue(search);
    scheduler_.enqueue(BalanceTextons{.search = search,
                                      .textons = static_cast<int>(places_.size()),
                                      .measure_error = round == 0,
                                      .error = error_.data(),
                                      .rate = kFirstRate * (1 - kRateDecay * static_cast<float>(round)),
                                      .biases = biases_.data(),
                                      .keys = keys_.data()});
  }
  if (!sample.is_whole()) search = encode(canvas, PatchSample::all(sample.grid));
  scheduler_.enqueue(search);
  scheduler_.enqueue(PlaceTextons{winners_.data(), search.points.count, places_.data(), labels});
}

}  // namespace julesz
