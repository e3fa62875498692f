#include <algorithm>

#include "io/extension.hpp"
#include "io/file_errors.hpp"
#include "julesz/errors.hpp"
#include "julesz/inference_io.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kRequiredFiles = 2;

/// A broken link counts, so that reading it reports the fault.
bool is_part_of_model(const fs::path& folder, std::size_t file) {
  std::error_code ignored;
  return file < kRequiredFiles || fs::exists(fs::symlink_status(folder / kModelFileNames[file], ignored));
}

/// Weights under a wrong name would otherwise be taken as absent.
void refuse_misnamed_weights(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with("weight") && !name.starts_with("Weight")) continue;
    if (!lower_case_extension(name).starts_with(".np") || std::ranges::contains(kModelFileNames, name)) continue;
    throw InvalidArgument(cannot_read(
        entry.path(), fmt::format("weights must be named {}", fmt::join(std::span(kModelFileNames).last(4), ", "))));
  }
}

void check_unary_shape(const fs::path& path, const Shape& shape) {
  const auto refuse = [&](std::string_view rule) {
    throw InvalidArgument(cannot_read(path, fmt::format("its shape is {}, but {}", describe_shape(shape), rule)));
  };
  if (shape.size() != 3) refuse("must be (height, width, labels)");
  if (shape[2] < 1 || shape[2] > kMaxGridLabels) refuse(fmt::format("a grid has 1 to {} labels", kMaxGridLabels));
  if (const std::int64_t sites = shape[0] * shape[1]; sites < 1 || sites > kMaxGridSites) {
    refuse(fmt::format("a grid has 1 to {} sites", kMaxGridSites));
  }
}

template <class Cost>
LoadedGridModel<Cost> read_arrays(const fs::path& folder, Size size, int labels, const std::atomic<bool>* cancel) {
  LoadedGridModel<Cost> loaded;
  auto& arrays = loaded.arrays;
  for (std::size_t file = 0; file < arrays.size(); ++file) {
    if (!is_part_of_model(folder, file)) continue;
    arrays[file] = read_npy<Cost>(folder / kModelFileNames[file], {kForbidden<std::int32_t>, cancel});
  }
  loaded.model = {size,
                  labels,
                  arrays[0].values,
                  arrays[1].values,
                  arrays[2].values,
                  arrays[3].values,
                  arrays[4].values,
                  arrays[5].values};
  return loaded;
}

}  // namespace

AnyGridModel read_grid_model(const fs::path& folder, const std::atomic<bool>* cancel) {
  const Shape unary = read_npy_header(folder / kModelFileNames[0]).shape;
  check_unary_shape(folder / kModelFileNames[0], unary);
  refuse_misnamed_weights(folder);
  const Size size{static_cast<int>(unary[1]), static_cast<int>(unary[0])};
  const auto labels = static_cast<int>(unary[2]);
  const Shape blocks = {size.height - 1, size.width - 1};
  const std::array<Shape, kModelFileNames.size()> shapes = {
      unary, {labels, labels}, {size.height, size.width - 1}, {size.height - 1, size.width}, blocks, blocks};

  bool has_floats = false;
  for (std::size_t file = 0; file < shapes.size(); ++file) {
    if (!is_part_of_model(folder, file)) continue;
    const fs::path path = folder / kModelFileNames[file];
    const NpyHeader header = read_npy_header(path);
    if (header.shape != shapes[file]) {
      throw InvalidArgument(cannot_read(
          path, fmt::format("its shape is {}, but must be {}, since unary.npy's is {}", describe_shape(header.shape),
                            describe_shape(shapes[file]), describe_shape(unary))));
    }
    has_floats |= header.kind == 'f';
  }
  if (has_floats) return read_arrays<float>(folder, size, labels, cancel);
  return read_arrays<std::int32_t>(folder, size, labels, cancel);
}

}  // namespace julesz
