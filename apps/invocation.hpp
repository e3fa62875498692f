#pragma once

#include <cstdint>
#include <filesystem>
#include <nlohmann/json.hpp>
#include <string>

#include "apps/arguments.hpp"
#include "julesz/context.hpp"
#include "julesz/image.hpp"

namespace julesz::app {

/// What a subcommand has to say when it is done.
struct Report {
  std::string device;
  Seconds elapsed{};
  nlohmann::ordered_json details;  ///< The further keys of `--json`.
  std::string summary;             ///< For people, without a last newline.
};

/// The options that every subcommand takes.
struct Invocation {
  ContextOptions context;
  std::uint64_t seed = 0;
  bool quiet = false;
  bool json = false;

  /// Opens the device, with a progress bar that lasts as long as the context. Starting a GPU takes a good part of
  /// a second, so make the cheap checks first.
  /// A command that answers `interrupted()` itself asks for a context that is not `cancellable`.
  [[nodiscard]] Context open_context(bool cancellable = true) const;

  void print(const Report& report) const;
};

/// `read_image` and `write_image`, with the codecs kept quiet and Ctrl-C obeyed.
Image load_image(const std::filesystem::path& path);
void save_image(const std::filesystem::path& path, const ImageView& image);

/// The one name of the file that `path` leads to, which need not exist yet.
std::filesystem::path destination(std::filesystem::path path);

/// Whether two paths lead to one file, which need not exist yet.
bool same_file(const std::filesystem::path& first, const std::filesystem::path& second);

/// Throws InvalidArgument if writing `output` would destroy `input`.
void check_distinct(const std::filesystem::path& output, const std::filesystem::path& input);

/// Throws InvalidArgument if a file that one of `options` names cannot be written, or is another's, or is an input.
void check_outputs(const GivenOptions& given, std::initializer_list<std::string_view> options,
                   const std::vector<std::filesystem::path>& inputs);

}  // namespace julesz::app
