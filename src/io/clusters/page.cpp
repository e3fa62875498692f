#include "io/clusters/page.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "io/clusters/file_names.hpp"
#include "io/clusters/model_file.hpp"
#include "io/markup.hpp"
#include "julesz/wording.hpp"

namespace julesz {
namespace {

constexpr std::string_view kHead = R"(<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>Clusters</title>
<style>
body { font: 15px/1.5 system-ui, sans-serif; color: #222; background: white; max-width: 1000px; margin: 2em auto; padding: 0 1em }
h2 { margin: 1.6em 0 0.2em }
p, li, figcaption { overflow-wrap: anywhere }
figure { margin: 1em 0 }
img { max-width: 100% }
.sheet, .strip { image-rendering: pixelated }
.wide { overflow-x: auto }
table { border-collapse: collapse; font-variant-numeric: tabular-nums }
th, td { padding: 2px 8px; text-align: right; white-space: nowrap }
th { border-bottom: 1px solid #bbb }
.text { text-align: left }
.swatch { width: 24px; height: 24px }
</style>
)";

std::string as_text(std::string_view bytes) { return escape_markup(as_utf8(bytes)); }

std::string first_of(int shown, std::span<const ClusterRow> rows) {
  return shown == std::ssize(rows) ? "" : fmt::format(" Only the first {} fit.", fmt::group_digits(shown));
}

std::string introduce(const PointFiles& input, const Clustering& clustering) {
  std::string html =
      fmt::format("<h1>{} by {}</h1>\n<p>{} of {} from ", counted(std::ssize(clustering.counts), "cluster"),
                  clustering.pursuit ? "manifold pursuit" : "k-means", counted(std::ssize(clustering.labels), "point"),
                  counted(dimensions_of(input.points), "value"));
  html += input.paths.size() == 1 ? as_text(input.paths[0].native()) : counted(std::ssize(input.paths), "image");
  if (const auto* const patches = std::get_if<ImagePatches>(&input.points)) {
    const auto [side, channels, frames] = patches->shape;
    html += fmt::format(": {0} patches of {1}×{1} pixels{2}, at a stride of {3}", channels == 1 ? "grey" : "colour",
                        side, frames > 1 ? fmt::format(" and {} frames", frames) : "", patches->stride);
  }
  html += '.';
  const Normalisation& normalisation = clustering.normalisation;
  if (normalisation.remove_mean) html += " Means are removed.";
  if (normalisation.contrast) html += " Contrast is normalised.";
  if (!normalisation.whitening.empty()) html += " Values are whitened.";
  if (const auto& pursuit = clustering.pursuit) {
    const double points = std::ssize(clustering.labels);
    html += fmt::format(" The clusters shorten a patch's code from {:.1f} to {:.1f} bits.",
                        pursuit->bits_before / points, pursuit->bits_after / points);
  } else {
    html += fmt::format(" The inertia is {:.6g}.", clustering.inertia);
  }
  if (input.too_small > 0) html += fmt::format(" Smaller than a patch: {}.", counted(input.too_small, "image"));
  return html + "</p>\n";
}

std::string list_broken(std::span<const BrokenFile> broken) {
  constexpr std::size_t kMostListed = 20;
  if (broken.empty()) return "";
  std::string html = fmt::format("<h2>{} skipped</h2>\n<ul>\n", counted(std::ssize(broken), "file"));
  for (const BrokenFile& file : broken.first(std::min(broken.size(), kMostListed))) {
    html += fmt::format("<li>{}</li>\n", as_text(file.error));
  }
  if (broken.size() > kMostListed) html += fmt::format("<li>The rest are in {}.</li>\n", kImagesFile);
  return html + "</ul>\n";
}

/// Each row shows its own cell of the sheet of members.
std::string tabulate(const PageContents& contents) {
  constexpr int kStripWidth = 480;
  const Sheet& sheet = contents.members;
  const bool pursuit = contents.clustering.pursuit.has_value();
  const double fit = 1.0 * kStripWidth / sheet.cell.width;
  const double zoom = fit < 1 ? fit : std::floor(fit);
  std::string html = fmt::format(
      "<h2>Clusters</h2>\n<p>Each has its colour in the maps, its centre, and its {} members.{}</p>\n"
      "<style>.strip {{ width: {:g}px; height: {:g}px; background: url({}) 0 0 / {:g}px }}</style>\n"
      "<div class='wide'><table>\n<tr><th>Rank<th>Label<th>Points<th>Share{}<th><th class='text'>Centre and members\n",
      pursuit ? "most typical" : "nearest", first_of(sheet.cells, contents.rows), zoom * sheet.cell.width,
      zoom * sheet.cell.height, kMembersPicture, zoom * sheet.image.size().width,
      pursuit ? "<th class='text'>Kind<th>Gain, bits" : "");
  const auto out = std::back_inserter(html);
  for (int cell = 0; cell < sheet.cells; ++cell) {
    const ClusterRow& row = contents.rows[cell];
    fmt::format_to(out, "<tr><td>{}<td>{}<td>{}<td>{:.2f}%", cell + 1, row.label, fmt::group_digits(row.count),
                   100 * row.frequency);
    if (row.label == kReferenceLabel) {
      html += "<td class='text'>reference<td>";
    } else if (pursuit) {
      fmt::format_to(out, "<td class='text'>{} {}<td>{}", row.kind(), as_text(row.manifold->family),
                     fmt::group_digits(std::max(std::llround(row.manifold->gain), 0LL)));
    }
    fmt::format_to(out,
                   "<td><div class='swatch' style='background: #{:02x}'></div>"
                   "<td><div class='strip' style='background-position: -{}px -{}px'></div>\n",
                   fmt::join(contents.palette[row.label], ""), zoom * sheet.left(cell), zoom * sheet.top(cell));
  }
  return html + "</table></div>\n";
}

}  // namespace

std::string format_page(const PageContents& contents) {
  std::string html = std::string(kHead) + introduce(contents.input, contents.clustering) + "<p>";
  for (const RenderedFile& file : contents.files) html += fmt::format("<a href='{0}'>{0}</a>\n", file.name);
  html += "</p>\n" + list_broken(contents.input.broken);
  html += fmt::format(
      "<h2>Centres</h2>\n<p>In reading order, by falling {}.{}</p>\n<img class='sheet' src='{}' alt='The centres'>\n",
      contents.clustering.pursuit ? "gain" : "frequency", first_of(contents.centres.cells, contents.rows),
      kCentresPicture);
  if (!contents.maps.empty()) {
    html += fmt::format("<h2>Maps</h2>\n<p>{}</p>\n",
                        contents.clustering.pursuit
                            ? "Implicit clusters are in blues, explicit ones in pinks, and the reference in grey."
                            : "Clusters with similar centres have similar colours.");
  }
  for (std::size_t index = 0; index < contents.maps.size(); ++index) {
    html += fmt::format("<figure><img src='{}' alt='An image and its clusters'><figcaption>{}</figcaption></figure>\n",
                        map_file_name(index), as_text(contents.maps[index].path.native()));
  }
  html += fmt::format("<h2>Statistics</h2>\n<img src='{}' alt='Frequency by rank'>\n", kFrequencyPlot);
  if (std::ranges::contains(contents.files, std::string_view(kSpectraPlot), &RenderedFile::name)) {
    html += fmt::format("<img src='{}' alt='PCA spectra'>\n", kSpectraPlot);
  }
  return html + tabulate(contents) + "</html>\n";
}

}  // namespace julesz
