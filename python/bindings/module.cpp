#include "python/bindings/module.hpp"

#include "julesz/version.hpp"

namespace julesz::python {
namespace {

void raise_as(const char* type, const Error& error) {
  // A message may name a file, whose name need not be UTF-8.
  PyErr_SetObject(nb::module_::import_("julesz._errors").attr(type).ptr(),
                  nb::steal(PyUnicode_DecodeFSDefault(error.what())).ptr());
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const Cancelled&) {
    if (PyErr_CheckSignals() == 0) PyErr_SetNone(PyExc_KeyboardInterrupt);
  } catch (const InvalidArgument& error) {
    raise_as("InvalidArgumentError", error);
  } catch (const OutOfMemory& error) {
    raise_as("OutOfMemoryError", error);
  } catch (const DeviceError& error) {
    raise_as("DeviceError", error);
  } catch (const Error& error) {
    raise_as("Error", error);
  }
}

}  // namespace
}  // namespace julesz::python

NB_MODULE(_core, module) {
  using namespace julesz::python;
  // A forked child keeps its parent's sessions for ever, and a daemon thread its own.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("VERSION") = julesz::kVersion;
  bind_devices(module);
  bind_clustering(module);
  bind_inference(module);
  bind_lattice(module);
  bind_synthesis(module);
}
