#include <fmt/format.h>

#include <CLI/CLI.hpp>
#include <iostream>
#include <limits>

#include "apps/arguments.hpp"
#include "apps/command.hpp"
#include "apps/interruption.hpp"
#include "apps/terminal.hpp"
#include "julesz/errors.hpp"
#include "julesz/version.hpp"

namespace julesz::app {
namespace {

constexpr int kExitFailure = 1;
constexpr int kExitBadInput = 2;

void add_shared_options(CLI::App& parser, Invocation& invocation) {
  parser.option_defaults()->group("Shared options");
  const auto add_number = [&]<class Number>(const char* name, Number& number, const char* description) {
    const auto parse = [name, &number](const std::string& text) {
      number = static_cast<Number>(parse_whole_number(name, text, std::numeric_limits<Number>::max()));
    };
    parser.add_option_function<std::string>(name, parse, description)->option_text("N");
  };
  ContextOptions& context = invocation.context;
  parser.add_option("--device", context.device, "auto (default), cpu, cuda or cuda:N")->option_text("NAME");
  add_number("--threads", context.threads, "The most CPU threads to use (default: all)");
  add_number("--seed", invocation.seed, "Chooses the random draws (default: 0)");
  parser.add_option("--memory-limit", context.memory_limit, "Refuse a job that needs more, such as 512MB or 4GB")
      ->transform(CLI::AsSizeValue(false))
      ->option_text("BYTES");
  parser.add_option("--instruction-set", context.instruction_set, "auto (default), or one that 'devices' lists")
      ->option_text("NAME");
  // Beside --q, -q would be a trap, and some releases of CLI11 refuse the pair.
  const bool has_q = parser.get_option_no_throw("--q") != nullptr;
  parser.add_flag(has_q ? "--quiet" : "-q,--quiet", invocation.quiet, "No progress bar and no summary");
  parser.add_flag("--json", invocation.json, "Print one JSON object in place of the summary");
}

void run(int argc, char** argv) {
  CLI::App parser("Statistical image models on CPU and CUDA", "julesz");
  parser.set_version_flag("--version", fmt::format("julesz {}", kVersion));
  parser.require_subcommand(0, 1);
  parser.footer(fmt::format("Example:\n  {}", commands().at("synth").example));

  Invocation invocation;
  std::map<const CLI::App*, Action> actions;
  for (const auto& [name, command] : commands()) {
    CLI::App& subcommand = *parser.add_subcommand(command.name, command.description);
    subcommand.footer(fmt::format("Example:\n  {}", command.example));
    actions[&subcommand] = command.define(subcommand);
    add_shared_options(subcommand, invocation);
  }

  try {
    parser.parse(argc, argv);
  } catch (const CLI::Success& request) {
    parser.exit(request);
    return;
  } catch (const CLI::ParseError& error) {
    throw InvalidArgument(fmt::format("{}; see --help", error.what()));
  }
  if (parser.get_subcommands().empty()) throw InvalidArgument("a subcommand is required; see --help");
  invocation.print(actions.at(parser.get_subcommands().front())(invocation));
}

int fail(std::string_view message, int status) {
  std::cerr << "julesz: " + one_line(message) + "\n";
  return status;
}

}  // namespace
}  // namespace julesz::app

int main(int argc, char** argv) {
  using namespace julesz::app;
  catch_interrupts();
  try {
    run(argc, argv);
    return std::cout.flush() ? 0 : fail("cannot write to standard output", kExitFailure);
  } catch (const julesz::Cancelled& error) {
    return fail(error.what(), kExitInterrupted);
  } catch (const julesz::InvalidArgument& error) {
    return fail(error.what(), kExitBadInput);
  } catch (const std::bad_alloc&) {
    return fail("not enough memory", kExitFailure);
  } catch (const std::exception& error) {
    return fail(error.what(), kExitFailure);
  }
}
