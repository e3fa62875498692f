#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <string_view>

#include "apps/invocation.hpp"

namespace julesz::app {

/// What a subcommand does once its arguments are parsed.
using Action = std::function<Report(const Invocation&)>;

struct Command {
  const char* name;
  const char* description;
  const char* example;
  /// Declares the subcommand's own arguments.
  Action (*define)(CLI::App&);
};

/// Every subcommand, by name.
inline std::map<std::string_view, Command>& commands() {
  static std::map<std::string_view, Command> registered;
  return registered;
}

/// Each file in commands/ defines one of these.
struct Registration {
  explicit Registration(const Command& command) { commands().emplace(command.name, command); }
};

}  // namespace julesz::app
