#include "apps/invocation.hpp"

#include <fmt/format.h>

#include <iostream>
#include <memory>

#include "apps/interruption.hpp"
#include "apps/terminal.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz::app {

// `weakly_canonical` alone would not follow a link to a file that is yet to be made.
std::filesystem::path destination(std::filesystem::path path) {
  namespace fs = std::filesystem;
  std::error_code error;
  while (fs::is_symlink(path, error) && fs::status(path, error).type() == fs::file_type::not_found) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  const fs::path canonical = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : canonical;
}

Context Invocation::open_context(bool cancellable) const {
  ContextOptions options = context;
  if (cancellable) options.cancel = &interrupted();
  if (!quiet) options.progress = [bar = std::make_shared<ProgressBar>()](double share_done) { bar->show(share_done); };
  return Context(options);
}

void Invocation::print(const Report& report) const {
  if (json) {
    nlohmann::ordered_json object = {{"device", report.device}, {"seconds", report.elapsed.count()}};
    if (!report.details.is_null()) object.update(report.details);
    std::cout << object.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) << '\n';
  } else if (!quiet) {
    std::cout << report.summary << '\n';
  }
}

Image load_image(const std::filesystem::path& path) {
  const CodecScope scope;
  return read_image(path);
}

void save_image(const std::filesystem::path& path, const ImageView& image) {
  std::vector<std::uint8_t> bytes;
  {
    const CodecScope scope;
    bytes = encode_image(path, image);
  }
  write_file(path, bytes, &interrupted());
}

bool same_file(const std::filesystem::path& first, const std::filesystem::path& second) {
  std::error_code ignored;
  return std::filesystem::equivalent(first, second, ignored) || destination(first) == destination(second);
}

void check_distinct(const std::filesystem::path& output, const std::filesystem::path& input) {
  if (std::error_code ignored; std::filesystem::equivalent(output, input, ignored)) {
    throw InvalidArgument(fmt::format("cannot write '{}': it is the input file", output.native()));
  }
}

void check_outputs(const GivenOptions& given, std::initializer_list<std::string_view> options,
                   const std::vector<std::filesystem::path>& inputs) {
  GivenOptions taken;
  for (const std::string_view option : options) {
    const auto entry = given.find(option);
    if (entry == given.end()) continue;
    for (const std::filesystem::path& input : inputs) check_distinct(entry->second, input);
    for (const auto& [other, path] : taken) {
      if (!same_file(entry->second, path)) continue;
      throw InvalidArgument(fmt::format("{} and {} name the same file, '{}'", other, option, entry->second));
    }
    check_replaceable(entry->second);
    taken.insert(*entry);
  }
}

}  // namespace julesz::app
