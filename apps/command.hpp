#pragma once

#include <array>
#include <functional>
#include <map>
#include <string_view>

#include "apps/arguments.hpp"
#include "apps/invocation.hpp"

// Its header takes longer to compile than most subcommands do.
namespace CLI {
class App;
}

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

enum class Takes : std::uint8_t {
  kOne,
  kOneRequired,
  kOneEachTime,   ///< It may be repeated.
  kListRequired,  ///< For the last positional argument.
  kListEachTime,  ///< It may be repeated, and an empty text parts each list from the next.
};

struct Help {
  const char* group;
  const char* names;  ///< Without dashes for a positional argument.
  const char* value;  ///< Null for a flag.
  const char* description;
  Takes takes = Takes::kOne;
};

void add_from_table(CLI::App& parser, std::span<const Help> options);

GivenOptions given_options(const CLI::App& parser);

/// For a subcommand that parses the text of its options itself, and so need not include CLI11.
Action define_from_table(CLI::App& parser, std::span<const Help> options,
                         Report (*run)(const GivenOptions&, const Invocation&));
Action define_from_table(CLI::App& parser, std::span<const Help> options,
                         Report (*run)(const GivenLists&, const Invocation&));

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
