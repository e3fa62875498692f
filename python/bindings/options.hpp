// Options cross as dicts. A struct's `OptionFields` names its fields once, both for reading them and for giving Python
// their defaults.
#pragma once

#include <nanobind/stl/optional.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/string_view.h>
#include <nanobind/stl/vector.h>

#include <span>
#include <string_view>

#include "julesz/context.hpp"
#include "python/bindings/arrays.hpp"

namespace julesz::python {

using Names = std::span<const std::string_view>;

/// Raises ValueError for a whole number that is out of range, and otherwise TypeError.
[[noreturn]] void refuse_option(const char* name, nb::handle value, bool takes_integers);

/// The place of `value` among `names`. Raises ValueError.
int choose(const char* name, nb::handle value, Names names);

template <class T>
T read_option(const char* name, nb::handle given) {
  T value{};
  if (!nb::try_cast(given, value)) refuse_option(name, given, std::is_integral_v<T>);
  return value;
}

struct ReadFields {
  const nb::dict& fields;

  template <class T>
  void operator()(const char* name, T& value) const {
    value = read_option<T>(name, fields[name]);
  }
  void operator()(const char* name, Seconds& value) const { value = Seconds(read_option<double>(name, fields[name])); }
  template <class Choice>
  void operator()(const char* name, Choice& value, Names names) const {
    value = static_cast<Choice>(choose(name, fields[name], names));
  }
};

struct WriteFields {
  nb::dict fields;

  void operator()(const char* name, const auto& value) const { fields[name] = value; }
  void operator()(const char* name, Seconds value) const { fields[name] = value.count(); }
  void operator()(const char* name, auto value, Names names) const { fields[name] = names[std::to_underlying(value)]; }
};

template <class Options>
struct OptionFields {
  template <class Visit>
  using Visitor = void (*)(const Visit&, Options&);

  Visitor<ReadFields> reader;
  Visitor<WriteFields> writer;

  /// `visit_fields` is a generic lambda.
  constexpr explicit OptionFields(auto visit_fields) : reader(visit_fields), writer(visit_fields) {}

  [[nodiscard]] Options read(const nb::dict& fields) const {
    Options options;
    reader({fields}, options);
    return options;
  }

  [[nodiscard]] nb::dict defaults() const {
    Options options;
    const WriteFields write;
    writer(write, options);
    return write.fields;
  }
};

}  // namespace julesz::python
