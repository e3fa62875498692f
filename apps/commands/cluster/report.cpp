#include "apps/commands/cluster/report.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "apps/terminal.hpp"
#include "julesz/wording.hpp"

namespace julesz::app {
namespace {

using Json = nlohmann::ordered_json;

void add_input(const PointFiles& input, Report& report) {
  const auto* const patches = std::get_if<ImagePatches>(&input.points);
  if (patches == nullptr) {
    report.summary += fmt::format(" of {}\n", counted(dimensions_of(input.points), "value"));
    return;
  }
  const auto [side, channels, frames] = patches->shape;
  const std::int64_t images = std::ssize(input.paths) - input.too_small;
  report.details.update({{"patch", side},
                         {"channels", channels},
                         {"frames", frames},
                         {"stride", patches->stride},
                         {"images", images},
                         {"too_small", input.too_small},
                         {"broken", input.broken.size()},
                         {"broken_files", Json::array()}});
  for (const BrokenFile& file : input.broken) {
    report.details["broken_files"].push_back({{"path", file.path.native()}, {"error", file.error}});
  }
  report.summary +=
      fmt::format(": {0} {1}x{1}{2} patches at stride {3} from {4}", channels == 1 ? "grey" : "colour", side,
                  frames > 1 ? fmt::format("x{}", frames) : "", patches->stride, counted(images, "image"));
  if (!input.broken.empty())
    report.summary += fmt::format("; skipped {}", counted(std::ssize(input.broken), "broken file"));
  if (input.too_small > 0)
    report.summary += fmt::format("; {} smaller than a patch", counted(input.too_small, "image"));
  report.summary += '\n';
}

void add_pursuit(const PursuitResult& pursuit, std::int64_t points, Report& report) {
  report.details.update({{"bits_before", pursuit.bits_before},
                         {"bits_after", pursuit.bits_after},
                         {"reference_points", pursuit.reference.count},
                         {"manifolds", Json::array()}});
  for (int label = 0; const PursuitCluster& cluster : pursuit.clusters) {
    report.details["manifolds"].push_back({{"label", label},
                                           {"kind", name_of(cluster.kind)},
                                           {"family", cluster.family},
                                           {"count", cluster.count},
                                           {"frequency", cluster.frequency},
                                           {"gain", cluster.gain}});
    report.summary += fmt::format("{:4} {} {:8} {:6.2f}% {:12.0f} bits gained\n", label++, name_of(cluster.kind),
                                  cluster.family, 100 * cluster.frequency, cluster.gain);
  }
  report.summary +=
      fmt::format("{}; a patch takes {:.1f} bits, down from {:.1f}\n", counted(std::ssize(pursuit.clusters), "cluster"),
                  pursuit.bits_after / points, pursuit.bits_before / points);
}

void add_kmeans(const ClusterRun& run, Report& report) {
  const std::vector<std::int64_t>& counts = run.clustering.counts;
  const std::int64_t empty = std::ranges::count(counts, 0);
  report.details.update({{"empty_clusters", empty},
                         {"iterations", run.iterations},
                         {"converged", run.converged ? Json(*run.converged) : Json()}});
  report.summary += counted(std::ssize(counts), "cluster");
  if (empty > 0) report.summary += fmt::format(" ({} empty)", empty);
  report.summary += fmt::format(", inertia {:.9g}", run.clustering.inertia);
  if (run.converged) {
    report.summary +=
        fmt::format("; {} {}", *run.converged ? "converged in" : "stopped after", counted(run.iterations, "iteration"));
  }
  report.summary += '\n';
}

}  // namespace

Report report_clusters(const PointFiles& input, const ClusterRun& run, const std::string& output, std::uint64_t seed) {
  const Clustering& clustering = run.clustering;
  const std::int64_t points = std::ssize(clustering.labels);
  Report report{.device = run.device, .elapsed = run.elapsed, .summary = counted(points, "point")};
  report.details = {{"output", output},
                    {"method", clustering.method()},
                    {"seed", seed},
                    {"points", points},
                    {"dimensions", dimensions_of(input.points)},
                    {"clusters", clustering.counts.size()},
                    {"inertia", clustering.inertia}};
  add_input(input, report);
  clustering.pursuit ? add_pursuit(*clustering.pursuit, points, report) : add_kmeans(run, report);
  report.summary += fmt::format("Wrote {}: {:.3f} s on {}", one_line(output), run.elapsed.count(), run.device);
  return report;
}

}  // namespace julesz::app
