#pragma once

#include "julesz/context.hpp"

namespace julesz::bench {

/// Bytes read plus bytes written each second in a copy far larger than any cache: the device's memory limit.
double measure_copy_rate(Context& context);

}  // namespace julesz::bench
