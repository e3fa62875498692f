#pragma once

#include <memory>
#include <string_view>

#include "runtime/backend.hpp"

namespace julesz {

/// Opens the device that `ContextOptions::device` names.
std::unique_ptr<Backend> open_device(std::string_view name, const Workers& workers);

}  // namespace julesz
