// The options of the commands that make textures. Each function throws InvalidArgument, naming the option.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "apps/command.hpp"
#include "julesz/inpainting.hpp"
#include "julesz/synthesis.hpp"

namespace julesz::app {

inline constexpr Help kOutputHelp = {"Files", "-o,--output", "FILE",
                                     "The file to write: .png, .jpg, .tif, .exr, .pgm or .ppm (required)",
                                     Takes::kOneRequired};
inline constexpr Help kPreviewHelp = {"Files", "--preview", "FILE", "The output tiled 2x2, to show seams and repeats"};
inline constexpr Help kWeightsHelp = {"Material", "--weights", "W,...",
                                      "Each map's say in the layout, from 0 to 100 (default: 1,0.5,0.5...)"};
inline constexpr Help kKindsHelp = {"Material", "--kinds", "NAME,...",
                                    "Each map's kind: auto (default), plain or normals"};
inline constexpr Help kRowsHelp = {"Control", "--rows", "auto|off",
                                   "Whether to find regular rows and keep them straight (default: auto)"};

struct ExemplarFiles {
  std::vector<std::string> maps;
  std::optional<std::string> mask;
  std::optional<std::string> guide;
};

struct OutputFiles {
  std::vector<std::string> maps;
  std::optional<std::string> sources;
  std::optional<std::string> preview;
  std::optional<std::string> gaps;
};

struct MaterialFiles {
  std::vector<ExemplarFiles> exemplars;
  OutputFiles outputs;
  std::vector<std::string> inputs;  ///< Every file that is read.
};

/// `pictures` is the positional argument that has each exemplar's first map.
MaterialFiles read_material_files(const GivenLists& given, std::string_view pictures);

/// These leave the seed to the caller.
SynthesisOptions read_synthesis_options(const GivenLists& given, std::size_t maps);
InpaintingOptions read_inpainting_options(const GivenLists& given, std::size_t maps);

}  // namespace julesz::app
