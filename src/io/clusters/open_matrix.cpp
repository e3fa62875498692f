#include <algorithm>
#include <cmath>
#include <fstream>
#include <limits>

#include "io/clusters/kept_bytes.hpp"
#include "io/clusters/mapped_file.hpp"
#include "io/extension.hpp"
#include "io/npy_values.hpp"
#include "julesz/point_files.hpp"
#include "runtime/scheduler.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

/// Of a piece that is converted at once. It stays in the cache while a Fortran array is turned.
constexpr std::int64_t kValuesPerPiece = 1 << 16;

NpyHeader read_matrix_header(const fs::path& path) {
  NpyHeader header = read_npy_header(path);
  const auto refuse = [&](std::string_view cause) {
    throw InvalidArgument(cannot_read(path, fmt::format("its shape, {}, {}", describe_shape(header.shape), cause)));
  };
  if (header.shape.size() < 2) refuse("is not N x d; save single values with the shape (N, 1)");
  if (header.count == 0) refuse("holds no values");
  if (header.count / header.shape[0] > kMaxDimensions) {
    refuse(fmt::format("has more than {} values for each point", kMaxDimensions));
  }
  return header;
}

/// In a Fortran array, the index of each value of the first row.
std::vector<std::int64_t> column_starts(const Shape& shape) {
  std::vector<std::int64_t> starts = {0};
  for (std::int64_t stride = shape[0]; const std::int64_t side : std::span(shape).subspan(1)) {
    std::vector<std::int64_t> finer;
    for (const std::int64_t start : starts) {
      for (std::int64_t index = 0; index < side; ++index) finer.push_back(start + index * stride);
    }
    starts = std::move(finer);
    stride *= side;
  }
  return starts;
}

class MatrixFile {
 public:
  MatrixFile(const fs::path& path, Centring centring)
      : path_(path), header_(read_matrix_header(path)), file_(path), dimensions_(header_.count / header_.shape[0]) {
    if (std::ssize(file_.bytes()) != header_.data_offset + header_.count * header_.value_bytes) throw_changed(path);
    if (header_.fortran_order) column_starts_ = column_starts(header_.shape);
    if (header_.value_bytes <= (header_.kind == 'f' ? 4 : 2)) return;
    try {
      origin_ = choose_origin(some_rows(), static_cast<int>(dimensions_), header_.kind != 'f', centring);
    } catch (const InvalidArgument& error) {
      throw InvalidArgument(cannot_read(path, error.what()));
    }
  }

  [[nodiscard]] const NpyHeader& header() const { return header_; }
  [[nodiscard]] const MappedFile& file() const { return file_; }
  [[nodiscard]] const std::vector<double>& origin() const { return origin_; }
  [[nodiscard]] std::int64_t dimensions() const { return dimensions_; }
  [[nodiscard]] bool gives_bytes() const { return header_.value_bytes == 1 && header_.kind != 'i'; }
  [[nodiscard]] std::int64_t row_bytes() const { return dimensions_ * (gives_bytes() ? 1 : 4); }
  [[nodiscard]] std::int64_t piece_rows() const { return std::max<std::int64_t>(kValuesPerPiece / dimensions_, 16); }

  [[nodiscard]] bool is_usable_as_stored() const {
    const bool floats = header_.kind == 'f' && header_.value_bytes == 4 && header_.data_offset % 4 == 0;
    return ((gives_bytes() && header_.kind == 'u') || floats) && !header_.swapped && !header_.fortran_order;
  }

  /// Where rows lie in an array of C order.
  [[nodiscard]] std::span<const std::byte> stored(std::int64_t first, std::int64_t rows) const {
    const std::int64_t row = dimensions_ * header_.value_bytes;
    return file_.bytes().subspan(header_.data_offset + first * row, rows * row);
  }

  void convert(std::int64_t first, std::int64_t rows, std::byte* out) const {
    with_npy_values(header_, stored(0, 0).data(), [&](auto stored_at) {
      using Value = std::conditional_t<std::is_same_v<decltype(stored_at(0)), std::uint8_t>, std::uint8_t, float>;
      Value* __restrict const values = reinterpret_cast<Value*>(out);
      const std::int64_t width = dimensions_;
      if (!header_.fortran_order && origin_.empty()) {
        for (std::int64_t at = 0; at < rows * width; ++at)
          values[at] = static_cast<Value>(stored_at(first * width + at));
        return;
      }
      for (std::int64_t begin = 0; begin < rows; begin += piece_rows()) {
        const std::int64_t end = std::min(begin + piece_rows(), rows);
        for (std::int64_t column = 0; column < width; ++column) {
          const std::int64_t start = index_of(first, column);
          const std::int64_t step = header_.fortran_order ? 1 : width;
          const auto fill = [&](auto origin) {
            for (std::int64_t row = begin; row < end; ++row) {
              values[row * width + column] = static_cast<Value>(stored_at(start + row * step) - origin);
            }
          };
          // A double does not hold every integer of 64 bits.
          using Wide = std::conditional_t<std::is_integral_v<decltype(stored_at(0))>, long double, double>;
          origin_.empty() || origin_[column] == 0 ? fill(std::uint8_t{}) : fill(Wide{origin_[column]});
        }
      }
    });
    if (header_.kind == 'f' && header_.value_bytes == 8) {
      refuse_overflow(first, {reinterpret_cast<const float*>(out), static_cast<std::size_t>(rows * dimensions_)});
    }
  }

  /// Keeps a large file from filling this process's share of memory.
  void release(std::int64_t first, std::int64_t rows) const {
    file_.release(header_.fortran_order ? file_.bytes() : stored(first, rows));
  }

 private:
  [[nodiscard]] std::int64_t index_of(std::int64_t row, std::int64_t column) const {
    return header_.fortran_order ? column_starts_[column] + row : row * dimensions_ + column;
  }

  [[nodiscard]] long double value_at(std::int64_t row, std::int64_t column) const {
    long double value = 0;
    with_npy_values(header_, stored(0, 0).data(), [&](auto stored_at) { value = stored_at(index_of(row, column)); });
    return value;
  }

  /// Evenly spread, but out of step with any period in the rows.
  [[nodiscard]] std::vector<long double> some_rows() const {
    constexpr std::int64_t kPrime = 1'000'003;
    const std::int64_t total = header_.shape[0];
    const std::int64_t count = std::min(total, std::clamp<std::int64_t>(kValuesPerPiece / dimensions_, 16, 1024));
    std::vector<long double> values;
    for (std::int64_t i = 0; i < count; ++i) {
      const std::int64_t row = i * total / count + i * i * kPrime % (total / count);
      for (std::int64_t column = 0; column < dimensions_; ++column) values.push_back(value_at(row, column));
    }
    return values;
  }

  /// The engine would call such a value infinite.
  void refuse_overflow(std::int64_t first, std::span<const float> values) const {
    const auto is_infinite = [](float value) { return std::abs(value) > std::numeric_limits<float>::max(); };
    if (std::ranges::count_if(values, is_infinite) == 0) return;
    const auto [row, column] = std::div(std::ranges::find_if(values, is_infinite) - values.begin(), dimensions_);
    const auto value = static_cast<double>(value_at(first + row, column));
    if (std::isinf(value)) return;
    throw InvalidArgument(cannot_read(
        path_, fmt::format("row {}, column {} is {}, which overflows float32", first + row, column, value)));
  }

  fs::path path_;
  NpyHeader header_;
  MappedFile file_;
  std::int64_t dimensions_;
  std::vector<std::int64_t> column_starts_;
  std::vector<double> origin_;
};

using Piece = std::shared_ptr<const void>;
using Matrix = std::shared_ptr<const MatrixFile>;

Piece map_rows(const Matrix& matrix, std::int64_t first, std::int64_t rows, bool keep) {
  matrix->file().check_unchanged();
  if (keep) return {matrix, matrix->stored(first, rows).data()};
  return {matrix->stored(first, rows).data(), [=](const void*) { matrix->release(first, rows); }};
}

Piece convert_rows(const Matrix& matrix, std::int64_t first, std::int64_t rows) {
  const auto values = std::make_shared<HostArray<std::byte>>(std::max<std::int64_t>(rows, 1) * matrix->row_bytes());
  matrix->convert(first, rows, values->data());
  matrix->release(first, rows);
  matrix->file().check_unchanged();
  return {values, values->data()};
}

std::shared_ptr<HostArray<std::byte>> convert_all(const Workers& workers, const MatrixFile& matrix) {
  const std::int64_t count = matrix.header().shape[0];
  auto values = std::make_shared<HostArray<std::byte>>(count * matrix.row_bytes());
  workers.for_each_range(count, 64 * matrix.piece_rows(), [&](std::int64_t begin, std::int64_t end) {
    matrix.convert(begin, end - begin, values->data() + begin * matrix.row_bytes());
    matrix.release(begin, end - begin);
  });
  matrix.file().check_unchanged();
  return values;
}

}  // namespace

std::optional<PatchShape> patch_with(int dimensions, int frames) {
  for (const int channels : {1, 3}) {
    const auto side = static_cast<int>(std::lround(std::sqrt(1.0 * dimensions / channels / frames)));
    if (const PatchShape shape{side, channels, frames}; shape.dimensions() == dimensions) return shape;
  }
  return {};
}

std::optional<PatchShape> patch_in_stack(Shape shape) {
  if (shape.size() == 3) shape.push_back(1);
  if (shape.size() == 4) shape.insert(shape.begin() + 1, 1);
  if (shape.size() != 5 || shape[2] != shape[3] || (shape[4] != 1 && shape[4] != 3)) return {};
  return PatchShape{
      .side = static_cast<int>(shape[2]), .channels = static_cast<int>(shape[4]), .frames = static_cast<int>(shape[1])};
}

bool is_numpy_file(const fs::path& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return false;
  if (const std::string extension = lower_case_extension(path); extension == ".npy" || extension == ".npz") return true;
  std::string start(6, '\0');
  return fs::is_regular_file(path, ignored) && std::ifstream(path).read(start.data(), 6) && start == "\x93NUMPY";
}

PointFiles open_matrix(Context& context, const fs::path& path, std::optional<std::int64_t> memory, Centring centring) {
  const auto matrix = std::make_shared<const MatrixFile>(path, centring);
  MatrixRows points{.type = matrix->gives_bytes() ? ValueType::kByte : ValueType::kFloat,
                    .count = matrix->header().shape[0],
                    .dimensions = static_cast<int>(matrix->dimensions())};
  PointFiles files{.paths = {path}, .shape = patch_in_stack(matrix->header().shape), .origin = matrix->origin()};
  const bool fits = points.count * matrix->row_bytes() <= bytes_to_keep(memory);
  if (matrix->is_usable_as_stored()) {
    points.load = [=](std::int64_t first, std::int64_t rows) { return map_rows(matrix, first, rows, fits); };
    files.check_unchanged = [matrix] { matrix->file().check_unchanged(); };
  } else if (fits) {
    points.load = [values = convert_all(context.scheduler().workers(), *matrix), row = matrix->row_bytes()](
                      std::int64_t first, std::int64_t) { return Piece(values, values->data() + first * row); };
  } else {
    points.load = [matrix](std::int64_t first, std::int64_t rows) { return convert_rows(matrix, first, rows); };
  }
  files.points = std::move(points);
  return files;
}

}  // namespace julesz
