#pragma once

#include <fmt/format.h>

#include <type_traits>

#include "julesz/errors.hpp"

namespace julesz {

/// Throws InvalidArgument, naming the value and its limits. NaN is in no range.
template <class Number>
void require_range(const char* name, Number value, std::type_identity_t<Number> least,
                   std::type_identity_t<Number> most) {
  if (value >= least && value <= most) return;
  throw InvalidArgument(fmt::format("{} must be from {} to {}, not {}", name, least, most, value));
}

}  // namespace julesz
