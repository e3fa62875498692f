#pragma once

#include "julesz/inference.hpp"

namespace julesz {

/// Throws InvalidArgument, naming the option. What depends on the model is its solver's to check.
void validate(const SolveOptions& options);

}  // namespace julesz
