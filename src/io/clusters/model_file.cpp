#include "io/clusters/model_file.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <limits>
#include <nlohmann/json.hpp>

#include "io/clusters/file_names.hpp"
#include "io/file_errors.hpp"
#include "julesz/errors.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr const char* kFormat = "julesz-clusters";
constexpr int kVersion = 1;
constexpr std::uintmax_t kMostModelBytes = 1 << 16;

std::string dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

Json describe(const std::optional<PatchShape>& shape) {
  return shape ? Json{{"side", shape->side}, {"channels", shape->channels}, {"frames", shape->frames}} : Json();
}

Json describe(const fs::path& path) {
  const std::string text = as_utf8(path.native());
  Json json = {{"path", text}};
  if (text != path.native()) {
    const std::vector<unsigned char> bytes(path.native().begin(), path.native().end());
    json["path_hex"] = fmt::format("{:02x}", fmt::join(bytes, ""));
  }
  return json;
}

Json read_model(const fs::path& path) {
  std::error_code error;
  const std::uintmax_t size = fs::file_size(path, error);
  if (error) throw InvalidArgument(cannot_read(path, error.message()));
  std::ifstream file(path);
  if (!file) throw InvalidArgument(cannot_read(path, std::strerror(errno)));
  const auto shallow = [](int depth, Json::parse_event_t, Json&) { return depth < 4; };
  Json model = size > kMostModelBytes ? Json() : Json::parse(file, shallow, /*allow_exceptions=*/false);
  if (model.is_discarded()) throw InvalidArgument(cannot_read(path, "it is damaged: it is not valid JSON"));
  if (!model.is_object() || model["format"] != kFormat) {
    throw InvalidArgument(cannot_read(path, "it is not a model that julesz cluster wrote"));
  }
  return model;
}

struct FloatRows {
  Shape shape;
  std::vector<float> values;
};

/// `origin` is subtracted from the first `moved` rows before they are narrowed.
FloatRows read_finite_rows(const fs::path& path, std::span<const double> origin, std::int64_t moved) {
  const NpyHeader header = read_npy_header(path);
  if (header.shape.size() < 2 || header.count == 0 || header.shape[0] > kMaxClusters ||
      header.count / header.shape[0] > kMaxDimensions) {
    throw InvalidArgument(cannot_read(path, fmt::format("its shape, {}, is not 1 to {} rows of 1 to {} values",
                                                        describe_shape(header.shape), kMaxClusters, kMaxDimensions)));
  }
  const std::int64_t width = header.count / header.shape[0];
  if (!origin.empty() && std::ssize(origin) != width) {
    throw InvalidArgument(cannot_read(path, fmt::format("it has {} values in a row, not {}", width, origin.size())));
  }
  const auto narrow = [&](const auto& array) {
    FloatRows rows{array.shape, std::vector<float>(array.values.size())};
    for (std::int64_t at = 0; at < std::ssize(array.values); ++at) {
      const double value = array.values[at];
      rows.values[at] = static_cast<float>(origin.empty() || at >= moved * width ? value : value - origin[at % width]);
      if (std::isfinite(rows.values[at])) continue;
      throw InvalidArgument(
          cannot_read(path, fmt::format("it holds {} at row {}, column {}{}", value, at / width, at % width,
                                        std::isfinite(value) ? ", which overflows float32" : "")));
    }
    return rows;
  };
  const bool wide = header.value_bytes > (header.kind == 'f' ? 4 : 2);
  return wide ? narrow(read_npy<double>(path)) : narrow(read_npy<float>(path));
}

SavedCentres read_bare_centres(const fs::path& path, std::span<const double> origin) {
  FloatRows array = read_finite_rows(path, origin, kMaxClusters);
  const auto dimensions = static_cast<int>(std::ssize(array.values) / array.shape[0]);
  return {.centres = std::move(array.values),
          .dimensions = dimensions,
          .shape = patch_in_stack(array.shape),
          .paths = {path}};
}

SavedCentres read_folder(const fs::path& path, std::span<const double> origin) {
  Json model = read_model(path);
  const auto require = [&](bool sound, std::string_view key) {
    if (!sound) throw InvalidArgument(cannot_read(path, fmt::format("it is damaged: '{}' is missing or wrong", key)));
  };
  const auto whole = [&](const Json& object, const char* key, int largest = std::numeric_limits<int>::max()) {
    require(object.contains(key) && object[key].is_number_integer() && object[key] >= 1 && object[key] <= largest, key);
    return object[key].get<int>();
  };
  const auto flag = [&](const char* key) {
    require(model[key].is_boolean(), key);
    return model[key].get<bool>();
  };
  if (const int version = whole(model, "version"); version > kVersion) {
    throw InvalidArgument(cannot_read(path, fmt::format("its version, {}, needs a newer julesz", version)));
  }
  if (model["method"] == "pursuit") {
    throw InvalidArgument(cannot_read(path, "it is from pursuit, and only k-means labels points by their centres"));
  }
  require(model["method"] == "kmeans", "method");
  for (const char* nullable : {"patch", "stride"}) require(model.contains(nullable), nullable);

  const fs::path centres = path.parent_path() / kCentresFile;
  if (flag("remove_mean")) origin = {};
  SavedCentres saved = read_bare_centres(centres, flag("whiten") ? origin.first(0) : origin);
  saved.paths.push_back(path);
  const auto require_shape = [&](const fs::path& file, const Shape& shape, const Shape& expected) {
    if (shape == expected) return;
    throw InvalidArgument(cannot_read(file, fmt::format("its shape is {}, but {} calls for {}", describe_shape(shape),
                                                        kModelFile, describe_shape(expected))));
  };
  const int dimensions = whole(model, "dimensions");
  require_shape(centres, {std::ssize(saved.centres) / saved.dimensions, saved.dimensions},
                {whole(model, "clusters"), dimensions});
  if (const Json& patch = model["patch"]; !patch.is_null()) {
    saved.shape = {whole(patch, "side", dimensions), whole(patch, "channels"), whole(patch, "frames")};
    require(saved.shape == patch_with(dimensions, saved.shape->frames), "patch");
  }
  if (!model["stride"].is_null()) saved.stride = whole(model, "stride");

  const Json floor = model["contrast_floor"];
  require(floor.is_number() && floor > 0 && floor <= std::numeric_limits<float>::max(), "contrast_floor");
  saved.normalisation = {
      .remove_mean = flag("remove_mean"), .contrast = flag("contrast"), .contrast_floor = floor.get<float>()};
  if (flag("whiten")) {
    const fs::path& file = saved.paths.emplace_back(path.parent_path() / kWhiteningFile);
    FloatRows whitening = read_finite_rows(file, origin, 1);
    require_shape(file, whitening.shape, {dimensions + 1, dimensions});
    saved.normalisation->whitening = std::move(whitening.values);
  }
  return saved;
}

}  // namespace

std::string as_utf8(std::string_view text) { return Json::parse(dump(text)); }

std::string format_model(const PointFiles& input, const Clustering& clustering, std::span<const RenderedFile> others) {
  const auto* const patches = std::get_if<ImagePatches>(&input.points);
  const Normalisation& normalisation = clustering.normalisation;
  Json model = {{"format", kFormat},
                {"version", kVersion},
                {"method", clustering.method()},
                {"clusters", clustering.counts.size()},
                {"dimensions", clustering.dimensions},
                {"patch", describe(input.shape)},
                {"stride", patches != nullptr ? Json(patches->stride) : Json()},
                {"remove_mean", normalisation.remove_mean},
                {"contrast", normalisation.contrast},
                {"contrast_floor", normalisation.contrast_floor},
                {"whiten", !normalisation.whitening.empty()}};
  for (const RenderedFile& file : others) model["files"].push_back(file.name);
  return dump(model, 2) + '\n';
}

std::string format_image_index(const PointFiles& input, const ImagePatches& patches) {
  // A line at a time, because a tree of a million entries would take a gigabyte.
  std::string text = fmt::format(R"({{"format":"julesz-cluster-images","version":{},"patch":{},"stride":{},"images":[)",
                                 kVersion, dump(describe(input.shape)), patches.stride);
  const auto add_line = [&](const Json& entry) { text += (text.ends_with('[') ? "\n" : ",\n") + dump(entry); };
  std::int64_t first = 0;
  for (std::int64_t image = 0; image < std::ssize(patches.images); ++image) {
    const Size grid = patches.grid(image);
    Json entry = describe(input.paths[image]);
    entry.update({{"width", patches.images[image].size.width},
                  {"height", patches.images[image].size.height},
                  {"first_label", std::exchange(first, first + grid.area())},
                  {"columns", grid.width},
                  {"rows", grid.height}});
    add_line(entry);
  }
  text += "\n],\"broken\":[";
  for (const BrokenFile& file : input.broken) {
    Json entry = describe(file.path);
    entry["error"] = file.error;
    add_line(entry);
  }
  return text + "\n]}\n";
}

std::vector<std::string> saved_file_names(const fs::path& folder) {
  std::vector<std::string> names;
  try {
    Json model = read_model(folder / kModelFile);
    names.emplace_back(kModelFile);
    for (const Json& name : model["files"]) {
      if (name.is_string()) names.push_back(name);
    }
  } catch (const InvalidArgument&) {
    return {};
  }
  return names;
}

SavedCentres read_centres(const fs::path& path, std::span<const double> origin) {
  if (std::error_code ignored; fs::is_directory(path, ignored)) return read_folder(path / kModelFile, origin);
  if (path.extension() == ".json") return read_folder(path, origin);
  // Without the model's normalisation, these centres would give wrong labels and no error.
  const fs::path model = path.parent_path() / kModelFile;
  std::error_code ignored;
  return path.filename() == kCentresFile && fs::exists(model, ignored) ? read_folder(model, origin)
                                                                       : read_bare_centres(path, origin);
}

}  // namespace julesz
