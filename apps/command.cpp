#include "apps/command.hpp"

#include <CLI/CLI.hpp>

namespace julesz::app {

void add_from_table(CLI::App& parser, std::span<const Help> options) {
  for (const Help& option : options) {
    CLI::Option* const added = option.value != nullptr ? parser.add_option(option.names)->option_text(option.value)
                                                       : parser.add_flag(option.names)->disable_flag_override();
    added->description(option.description)->group(option.group);
    const Takes takes = option.takes;
    if (takes == Takes::kOneRequired || takes == Takes::kListRequired) added->required();
    if (takes == Takes::kListRequired || takes == Takes::kListEachTime) added->expected(1, -1)->allow_extra_args();
    if (takes == Takes::kOneEachTime || takes == Takes::kListEachTime) added->take_all();
    if (takes == Takes::kListEachTime) added->inject_separator();
  }
}

GivenOptions given_options(const CLI::App& parser) {
  GivenOptions given;
  for (const CLI::Option* option : parser.get_options()) {
    if (option->count() > 0) given[option->get_name()] = option->results().back();
  }
  return given;
}

Action define_from_table(CLI::App& parser, std::span<const Help> options,
                         Report (*run)(const GivenOptions&, const Invocation&)) {
  add_from_table(parser, options);
  return [&parser, run](const Invocation& invocation) { return run(given_options(parser), invocation); };
}

Action define_from_table(CLI::App& parser, std::span<const Help> options,
                         Report (*run)(const GivenLists&, const Invocation&)) {
  add_from_table(parser, options);
  return [&parser, run](const Invocation& invocation) {
    GivenLists given;
    for (const CLI::Option* option : parser.get_options()) {
      if (option->count() > 0) given.texts[option->get_name()] = option->results();
    }
    return run(given, invocation);
  };
}

}  // namespace julesz::app
