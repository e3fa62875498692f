// Each of these adds one subject's functions to julesz._core. python/julesz/_core.pyi declares them all.
#pragma once

#include "python/bindings/options.hpp"
#include "python/bindings/session.hpp"

namespace julesz::python {

void bind_clustering(nb::module_& module);
void bind_devices(nb::module_& module);
void bind_inference(nb::module_& module);
void bind_lattice(nb::module_& module);
void bind_synthesis(nb::module_& module);

}  // namespace julesz::python
