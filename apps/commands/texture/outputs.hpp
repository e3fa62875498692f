#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "apps/commands/texture/options.hpp"
#include "julesz/plot.hpp"

namespace julesz::app {

/// Sees the outputs of every job before any work starts.
class OutputCheck {
 public:
  explicit OutputCheck(std::span<const std::string> inputs) : inputs_(inputs) {}

  /// Throws InvalidArgument if a file cannot be written in its format, is an input, or is another output.
  void admit(const OutputFiles& files, Size size, std::span<const PixelFormat> formats);

 private:
  struct Claim {
    int job;
    const char* option;
  };

  void claim(const char* option, const std::string& path);

  std::span<const std::string> inputs_;
  std::map<std::string, Claim> claims_;
  int job_ = 0;
};

/// What one job makes.
struct TextureOutputs {
  std::vector<Image> maps;
  std::optional<Image> sources;
  Figure gaps;

  /// The pixels start undefined.
  TextureOutputs(const OutputFiles& files, Size size, std::span<const PixelFormat> formats);

  [[nodiscard]] std::vector<MutableImageView> map_views();
};

/// Writes all of the files, or none.
void save_outputs(const OutputFiles& files, TextureOutputs outputs);

}  // namespace julesz::app
