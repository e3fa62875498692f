#pragma once

#include <span>
#include <string>

#include "io/clusters/map.hpp"
#include "io/clusters/sheets.hpp"

namespace julesz {

struct PageContents {
  const PointFiles& input;
  const Clustering& clustering;
  std::span<const ClusterRow> rows;
  const Palette& palette;
  const Sheet& centres;
  const Sheet& members;
  std::span<const ClusterMap> maps;
  std::span<const RenderedFile> files;  ///< To link to.
};

/// index.html. It has no script, and loads nothing from outside its folder.
std::string format_page(const PageContents& contents);

}  // namespace julesz
