#include "apps/commands/solve/files.hpp"

#include <fmt/format.h>
#include <strings.h>

#include <algorithm>
#include <cmath>

#include "apps/interruption.hpp"
#include "apps/invocation.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"
#include "julesz/inference_io.hpp"

namespace julesz::app {
namespace {

namespace fs = std::filesystem;

bool has_extension(const fs::path& path, const char* extension) {
  return strcasecmp(path.extension().c_str(), extension) == 0;
}

Size picture_size(const Layout& layout) {
  return {static_cast<int>(layout.shape[1]), static_cast<int>(layout.shape[0])};
}
PixelFormat picture_format(const Layout& layout) { return {.channels = 1, .bits = layout.labels > 256 ? 16 : 8}; }

/// Calls `use` with the pixels as bytes or as 16-bit numbers.
void with_samples(const MutableImageView& image, const auto& use) {
  if (image.format.bits == 8) return use(std::span(static_cast<std::uint8_t*>(image.pixels), image.size.area()));
  use(std::span(static_cast<std::uint16_t*>(image.pixels), image.size.area()));
}

/// A value for each variable. A picture holds the nearest whole numbers.
template <class Value>
void write_field(const fs::path& path, const std::vector<Value>& values, const Layout& layout) {
  if (has_extension(path, ".npy")) return write_npy(path, std::span(values), layout.shape, &interrupted());
  Image picture(picture_size(layout), picture_format(layout));
  with_samples(picture.view(), [&](auto samples) {
    std::ranges::transform(values, samples.begin(), [](Value value) { return std::lround(value); });
  });
  save_image(path, picture.view());
}

}  // namespace

SolveFiles::SolveFiles(const GivenOptions& given, std::vector<fs::path> inputs) {
  if (const auto start = given.find("--start"); start != given.end()) start_ = inputs.emplace_back(start->second);
  const auto claim = [&](std::string_view option, std::initializer_list<const char*> extensions) -> OptionalPath {
    const auto entry = given.find(option);
    if (entry == given.end()) return {};
    fs::path path = entry->second;
    if (std::ranges::none_of(extensions, [&](const char* extension) { return has_extension(path, extension); })) {
      throw InvalidArgument(
          fmt::format("{} must end in {}, not '{}'", option, fmt::join(extensions, " or "), entry->second));
    }
    return path;
  };
  labels_ = claim("--output", {".npy", ".png"});
  marginals_ = claim("--marginals", {".npy"});
  mean_ = claim("--mean", {".npy", ".png"});
  plot_ = claim("--plot", {".svg"});
  check_outputs(given, {"--output", "--marginals", "--mean", "--plot"}, inputs);
}

void SolveFiles::check_layout(const Layout& layout) const {
  constexpr std::int64_t kMostPaddedMarginals = std::int64_t{1} << 28;
  if (marginals_ && std::ssize(layout.labels_of_each) * layout.labels > kMostPaddedMarginals) {
    throw InvalidArgument(fmt::format("--marginals holds at most {} values, not {} variables of up to {} labels",
                                      kMostPaddedMarginals, layout.labels_of_each.size(), layout.labels));
  }
  for (const OptionalPath& path : {labels_, mean_}) {
    if (!path || has_extension(*path, ".npy")) continue;
    if (layout.shape.size() != 2) {
      throw InvalidArgument(fmt::format("cannot write '{}': only a grid makes a picture; use .npy", path->native()));
    }
    check_writable(*path, picture_size(layout), picture_format(layout));
  }
}

std::vector<std::int32_t> SolveFiles::read_start(const Layout& layout) const {
  if (!start_) return {};
  const auto require_shape = [&](const Shape& shape) {
    if (shape == layout.shape) return;
    throw InvalidArgument(fmt::format("--start has the shape {}, but the model's is {}", describe_shape(shape),
                                      describe_shape(layout.shape)));
  };
  if (has_extension(*start_, ".npy")) {
    require_shape(read_npy_header(*start_).shape);
    const Array<std::int32_t> array = read_npy<std::int32_t>(*start_, {.cancel = &interrupted()});
    return {array.values.begin(), array.values.end()};
  }
  Image picture = load_image(*start_);
  if (picture.format().channels != 1) throw InvalidArgument("--start must be a grey picture or a .npy file");
  require_integer_samples(picture.format(), "--start picture");
  require_shape({picture.size().height, picture.size().width});
  std::vector<std::int32_t> labels;
  with_samples(picture.view(), [&](auto samples) { labels.assign_range(samples); });
  return labels;
}

void SolveFiles::write(const GridSolution& solution, const Layout& layout) const {
  if (labels_) write_field(*labels_, solution.labels, layout);
  if (mean_) write_field(*mean_, posterior_mean(solution), layout);
  if (!marginals_) return;
  write_npy(*marginals_, std::span(solution.marginals), {layout.shape[0], layout.shape[1], layout.labels},
            &interrupted());
}

void SolveFiles::write(const GraphSolution& solution, const Layout& layout) const {
  if (labels_) write_field(*labels_, solution.labels, layout);
  if (!marginals_ && !mean_) return;
  std::vector<double> means;
  std::vector<double> padded;
  for (auto marginal = solution.marginals.begin(); const int labels : layout.labels_of_each) {
    double& mean = means.emplace_back();
    for (int label = 0; label < labels; ++label) mean += label * marginal[label];
    if (marginals_) {
      padded.insert(padded.end(), marginal, marginal + labels);
      padded.resize(means.size() * layout.labels);
    }
    marginal += labels;
  }
  if (mean_) write_field(*mean_, means, layout);
  if (marginals_) write_npy<double>(*marginals_, padded, {layout.shape[0], layout.labels}, &interrupted());
}

void SolveFiles::write_plot(std::span<const SolveSummary> runs, std::span<const std::string> names) const {
  if (plot_) julesz::write_plot(*plot_, plot_traces(runs, names), &interrupted());
}

}  // namespace julesz::app
