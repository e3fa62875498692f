#include "apps/commands/texture/report.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "apps/terminal.hpp"
#include "julesz/wording.hpp"

namespace julesz::app {
namespace {

using Json = nlohmann::ordered_json;

void report_rows(Report& report, std::span<const Rhythm> families) {
  Json& listed = report.details["rows"] = Json::array();
  for (const Rhythm& rows : families) {
    report.summary += fmt::format("{} every {:.1f} pixels at {} degrees", listed.empty() ? ", rows" : " and",
                                  rows.period, std::lround(rows.angle));
    listed.push_back({{"period", rows.period}, {"angle", rows.angle}});
  }
}

}  // namespace

Report report_files(const OutputFiles& files, Size size, std::span<const PixelFormat> formats) {
  Report report{.details = {{"output", files.maps[0]},
                            {"width", size.width},
                            {"height", size.height},
                            {"channels", formats[0].channels},
                            {"bits", formats[0].bits},
                            {"maps", Json::array()}}};
  for (std::size_t map = 0; map < formats.size(); ++map) {
    report.details["maps"].push_back(
        {{"output", files.maps[map]}, {"channels", formats[map].channels}, {"bits", formats[map].bits}});
  }
  std::vector<std::string> paths = files.maps;
  for (const auto& [key, path] :
       {std::pair{"sources", files.sources}, {"preview", files.preview}, {"gaps_plot", files.gaps}}) {
    if (path) report.details[key] = paths.emplace_back(*path);
  }
  report.summary = one_line(fmt::format("Wrote {}: {}x{}", fmt::join(paths, ", "), size.width, size.height));
  return report;
}

void report_synthesis(Report& report, const SynthesisOptions& options, const SynthesisSummary& summary) {
  const std::string_view preset = kSynthesisPresetNames[std::to_underlying(options.preset)];
  report.details.update(
      {{"preset", preset}, {"seed", options.seed}, {"levels", summary.levels}, {"strips", summary.strips}});
  report.summary += fmt::format(", preset {}, seed {}, {}", preset, options.seed, counted(summary.levels, "level"));
  if (summary.strips > 1) report.summary += ", " + counted(summary.strips, "strip");
  report_rows(report, summary.rows);
}

void report_inpainting(Report& report, const InpaintingOptions& options, const InpaintingSummary& summary) {
  report.details.update(
      {{"filled", summary.filled}, {"tile", options.tile}, {"seed", options.seed}, {"levels", summary.levels}});
  report.summary += fmt::format(", {} filled, seed {}, {}", counted(summary.filled, "pixel"), options.seed,
                                counted(summary.levels, "level"));
  report_rows(report, summary.rows);
}

void report_time(Report& report, const Context& context, Seconds elapsed) {
  report.device = context.device().id;
  report.elapsed = elapsed;
  report.summary += fmt::format(", {:.3f} s on {}", elapsed.count(), report.device);
}

void report_gaps(Report& report, std::span<const LevelGap> gaps) {
  Json& listed = report.details["gaps"] = Json::array();
  if (gaps.empty()) return;
  report.summary += "\nMean histogram gaps, finest level first:";
  double worst = 0;
  double floor = 0;
  for (const LevelGap& gap : gaps) {
    listed.push_back({{"level", gap.level}, {"mean", gap.mean}, {"worst", gap.worst}, {"floor", gap.floor}});
    report.summary += fmt::format(" {:.3f}", gap.mean);
    worst = std::max(worst, gap.worst);
    floor += gap.floor / static_cast<double>(gaps.size());
  }
  report.summary += fmt::format(" (worst filter {:.3f}, sampling floor {:.3f})", worst, floor);
}

Report report_batch(std::span<const Report> jobs) {
  Report batch{.device = jobs[0].device};
  for (const Report& job : jobs) {
    batch.elapsed += job.elapsed;
    batch.details["jobs"].emplace_back(job.details)["seconds"] = job.elapsed.count();
    batch.summary += (batch.summary.empty() ? "" : "\n") + job.summary;
  }
  return batch;
}

}  // namespace julesz::app
