#pragma once

#include <string>
#include <vector>

#include "julesz/cluster_io.hpp"

namespace julesz {

inline constexpr const char* kModelFile = "model.json";
inline constexpr const char* kCentresFile = "centres.npy";
inline constexpr const char* kWhiteningFile = "whitening.npy";
inline constexpr const char* kLabelsFile = "labels.npy";
inline constexpr const char* kImagesFile = "images.json";
inline constexpr const char* kTableFile = "clusters.csv";
inline constexpr const char* kSpectraFile = "spectra.csv";
inline constexpr const char* kCentresPicture = "centres.png";
inline constexpr const char* kMembersPicture = "members.png";
inline constexpr const char* kFrequencyPlot = "frequency.svg";
inline constexpr const char* kSpectraPlot = "spectra.svg";
inline constexpr const char* kPageFile = "index.html";

inline std::string map_file_name(std::size_t index) {
  return index == 0 ? "map.png" : "map-" + std::to_string(index + 1) + ".png";
}

/// Every file that a folder of clusters may hold.
inline std::vector<std::string> cluster_file_names() {
  std::vector<std::string> names = {kModelFile,      kCentresFile,   kWhiteningFile, kLabelsFile,
                                    kImagesFile,     kTableFile,     kSpectraFile,   kCentresPicture,
                                    kMembersPicture, kFrequencyPlot, kSpectraPlot,   kPageFile};
  for (int index = 0; index < kMaxClusterMaps; ++index) names.push_back(map_file_name(index));
  return names;
}

}  // namespace julesz
