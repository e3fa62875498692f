#include "io/npy_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cerrno>
#include <charconv>
#include <cstring>
#include <fstream>
#include <utility>

#include "io/file_errors.hpp"
#include "julesz/errors.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr char kNativeOrder = std::endian::native == std::endian::little ? '<' : '>';
constexpr char kForeignOrder = kNativeOrder == '<' ? '>' : '<';
constexpr std::int64_t kMostHeaderBytes = 0xffff;
constexpr std::size_t kMostDimensions = 64;
// Leaves room to count their bytes.
constexpr std::int64_t kMostValues = std::int64_t{1} << 56;

/// Reads the Python literal that describes the array.
class Literal {
 public:
  explicit Literal(std::string_view text) : text_(text) {}

  bool take(std::string_view token) {
    text_.remove_prefix(std::min(text_.find_first_not_of(" \t\r\n"), text_.size()));
    if (!text_.starts_with(token)) return false;
    text_.remove_prefix(token.size());
    return true;
  }

  static void require(bool sound) {
    if (!sound) throw InvalidArgument("its header is damaged");
  }

  std::string_view string() {
    const bool single = take("'");
    require(single || take("\""));
    const std::string_view value = text_.substr(0, text_.find(single ? '\'' : '"'));
    require(value.size() < text_.size());
    text_.remove_prefix(value.size() + 1);
    return value;
  }

  bool boolean() {
    const bool value = take("True");
    require(value || take("False"));
    return value;
  }

  Shape shape() {
    Shape sides;
    require(take("("));
    items_until(")", [&] {
      std::int64_t& side = sides.emplace_back();
      const auto [end, error] = std::from_chars(text_.data(), text_.data() + text_.size(), side);
      require(error == std::errc{} && side >= 0 && sides.size() <= kMostDimensions);
      text_.remove_prefix(end - text_.data());
      take("L");  // Python 2 marked long integers.
    });
    return sides;
  }

  void items_until(std::string_view closer, const auto& read_item) {
    for (bool more = true; !take(closer); more = take(",")) {
      require(more);
      read_item();
    }
  }

 private:
  std::string_view text_;
};

std::int64_t count_values(const Shape& shape) {
  std::int64_t count = 1;
  for (const std::int64_t side : shape) {
    if (side < 0 || __builtin_mul_overflow(count, side, &count) || count > kMostValues) {
      throw InvalidArgument(fmt::format("the shape {} is impossible", describe_shape(shape)));
    }
  }
  return count;
}

void parse_type(std::string_view type, NpyHeader& header) {
  constexpr auto kKnown =
      std::to_array<std::string_view>({"b1", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f2", "f4", "f8"});
  const std::string_view code = type.substr(type.find_first_of("<>|=") == 0 ? 1 : 0);
  if (std::ranges::find(kKnown, code) == kKnown.end()) {
    throw InvalidArgument(
        fmt::format("its dtype, '{:.20}', is not bool, an integer or a float of up to 64 bits", type));
  }
  header.kind = code[0];
  header.value_bytes = code[1] - '0';
  header.swapped = type[0] == kForeignOrder && header.value_bytes > 1;
}

NpyHeader parse_header(std::string_view text) {
  NpyHeader header;
  std::optional<Shape> shape;
  std::optional<bool> fortran_order;
  Literal literal(text);
  Literal::require(literal.take("{"));
  literal.items_until("}", [&] {
    const std::string_view key = literal.string();
    Literal::require(literal.take(":"));
    if (key == "shape") {
      shape = literal.shape();
    } else if (key == "fortran_order") {
      fortran_order = literal.boolean();
    } else {
      Literal::require(key == "descr");
      if (literal.take("[")) throw InvalidArgument("it holds records, not plain numbers");
      parse_type(literal.string(), header);
    }
  });
  Literal::require(shape && fortran_order && header.kind != 0);
  header.shape = *shape;
  header.count = count_values(*shape);
  header.fortran_order = *fortran_order;
  return header;
}

NpyHeader read_header(const fs::path& path) {
  std::error_code error;
  if (const fs::file_status status = fs::status(path, error); !fs::is_regular_file(status)) {
    throw InvalidArgument(error ? error.message() : "it is not a regular file");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InvalidArgument(std::strerror(errno));
  const auto next = [&](std::int64_t count) {
    std::string bytes(count, '\0');
    if (!file.read(bytes.data(), count)) throw InvalidArgument("the file is truncated");
    return bytes;
  };

  if (const std::string magic = next(std::ssize(kMagic)); magic != kMagic) {
    throw InvalidArgument(magic.starts_with("PK") ? "it is a .npz archive; save each array with numpy.save"
                                                  : "it is not a .npy file");
  }
  const int version = static_cast<std::uint8_t>(next(2)[0]);
  if (version < 1 || version > 3) throw InvalidArgument(fmt::format("its version, {}, is not 1, 2 or 3", version));
  std::int64_t length = 0;
  for (int shift = 0; const char byte : next(version == 1 ? 2 : 4)) {
    length |= std::int64_t{static_cast<std::uint8_t>(byte)} << std::exchange(shift, shift + 8);
  }
  Literal::require(length <= kMostHeaderBytes);

  NpyHeader header = parse_header(next(length));
  header.data_offset = file.tellg();
  const std::int64_t held = static_cast<std::int64_t>(fs::file_size(path)) - header.data_offset;
  if (const std::int64_t needed = header.count * header.value_bytes; held != needed) {
    throw InvalidArgument(fmt::format("the file is {}: the shape {} takes {} bytes, not {}",
                                      held < needed ? "truncated" : "too long", describe_shape(header.shape), needed,
                                      held));
  }
  return header;
}

}  // namespace

std::string describe_shape(const Shape& shape) {
  return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

NpyHeader read_npy_header(const fs::path& path) {
  try {
    return read_header(path);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(cannot_read(path, error.what()));
  }
}

std::string format_npy_header(char kind, int value_bytes, const Shape& shape, std::int64_t count) {
  if (shape.size() > kMostDimensions || count_values(shape) != count) {
    throw InvalidArgument(fmt::format("{} values cannot have the shape {}", count, describe_shape(shape)));
  }
  constexpr std::size_t kAlignment = 64;
  constexpr std::size_t kPreamble = kMagic.size() + 4;
  const std::string text = fmt::format("{{'descr': '{}{}{}', 'fortran_order': False, 'shape': {}, }}", kNativeOrder,
                                       kind, value_bytes, describe_shape(shape));
  const std::size_t length = (kPreamble + text.size() + kAlignment) / kAlignment * kAlignment - kPreamble;
  return std::string(kMagic) + std::string{1, 0, static_cast<char>(length), static_cast<char>(length >> 8)} +
         fmt::format("{:<{}}\n", text, length - 1);
}

}  // namespace julesz
