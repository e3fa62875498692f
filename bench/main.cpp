#include <fmt/format.h>

#include <CLI/CLI.hpp>

#include "bench/report.hpp"
#include "io/write_file.hpp"
#include "julesz/errors.hpp"
#include "julesz/image_io.hpp"

namespace julesz::bench {
namespace {

struct Arguments {
  std::string filter;
  std::string json;
  std::string device;
  bool quick = false;
  bool profile = false;
  ContextOptions context;
};

std::vector<Workload> choose_workloads(const Arguments& arguments) {
  std::vector<Workload> workloads = texture_workloads();
  workloads.append_range(lattice_workloads());
  workloads.append_range(local_workloads());
  workloads.append_range(message_workloads());
  workloads.append_range(cut_workloads());
  workloads.append_range(kmeans_workloads());
  workloads.append_range(pursuit_workloads());
  std::erase_if(workloads, [&](const Workload& each) { return !each.name.contains(arguments.filter); });
  if (workloads.empty()) {
    throw InvalidArgument(fmt::format(
        "no workload's name contains {:?}; try synth, lattice, mrf, solve, stereo or cluster", arguments.filter));
  }
  std::erase_if(workloads, [&](const Workload& each) { return arguments.quick && each.scale == Scale::kFull; });
  if (workloads.empty()) throw InvalidArgument("--quick leaves out every workload that the filter chooses");
  return workloads;
}

/// The CPU comes first.
std::vector<Bench> open_benches(ContextOptions options, const std::string& only) {
  std::vector<Bench> benches;
  if (!only.empty()) {
    options.device = only;
    benches.emplace_back(options);
    return benches;
  }
  for (const DeviceInfo& device : list_devices()) {
    options.device = device.id;
    if (device.problem.empty()) {
      benches.emplace_back(options);
    } else {
      fmt::print("{:<7} not used: {}\n", device.id, device.problem);
    }
  }
  return benches;
}

int run(const Arguments& arguments) {
  const std::vector<Workload> workloads = choose_workloads(arguments);
  if (!arguments.json.empty()) check_replaceable(arguments.json);
  std::vector<Bench> benches = open_benches(arguments.context, arguments.device);
  const Effort effort{.budget = Seconds(arguments.quick ? 0.3 : 1.5), .profile = arguments.profile};
  Report report(benches);
  for (const Workload& workload : workloads) {
    try {
      std::optional<Measurement> on_cpu;
      for (Bench& bench : benches) {
        if (!bench.timed && workload.scale != Scale::kTiny) continue;
        const Measurement result = measure(bench, workload, effort);
        if (bench.context.device().id == "cpu") on_cpu = result;
        report.add(workload, bench, result, on_cpu);
      }
    } catch (const OutOfMemory& error) {
      fmt::print("{:<42} skipped: {}\n", workload.name, error.what());
    }
  }
  if (!arguments.json.empty()) {
    const std::string text = report.json().dump(2) + "\n";
    write_file(arguments.json, std::vector<std::uint8_t>(text.begin(), text.end()));
  }
  return report.all_agree() ? 0 : 1;
}

int parse_and_run(int count, char** words) {
  Arguments arguments;
  CLI::App parser("Times each workload on the CPU and on each GPU, and checks that their results agree.");
  parser.footer("Example:\n  julesz-bench synth/fast --quick --json results.json");
  parser.add_option("FILTER", arguments.filter, "Run only the workloads whose names contain this");
  parser.add_flag("--quick", arguments.quick, "Leave out the long workloads, and repeat less");
  parser.add_flag("--profile", arguments.profile, "Also time each operation, in a further run");
  parser.add_option("--json", arguments.json, "Write the results and the hardware to this file");
  parser.add_option("--device", arguments.device, "Use this device alone, such as cpu or cuda, and compare nothing");
  parser.add_option("--threads", arguments.context.threads, "The most host threads to use (default: all)");
  parser.add_option("--instruction-set", arguments.context.instruction_set, "For the CPU (default: its best)");
  try {
    parser.parse(count, words);
  } catch (const CLI::Success& help) {
    return parser.exit(help);
  } catch (const CLI::ParseError& error) {
    throw InvalidArgument(error.what());
  }
  return run(arguments);
}

}  // namespace
}  // namespace julesz::bench

int main(int count, char** words) {
  try {
    return julesz::bench::parse_and_run(count, words);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "julesz-bench: %s\n", error.what());
    return dynamic_cast<const julesz::InvalidArgument*>(&error) != nullptr ? 2 : 1;
  }
}
