#include "bench/report.hpp"

#include <fmt/format.h>

#include <cstdio>

#include "julesz/version.hpp"

namespace julesz::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kFormatVersion = 1;
constexpr std::string_view kRow = "{:<42} {:<7} {:>10} {:>10} {:>17} {:>9} {:>7}  {}\n";

std::string milliseconds(Seconds time) { return fmt::format("{:.2f}", time.count() * 1e3); }

}  // namespace

Report::Report(const std::vector<Bench>& benches)
    : json_{{"format", "julesz-bench"}, {"version", kFormatVersion}, {"julesz", kVersion}} {
  for (const Bench& bench : benches) {
    const DeviceInfo& device = bench.context.device();
    const bool forced = device.id == "cpu" && bench.options.instruction_set != "auto";
    const std::string& architecture = forced ? bench.options.instruction_set : device.architecture;
    json_["devices"].push_back({{"id", device.id},
                                {"name", device.name},
                                {"architecture", architecture},
                                {"processors", device.processors},
                                {"memory", device.memory},
                                {"host_threads", bench.context.threads()},
                                {"copy_bytes_per_second", bench.timed ? Json(bench.copy_rate) : Json()}});
    fmt::print("{:<7} {}, {}, {} host threads, {}\n", device.id, device.name, architecture, bench.context.threads(),
               bench.timed ? fmt::format("copies {:.0f} GB/s", bench.copy_rate / 1e9)
                           : "a simulator: only tiny workloads run, and none is timed");
  }
  fmt::print("\n");
  fmt::print(kRow, "workload", "device", "whole ms", "device ms", "rate", "speed-up", "limit", "result");
}

void Report::add(const Workload& workload, const Bench& bench, const Measurement& result,
                 const std::optional<Measurement>& on_cpu) {
  const std::string& device = bench.context.device().id;
  const bool agrees = !on_cpu || result.digest == on_cpu->digest;
  all_agree_ &= agrees;
  const char* verdict = device == "cpu" ? "reference" : !on_cpu ? "-" : agrees ? "agrees" : "DIFFERS";
  Json& entry = json_["results"].emplace_back(
      Json{{"workload", workload.name}, {"device", device}, {"agrees", on_cpu ? Json(agrees) : Json()}});
  if (!result.timing) {
    fmt::print(kRow, workload.name, device, "-", "-", "-", "-", "-", verdict);
    return;
  }

  const RunTime& time = result.timing->median;
  const auto rated = workload.stays_on_device ? &RunTime::device : &RunTime::whole;
  const double rate = workload.amount / (time.*rated).count();
  const double speed_up = on_cpu && on_cpu->timing ? on_cpu->timing->median.*rated / time.*rated : 0;
  const double share = workload.least_bytes / bench.copy_rate / time.device.count();
  entry.update({{"runs", result.timing->runs},
                {"seconds", time.whole.count()},
                {"device_seconds", time.device.count()},
                {"rate", rate},
                {"rate_unit", workload.unit + "/s"},
                {"speed_up", on_cpu ? Json(speed_up) : Json()},
                {"share_of_memory_limit", share}});
  fmt::print(kRow, workload.name, device, milliseconds(time.whole), milliseconds(time.device),
             fmt::format("{:.4g} {}/s", rate, workload.unit), on_cpu ? fmt::format("{:.1f}x", speed_up) : "-",
             fmt::format("{:.0f}%", 100 * share), verdict);
  for (const OperationTime& operation : result.timing->profile) {
    entry["operations"].push_back(
        {{"name", operation.name}, {"calls", operation.calls}, {"seconds", operation.elapsed.count()}});
    fmt::print("  {:<40} {:>7} {:>21}\n", operation.name, fmt::format("x{}", operation.calls),
               milliseconds(operation.elapsed));
  }
  std::fflush(stdout);
}

}  // namespace julesz::bench
