#include "python/bindings/options.hpp"

#include <algorithm>

namespace julesz::python {

void refuse_option(const char* name, nb::handle value, bool takes_integers) {
  const std::string message = std::string(name) + " cannot be " + nb::repr(value).c_str();
  if (takes_integers && PyIndex_Check(value.ptr()) != 0) throw InvalidArgument(message);
  throw nb::type_error(
      (takes_integers && PyFloat_Check(value.ptr()) ? message + "; give an integer" : message).c_str());
}

int choose(const char* name, nb::handle value, Names names) {
  if (std::string_view text; nb::try_cast(value, text)) {
    if (const auto found = std::ranges::find(names, text); found != names.end()) return found - names.begin();
  }
  std::string message = std::string(name) + " must be one of ";
  for (const std::string_view choice : names) message.append("'").append(choice).append("', ");
  throw InvalidArgument(message + "not " + nb::repr(value).c_str());
}

}  // namespace julesz::python
