#include "julesz/devices.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "apps/command.hpp"

namespace julesz::app {
namespace {

std::string describe(const DeviceInfo& device) {
  constexpr double kGibibyte = 1 << 30;
  std::vector<std::string> parts;
  if (!device.name.empty()) {
    parts.push_back(fmt::format("{}, {} {}, {:.1f} GiB, {}", device.name, device.processors,
                                device.id == "cpu" ? "threads" : "multiprocessors",
                                static_cast<double>(device.memory) / kGibibyte, device.architecture));
  }
  if (!device.problem.empty()) parts.push_back("not usable: " + device.problem);
  return fmt::format("{:8}{}\n", device.id, fmt::join(parts, "; "));
}

Report run(const Invocation& invocation) {
  const Context context = invocation.open_context();
  Report report{.device = context.device().id};
  for (const DeviceInfo& device : list_devices()) {
    report.summary += describe(device);
    report.details["devices"].push_back({{"id", device.id},
                                         {"name", device.name},
                                         {"processors", device.processors},
                                         {"memory", device.memory},
                                         {"architecture", device.architecture},
                                         {"usable", device.problem.empty()},
                                         {"problem", device.problem}});
  }
  const std::vector<std::string> instruction_sets = list_instruction_sets();
  report.details["instruction_sets"] = instruction_sets;
  report.details["threads"] = context.threads();
  report.summary +=
      fmt::format("Instruction sets: {}\nJobs run on {}", fmt::join(instruction_sets, ", "), report.device);
  return report;
}

const Registration kDevices({.name = "devices",
                             .description = "List the CPU and the GPUs, and say why a GPU is not usable",
                             .example = "julesz devices --json",
                             .define = [](CLI::App& /*parser*/) -> Action { return run; }});

}  // namespace
}  // namespace julesz::app
