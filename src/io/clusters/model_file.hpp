// The JSON files in a folder of clusters.
#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "julesz/cluster_io.hpp"

namespace julesz {

/// model.json, which lists `others` too.
std::string format_model(const PointFiles& input, const Clustering& clustering, std::span<const RenderedFile> others);

/// images.json: where each image's labels are.
std::string format_image_index(const PointFiles& input, const ImagePatches& patches);

/// The folder's model.json and the files that it lists; none if it is missing, damaged or another program's.
std::vector<std::string> saved_file_names(const std::filesystem::path& folder);

/// With U+FFFD in place of whatever is not UTF-8.
std::string as_utf8(std::string_view text);

}  // namespace julesz
