// docs/lattice.md gives the format.
#include <zlib.h>

#include <algorithm>
#include <bit>
#include <cerrno>
#include <cstring>
#include <fstream>
#include <functional>
#include <nlohmann/json.hpp>
#include <utility>

#include "io/file_errors.hpp"
#include "io/write_file.hpp"
#include "julesz/errors.hpp"
#include "julesz/lattice_io.hpp"
#include "runtime/host_memory.hpp"

namespace julesz {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

static_assert(std::endian::native == std::endian::little && sizeof(Observation) == 16, "arrays are stored as they lie");

constexpr std::string_view kFormat = "julesz-lattice-checkpoint";
constexpr int kVersion = 1;
// Twice what the longest list of betas takes.
constexpr std::int64_t kMaxHeaderBytes = 4 << 20;

struct Header {
  LatticeOptions options;
  std::int64_t sweeps_done = 0;
  std::int64_t words = 0;
  std::int64_t observations = 0;
};

/// One list serves writing and reading.
void for_each_entry(auto& header, const auto& visit) {
  auto& options = header.options;
  visit("model", options.model, kSpinModelNames);
  visit("states", options.states);
  visit("width", options.size.width);
  visit("height", options.size.height);
  visit("edges", options.edges, kEdgesNames);
  visit("coupling", options.coupling);
  visit("field", options.field);
  visit("betas", options.betas);
  visit("replicas", options.replicas);
  visit("sampler", options.sampler, kLatticeSamplerNames);
  visit("start", options.start, kLatticeStartNames);
  visit("burn_in", options.burn_in);
  visit("sweeps", options.sweeps);
  visit("measure_every", options.measure_every);
  visit("seed", options.seed);
  visit("sweeps_done", header.sweeps_done);
  visit("words", header.words);
  visit("observations", header.observations);
}

struct EntryWriter {
  Json& json;

  void operator()(const char* key, const auto& value) const { json[key] = value; }
  void operator()(const char* key, auto value, std::span<const std::string_view> names) const {
    json[key] = names[static_cast<std::size_t>(value)];
  }
};

/// The library's own conversions would wrap or round a number that does not fit.
struct EntryReader {
  const Json& json;

  static void require(bool sound, const char* key) {
    if (!sound) throw InvalidArgument(fmt::format("the checkpoint is damaged: its '{}' is missing or wrong", key));
  }

  const Json& find(const char* key) const {
    require(json.contains(key), key);
    return json.at(key);
  }

  template <std::integral Number>
  void operator()(const char* key, Number& value) const {
    const Json& entry = find(key);
    require(entry.is_number_unsigned() && std::in_range<Number>(entry.get<std::uint64_t>()), key);
    value = entry.get<Number>();
  }

  void operator()(const char* key, double& value) const {
    require(find(key).is_number(), key);
    json.at(key).get_to(value);
  }

  void operator()(const char* key, std::vector<double>& values) const {
    const Json& entry = find(key);
    require(entry.is_array() && std::all_of(entry.begin(), entry.end(), std::mem_fn(&Json::is_number)), key);
    entry.get_to(values);
  }

  template <class Enumeration>
  void operator()(const char* key, Enumeration& value, std::span<const std::string_view> names) const {
    require(find(key).is_string(), key);
    const auto name = std::ranges::find(names, json.at(key).get<std::string>());
    require(name != names.end(), key);
    value = static_cast<Enumeration>(name - names.begin());
  }
};

using Parts = std::array<std::span<const std::byte>, 3>;

Parts parts_of(const std::string& line, const LatticeRun& run) {
  return {std::as_bytes(std::span(line)), std::as_bytes(std::span(run.packed_labels)),
          std::as_bytes(std::span(run.series))};
}

std::uint32_t checksum(const Parts& parts) {
  uLong sum = 0;
  for (const std::span<const std::byte> part : parts) {
    // zlib starts afresh when it is given a null pointer.
    if (!part.empty()) sum = crc32_z(sum, reinterpret_cast<const Bytef*>(part.data()), part.size());
  }
  return static_cast<std::uint32_t>(sum);
}

/// With its newline.
std::string read_first_line(std::istream& file) {
  const std::string signature = fmt::format(R"({{"format":"{}")", kFormat);
  std::string line;
  for (char letter = 0; letter != '\n' && std::ssize(line) < kMaxHeaderBytes && file.get(letter);) line += letter;
  if (line.empty()) throw InvalidArgument("the file is empty");
  if (!line.starts_with(signature) && !signature.starts_with(line)) {
    throw InvalidArgument("it is not a julesz lattice checkpoint");
  }
  if (file.eof()) throw InvalidArgument("the checkpoint is truncated");
  return line;
}

Header parse_checkpoint_header(const std::string& line) {
  // Dropping what is nested deeper than the betas keeps the library's recursive copies off the end of the stack.
  const auto shallow = [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) { return depth <= 2; };
  const Json json = Json::parse(line, shallow, /*allow_exceptions=*/false);
  if (!json.is_object()) throw InvalidArgument("the checkpoint is damaged: its first line is not JSON");
  const EntryReader read{json};
  int version = 0;
  read("version", version);
  if (version > kVersion) {
    throw InvalidArgument(fmt::format(
        "the checkpoint has version {}, and this julesz reads up to version {}; use a newer one", version, kVersion));
  }
  EntryReader::require(version == kVersion, "version");
  Header header;
  for_each_entry(header, read);
  return header;
}

template <class Value>
void read_into(std::istream& file, std::span<Value> values) {
  if (!file.read(reinterpret_cast<char*>(values.data()), static_cast<std::streamsize>(values.size_bytes()))) {
    throw InvalidArgument("reading stopped early");
  }
}

LatticeRun read_run(const fs::path& path) {
  std::error_code error;
  if (const fs::file_status status = fs::status(path, error); !fs::is_regular_file(status)) {
    throw InvalidArgument(error ? error.message() : "it is not a regular file");
  }
  std::ifstream file(path, std::ios::binary);
  if (!file) throw InvalidArgument(std::strerror(errno));
  const std::string line = read_first_line(file);
  const Header header = parse_checkpoint_header(line);

  // Nothing is allocated until the file is known to hold it. The counts are compared first, since sums could overflow.
  std::uint32_t stored_checksum = 0;
  const std::int64_t room = static_cast<std::int64_t>(fs::file_size(path) - line.size() - sizeof(stored_checksum));
  if (header.words > room || header.observations > room || 4 * header.words + 16 * header.observations > room) {
    throw InvalidArgument("the checkpoint is truncated");
  }
  if (4 * header.words + 16 * header.observations < room) {
    throw InvalidArgument("the checkpoint is damaged: it is longer than its first line says");
  }
  if (const std::int64_t available = available_host_memory(); room > available) {
    throw OutOfMemory(cannot_read(path, fmt::format("not enough memory: it needs {}, and {} is available",
                                                    describe_bytes(room), describe_bytes(available))));
  }

  LatticeRun run{.options = header.options, .sweeps_done = header.sweeps_done};
  run.packed_labels.resize(header.words);
  run.series.resize(header.observations);
  read_into(file, std::span(run.packed_labels));
  read_into(file, std::span(run.series));
  read_into(file, std::span(&stored_checksum, 1));
  if (stored_checksum != checksum(parts_of(line, run))) {
    throw InvalidArgument("the checkpoint is damaged: its checksum is wrong");
  }
  validate(run);
  return run;
}

}  // namespace

void save_checkpoint(const fs::path& path, const LatticeRun& run) {
  validate(run);
  const Header header{run.options, run.sweeps_done, std::ssize(run.packed_labels), std::ssize(run.series)};
  Json json = {{"format", kFormat}, {"version", kVersion}};
  for_each_entry(header, EntryWriter{json});
  const std::string line = json.dump() + '\n';
  const Parts parts = parts_of(line, run);
  const std::uint32_t sum = checksum(parts);
  const auto produce = [&](const Append& append) {
    std::ranges::for_each(parts, append);
    append(std::as_bytes(std::span(&sum, 1)));
  };
  write_in_pieces(path, produce, nullptr);
}

LatticeRun load_checkpoint(const fs::path& path) {
  try {
    return read_run(path);
  } catch (const InvalidArgument& error) {
    throw InvalidArgument(cannot_read(path, error.what()));
  }
}

}  // namespace julesz
