#include "julesz/pursuit.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "julesz/errors.hpp"
#include "pursuit/labelling.hpp"
#include "pursuit/portraits.hpp"
#include "pursuit/scale.hpp"
#include "runtime/require_range.hpp"

namespace julesz {

static_assert(kMaxPursuitClusters < kMaxCodes && kMaxPursuitFrames <= kMaxCodedFrames);

struct PursuitModel {
  Bands bands;
  float scale;
  bool of_images;
  std::vector<Code> codes;           ///< The reference model's, and then in the order in which they gained.
  std::vector<std::int32_t> labels;  ///< Of each code, by its gain over all patches.
};

namespace {

/// Rows of a matrix have the shape `of_rows`, or are square and grey.
PatchShape shape_of(const Points& points, const std::optional<PatchShape>& of_rows) {
  const int dimensions = dimensions_of(points);
  const auto* patches = std::get_if<ImagePatches>(&points);
  const PatchShape shape =
      patches ? patches->shape : of_rows.value_or(PatchShape{.side = static_cast<int>(std::sqrt(dimensions))});
  if (!patches && !of_rows && shape.dimensions() != dimensions) {
    throw InvalidArgument(fmt::format("pursuit: rows of {} values are not square grey patches", dimensions));
  }
  require_range("a patch's side", shape.side, kMinPursuitSide, kMaxPursuitSide);
  require_range("a patch's frames", shape.frames, 1, kMaxPursuitFrames);
  require_range("a patch's pixels in all frames", std::int64_t{shape.side} * shape.side * shape.frames, 1,
                kMaxPursuitPixels);
  if (shape.dimensions() != dimensions || (shape.channels != 1 && shape.channels != 3)) {
    throw InvalidArgument(
        fmt::format("pursuit: rows of {} values are not grey or RGB patches of side {}, channels {} and frames {}",
                    dimensions, shape.side, shape.channels, shape.frames));
  }
  return shape;
}

std::vector<std::int64_t> shuffled_sample(std::int64_t total, int size, std::uint64_t seed) {
  std::vector indices = sample_indices(total, size, {.seed = seed, .purpose = Purpose::kPursuit});
  const Draws draws{.seed = seed, .purpose = Purpose::kPursuit, .replica = 1};
  for (int i = 1; i < size; ++i) std::swap(indices[i], indices[uniform_below(draws.at(i).words[0], i + 1)]);
  return indices;
}

void relabel(const Workers& workers, const PursuitModel& model, std::span<std::int32_t> labels) {
  constexpr int kLabelsPerTask = 1 << 18;
  workers.for_each_range(std::ssize(labels), kLabelsPerTask, [&](std::int64_t begin, std::int64_t end) {
    for (std::int32_t& label : labels.subspan(begin, end - begin)) label = model.labels[label];
  });
}

/// Completes `clusters`, one for each code, from the pass over all patches, and ranks them by it.
PursuitResult summarise(std::vector<PursuitCluster> clusters, std::span<const CodeTotals> totals, std::int64_t count,
                        PursuitModel& model) {
  const auto bits = [](std::int64_t parts) { return static_cast<double>(parts) / kPartsPerBit; };
  PursuitResult result{.bits_before = bits(totals[0].saved), .bits_after = bits(totals[0].saved)};
  for (std::size_t i = 0; i < clusters.size(); ++i) {
    PursuitCluster& cluster = clusters[i];
    const auto members = static_cast<double>(cluster.count = totals[i].members);
    cluster.frequency = members / static_cast<double>(count);
    if (members > 0) cluster.bits_per_pixel = bits(totals[i].length) / members / model.bands.pixels();
    if (i > 0) cluster.gain = bits(totals[i].saved) - model.codes[i].model_bits();
    result.bits_after -= cluster.gain;
  }
  std::vector<int> order(clusters.size() - 1);
  std::ranges::iota(order, 1);
  std::ranges::stable_sort(order, std::greater(), [&](int code) { return clusters[code].gain; });
  model.labels.assign(clusters.size(), kReferenceLabel);
  for (const int code : order) {
    model.labels[code] = static_cast<std::int32_t>(result.clusters.size());
    result.clusters.push_back(std::move(clusters[code]));
  }
  result.reference = std::move(clusters.front());
  return result;
}

}  // namespace

PursuitResult pursue(Context& context, const Points& points, const PursuitOptions& options) {
  require_range("clusters", options.clusters, 1, kMaxPursuitClusters);
  require_range("candidates", options.candidates, 1, kMaxPursuitCandidates);
  require_range("refits", options.refits, 0, kMaxPursuitRefits);
  const PatchShape shape = shape_of(points, options.shape);
  const auto model = std::make_shared<PursuitModel>(Bands(shape.side, shape.frames));
  const Bands& bands = model->bands;
  const std::int64_t count = count_of(points);
  const int size = Sample::size_for(bands, dimensions_of(points), count);

  Scheduler& scheduler = context.scheduler();
  MemoryPlan plan = Sample::plan(bands, size, options.candidates, options.clusters);
  plan.device += (size + options.clusters + 1) * shape.dimensions() * std::int64_t{sizeof(float)};
  plan.host += count * std::int64_t{sizeof(std::int32_t)};
  Feed feed(scheduler, "pursuit", points, {}, plan, labelling_bytes(bands, options.clusters + 1));
  const std::vector indices = shuffled_sample(count, size, options.seed);
  HeldRows gathered = feed.gather(indices);
  model->scale = scale_for(scheduler, gathered.rows, shape);
  model->of_images = std::holds_alternative<ImagePatches>(points);
  const Coder coder(scheduler, bands, shape.channels, model->scale);

  // Learning takes about as long as labelling this many times the sample.
  const double learning = 10.0 * size;
  const double learning_share = learning / (learning + static_cast<double>(count));
  std::vector<PursuitCluster> clusters;
  {
    Sample sample(coder, gathered.rows);
    const std::vector learned = learn_codes(scheduler, sample, options, learning_share);
    clusters = portray(scheduler, sample, {gathered.rows, indices, shape, model->scale}, learned);
    for (const Learned& one : learned) model->codes.push_back(one.code);
  }
  gathered = {};

  std::vector<float> centres;
  for (const PursuitCluster& cluster : clusters) centres.append_range(cluster.centre);
  ChosenCodes labelling = label_all(feed, coder, model->codes, centres, learning_share);
  PursuitResult result = summarise(std::move(clusters), labelling.totals, count, *model);
  relabel(scheduler.workers(), *model, labelling.labels);
  result.shape = shape;
  result.labels = std::move(labelling.labels);
  result.inertia = labelling.inertia;
  result.model = model;
  return result;
}

std::vector<std::int32_t> assign(Context& context, const Points& points, const PursuitResult& learned) {
  if (!learned.model) throw InvalidArgument("pursuit: the result holds no model");
  const PursuitModel& model = *learned.model;
  const PatchShape shape = shape_of(points, learned.shape);
  if (shape.side != model.bands.side || shape.frames != model.bands.frames) {
    throw InvalidArgument(fmt::format("pursuit: the clusters are of patches of side {} and frames {}, not {} and {}",
                                      model.bands.side, model.bands.frames, shape.side, shape.frames));
  }
  const std::int64_t count = count_of(points);
  if (count == 0) return {};
  Scheduler& scheduler = context.scheduler();
  Feed feed(scheduler, "pursuit", points, {},
            {.host = count * std::int64_t{sizeof(std::int32_t)}, .shared = family_bytes(model.bands)},
            labelling_bytes(model.bands, static_cast<int>(model.codes.size())));
  // Images are on the scale of 0 to 255, unless both these and the learned ones have 16 bits and leave some unused.
  const bool alike = std::holds_alternative<MatrixRows>(points) || (model.of_images && feed.type() == RowType::kFloat);
  const Coder coder(scheduler, model.bands, shape.channels, alike ? model.scale : 1);
  std::vector labels = label_all(feed, coder, model.codes, {}, 0).labels;
  relabel(scheduler.workers(), model, labels);
  return labels;
}

}  // namespace julesz
