#pragma once

#include <CLI/CLI.hpp>
#include <functional>
#include <map>
#include <string_view>

#include "apps/arguments.hpp"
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

struct Help {
  const char* group;
  const char* names;
  const char* value;  ///< Null for a flag.
  const char* description;
};

inline void add_from_table(CLI::App& parser, std::span<const Help> options) {
  for (const Help& option : options) {
    CLI::Option* const added = option.value != nullptr ? parser.add_option(option.names)->option_text(option.value)
                                                       : parser.add_flag(option.names)->disable_flag_override();
    added->description(option.description)->group(option.group);
  }
}

inline GivenOptions given_options(const CLI::App& parser) {
  GivenOptions given;
  for (const CLI::Option* option : parser.get_options()) {
    if (option->count() > 0) given[option->get_name()] = option->results().back();
  }
  return given;
}

/// For a subcommand that parses the text of its options itself.
inline Action define_from_table(CLI::App& parser, std::span<const Help> options,
                                Report (*run)(const GivenOptions&, const Invocation&)) {
  add_from_table(parser, options);
  return [&parser, run](const Invocation& invocation) { return run(given_options(parser), invocation); };
}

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
