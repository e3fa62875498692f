#include "julesz/stereo.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "julesz/errors.hpp"
#include "kernels/stereo/operations.hpp"
#include "mrf/solvers.hpp"
#include "vision/exposure.hpp"

namespace julesz {
namespace {

constexpr int kMaxSide = 1 << 16;

void check(const ImageView& left, const ImageView& right, const StereoOptions& options) {
  validate(left, "left picture");
  validate(right, "right picture");
  require_integer_samples(left.format, "left picture");
  require_integer_samples(right.format, "right picture");
  const auto [width, height] = left.size;
  if (left.size != right.size) {
    throw InvalidArgument(fmt::format("the left picture is {}x{} and the right {}x{}; a rectified pair has one size",
                                      width, height, right.size.width, right.size.height));
  }
  if (std::max(width, height) > kMaxSide || left.size.area() > kMaxGridSites) {
    throw InvalidArgument(fmt::format("stereo takes up to {} pixels, and {} a side", kMaxGridSites, kMaxSide));
  }
  if (options.labels < 1 || options.labels > kMaxGridLabels) {
    throw InvalidArgument(fmt::format("stereo takes 1 to {} labels, not {}", kMaxGridLabels, options.labels));
  }
  if (options.min_disparity >= width || options.min_disparity <= 1 - width - options.labels) {
    throw InvalidArgument(
        fmt::format("from disparity {} on, no label matches any of the {} columns", options.min_disparity, width));
  }
  if (!(options.smoothness >= 0 && options.smoothness <= 50)) {
    throw InvalidArgument(fmt::format("smoothness must be from 0 to 50, not {}", options.smoothness));
  }
}

class PreparedView {
 public:
  PreparedView(Scheduler& scheduler, const ImageView& image, const Gains& gains, bool as_grey)
      : view_{image.size.width, image.size.height},
        luma_(scheduler.allocate<float>(2 * view_.size())),
        words_(scheduler.allocate<std::uint32_t>(2 * view_.size())) {
    view_ = {view_.width,   view_.height,
             luma_.data(),  luma_.data() + view_.size(),
             words_.data(), words_.data() + view_.size()};
    const auto bytes = scheduler.share(std::span(static_cast<const std::uint8_t*>(image.pixels), image.bytes()));
    scheduler.enqueue(LoadView{
        bytes.data(), image.format.channels, image.format.bits == 16, as_grey, {gains[0], gains[1], gains[2]}, view_});
    scheduler.enqueue(TakeCensus{view_});
  }

  [[nodiscard]] const StereoView& view() const { return view_; }

 private:
  StereoView view_;
  Buffer<float> luma_;
  Buffer<std::uint32_t> words_;
};

LabelBuffer label_view(Scheduler& scheduler, const StereoPair& pair, double smoothness, Search& search) {
  GridCosts<std::int32_t> costs{pair.own.width, pair.own.height, pair.labels};
  const auto arrays = scheduler.allocate<std::int32_t>(std::int64_t{costs.sites()} * (pair.labels + 2));
  std::int32_t* weights = arrays.data() + std::int64_t{costs.sites()} * pair.labels;
  const BuildCostVolume volume{pair, arrays.data(), {weights, weights + costs.sites()}};
  scheduler.enqueue(volume);
  costs.unary = volume.unary;
  std::ranges::copy(volume.weights, costs.weights);
  const auto scaled = [=](int cost) { return static_cast<std::int32_t>(std::ceil(cost * smoothness)); };
  const Grid grid(scheduler, costs, truncated_linear_costs(pair.labels, scaled(4), scaled(10)));
  return solve_on_device(grid, search).labels;
}

}  // namespace

Disparities match_stereo(Context& context, const ImageView& left, const ImageView& right,
                         const StereoOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  check(left, right, options);
  Scheduler& scheduler = context.scheduler();
  const SolveOptions solving{.method = options.method, .iterations = options.iterations, .seed = options.seed};
  Search right_search(scheduler, solving, {0, 0.5});
  const auto [width, height] = left.size;
  const std::int64_t pixels = left.size.area();
  scheduler.begin_job(fmt::format("stereo at {}x{} with {} labels", width, height, options.labels),
                      {.device = 4 * (9 * StereoView{width, height}.size() + pixels * (options.labels + 3)),
                       .mirrored = 5 * pixels,
                       .shared = left.bytes() + right.bytes()});

  const bool as_grey = std::min(left.format.channels, right.format.channels) < 3;
  const std::array<Gains, 2> gains = match_exposures(left, right, as_grey);
  const PreparedView left_view(scheduler, left, gains[0], as_grey);
  const PreparedView right_view(scheduler, right, gains[1], as_grey);
  const StereoPair pair{left_view.view(), right_view.view(), -1, options.min_disparity, options.labels};
  const LabelBuffer right_labels = label_view(scheduler, {pair.other, pair.own, 1, pair.min_disparity, pair.labels},
                                              options.smoothness, right_search);
  Search search(scheduler, solving, {0.5, 1});
  const LabelBuffer labels = label_view(scheduler, pair, options.smoothness, search);

  Disparities result{left.size, std::vector<float>(pixels), std::vector<std::uint8_t>(pixels), search.finish()};
  const auto values = scheduler.mirror(std::span(result.values));
  const auto occluded = scheduler.mirror(std::span(result.occluded));
  const auto votes = scheduler.allocate<std::uint32_t>(pair.own.size());
  scheduler.enqueue(FillOcclusions{pair, right_labels.data(), labels.data(), occluded.data()});
  scheduler.enqueue(VoteOnFractions{pair, labels.data(), occluded.data(), votes.data()});
  scheduler.enqueue(RefineDisparities{pair, votes.data(), values.data()});
  scheduler.download(values, std::span(result.values));
  scheduler.download(occluded, std::span(result.occluded));
  result.elapsed = std::chrono::steady_clock::now() - start;
  return result;
}

}  // namespace julesz
